//! Reads what the workbook library passes over in an xlsx file: raised and struck parts of a cell's
//! text, comments, and text boxes.

use std::collections::HashMap;
use std::io::{Cursor, Write};

use quick_xml::events::Event;
use roxmltree::Node;
use zip::write::SimpleFileOptions;

use super::package::{Package, Xml, parse};
use crate::Error;
use crate::script::{Runs, Setting};

/// Words beside the cells of a sheet.
pub(crate) struct Note {
    pub row: u32,
    /// What it is, such as `[Comment on C2]`.
    pub label: String,
    pub text: String,
}

/// The notes of each sheet, by its name.
pub(crate) fn notes(bytes: &[u8]) -> Result<HashMap<String, Vec<Note>>, Error> {
    let mut package = Package::open(bytes)?;
    let main = package.main_part()?;
    let (xml, sheets) = (package.part(&main)?, package.links(&main)?);
    let mut notes = HashMap::new();
    for sheet in parse(&xml)?.descendants().filter(|node| node.name() == "sheet") {
        let Some(link) = sheets.iter().find(|link| Some(&*link.id) == sheet.link()) else {
            continue;
        };
        let links = package.links(&link.target)?;
        let comments = package.linked(&links, "comments")?;
        let drawing = package.linked(&links, "drawing")?;
        let (comments, drawing) = (parse(&comments)?, parse(&drawing)?);
        let found = comments.descendants().chain(drawing.descendants()).filter_map(note);
        notes.insert(sheet.get("name").unwrap_or("").to_owned(), found.collect());
    }
    Ok(notes)
}

fn note(node: Node) -> Option<Note> {
    let words = |node: Node| -> String {
        let pieces = node.descendants().filter_map(|node| match node.name() {
            "t" => node.text(),
            "p" | "br" => Some("\n"),
            _ => None,
        });
        super::table::cell_text(&pieces.collect::<String>())
    };
    if node.name() == "comment" {
        let cell = node.get("ref")?;
        let row = cell.trim_start_matches(char::is_alphabetic).parse().ok()?;
        // Excel puts a notice for older versions before a threaded comment.
        let text = words(node);
        let own =
            text.strip_prefix("[Threaded comment]").and_then(|rest| rest.split_once(" Comment: "));
        let text = own.map_or(&*text, |(_, own)| own).into();
        return Some(Note { row, label: format!("[Comment on {cell}]"), text });
    }
    let above: u32 = node.child("from")?.child("row")?.text()?.parse().ok()?;
    Some(Note { row: above.saturating_add(1), label: "[Text box]".into(), text: words(node) })
}

/// A copy of the file in which the settings of runs are spelled out, or `None` if it has none. The
/// library joins a cell's runs, and would read 10⁶ as 106.
pub(crate) fn with_runs_spelled(bytes: &[u8]) -> Result<Option<Vec<u8>>, Error> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(Error::damaged)?;
    let (mut package, mut changed) = (Package::open(bytes)?, HashMap::new());
    for name in package.names() {
        if name.ends_with(".xml") && (name.contains("sharedStrings") || name.contains("worksheets"))
        {
            let xml = package.part(&name)?;
            if xml.contains("vertAlign") || xml.contains("strike") {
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
    let (mut written, mut copied, mut setting) = (String::new(), 0, Setting::Plain);
    loop {
        match reader.read_event()? {
            Event::Eof => return Ok(written + &xml[copied..]),
            Event::End(tag) if tag.local_name().as_ref() == "r" => setting = Setting::Plain,
            Event::Start(tag) if tag.local_name().as_ref() == "t" && setting != Setting::Plain => {
                let span = reader.read_to_end(tag.name())?;
                let (start, end) = (span.start as usize, span.end as usize);
                let mut runs = Runs::default();
                runs.push(&xml[start..end], setting);
                written += &xml[copied..start];
                written += &runs.finish();
                copied = end;
            }
            Event::Start(tag) | Event::Empty(tag) => {
                let value = || tag.try_get_attribute("val").ok().flatten().map(|found| found.value);
                setting = match tag.local_name().as_ref() {
                    "strike" if !matches!(value().as_deref(), Some("0" | "false")) => {
                        Setting::Struck
                    }
                    "vertAlign" if value().as_deref() == Some("superscript") => Setting::Raised,
                    "vertAlign" if value().as_deref() == Some("subscript") => Setting::Lowered,
                    _ => setting,
                };
            }
            _ => {}
        }
    }
}
