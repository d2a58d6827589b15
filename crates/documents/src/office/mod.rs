//! Reads Word and PowerPoint files, which are zipped XML.

mod chart;
pub(crate) mod docx;
mod math;
mod numbering;
mod package;
pub(crate) mod pptx;
mod styles;
mod table;
