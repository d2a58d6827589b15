//! Reads the comments and text boxes of an xlsx file, which the workbook library passes over.

use std::collections::HashMap;

use roxmltree::Node;

use super::package::{Package, Xml, parse};
use crate::Error;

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
