//! Spells out the raised, lowered and struck parts of cells in an xlsx or ods file. The workbook
//! library joins a cell's runs, and would read 10⁶ as 106.

use std::collections::HashMap;
use std::io::{Cursor, Write};

use quick_xml::events::{BytesStart, Event};
use zip::write::SimpleFileOptions;

use super::package::Package;
use crate::Error;
use crate::script::{Runs, Setting};

/// Words that a part holds if it sets any text apart.
const SIGNS: [&str; 4] = ["vertAlign", "strike", "text-position", "line-through"];

/// A copy of the file with its runs spelled out, or `None` if it needs none.
pub(crate) fn spell_out(bytes: &[u8]) -> Result<Option<Vec<u8>>, Error> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(Error::damaged)?;
    let (mut package, mut changed) = (Package::open(bytes)?, HashMap::new());
    for name in package.names() {
        let holds_cells =
            ["sharedStrings", "worksheets", "content"].iter().any(|part| name.contains(part));
        if holds_cells && name.ends_with(".xml") {
            let xml = package.part(&name)?;
            if SIGNS.iter().any(|sign| xml.contains(sign)) {
                changed.insert(name, spelled(&xml).map_err(Error::damaged)?);
            }
        }
    }
    if changed.is_empty() {
        return Ok(None);
    }
    let mut copy = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::default().compression_level(Some(1));
    for (index, name) in package.names().into_iter().enumerate() {
        if let Some(xml) = changed.remove(&name) {
            copy.start_file(name, options).map_err(Error::damaged)?;
            copy.write_all(xml.as_bytes()).map_err(Error::damaged)?;
        } else {
            let part = archive.by_index_raw(index).map_err(Error::damaged)?;
            copy.raw_copy_file(part).map_err(Error::damaged)?;
        }
    }
    Ok(Some(copy.finish().map_err(Error::damaged)?.into_inner()))
}

/// A sheet is too long to hold as a tree, so it is rewritten as it is read.
fn spelled(xml: &str) -> quick_xml::Result<String> {
    let mut reader = quick_xml::Reader::from_str(xml);
    let (mut written, mut copied) = (String::new(), 0);
    // An xlsx run says how it is set. An ods run names a style that does.
    let (mut run, mut style, mut styles) = (Setting::Plain, String::new(), HashMap::new());
    loop {
        let (tag, has_content) = match reader.read_event()? {
            Event::Eof => return Ok(written + &xml[copied..]),
            Event::Start(tag) => (tag, true),
            Event::Empty(tag) => (tag, false),
            _ => continue,
        };
        let mut setting = Setting::Plain;
        match (tag.local_name().as_ref(), &*attribute(&tag, "val")) {
            ("strike", "" | "1" | "true") => run = Setting::Struck,
            ("vertAlign", "superscript") => run = Setting::Raised,
            ("vertAlign", "subscript") => run = Setting::Lowered,
            ("t", _) => setting = std::mem::take(&mut run),
            ("style", _) => style = attribute(&tag, "style:name"),
            ("text-properties", _) => drop(styles.insert(style.clone(), ods_setting(&tag))),
            ("span", _) => {
                setting =
                    styles.get(&attribute(&tag, "text:style-name")).copied().unwrap_or_default();
            }
            _ => {}
        }
        if has_content && setting != Setting::Plain {
            let span = reader.read_to_end(tag.name())?;
            let (start, end) = (span.start as usize, span.end as usize);
            let mut runs = Runs::default();
            runs.push(&xml[start..end], setting);
            written += &xml[copied..start];
            written += &runs.finish();
            copied = end;
        }
    }
}

fn ods_setting(properties: &BytesStart) -> Setting {
    match attribute(properties, "style:text-position").split(' ').next().unwrap_or("") {
        _ if attribute(properties, "style:text-line-through-style") == "solid" => Setting::Struck,
        "" | "0%" => Setting::Plain,
        shift if shift == "sub" || shift.starts_with('-') => Setting::Lowered,
        _ => Setting::Raised,
    }
}

fn attribute(tag: &BytesStart, name: &str) -> String {
    tag.try_get_attribute(name).ok().flatten().map(|found| found.value.into()).unwrap_or_default()
}
