//! Reads spreadsheets and CSV files, in which nothing marks where a table or its header is.

pub(crate) mod csv;

mod rows;
pub(crate) mod workbook;
mod xls;
