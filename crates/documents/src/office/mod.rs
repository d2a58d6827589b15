//! Reads Office files, which are zipped XML.

mod chart;
pub(crate) mod docx;
pub(crate) mod excel;
mod math;
mod numbering;
mod package;
pub(crate) mod pptx;
pub(crate) mod runs;
mod styles;
mod table;
