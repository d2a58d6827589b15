//! Reads a PowerPoint file: each slide's title, shapes, tables, charts and speaker's notes.

use roxmltree::Node;

use super::numbering::spelled;
use super::package::{Link, Package, Xml, parse};
use super::table::{Table, cell_text};
use super::{chart, math};
use crate::builder::Builder;
use crate::grid::Cell;
use crate::script::{Runs, Setting};
use crate::{Document, Error, Place};

pub(crate) fn read(bytes: &[u8]) -> Result<Document, Error> {
    let mut package = Package::open(bytes)?;
    let main = package.main_part()?;
    let (list, links) = (package.part(&main)?, package.links(&main)?);
    let (list, mut builder) = (parse(&list)?, Builder::default());
    let slides = list.root_element().all("sldIdLst").flat_map(|list| list.all("sldId"));
    for (number, slide) in (1..).zip(slides) {
        let Some(link) = links.iter().find(|link| Some(&*link.id) == slide.link()) else {
            continue;
        };
        let (xml, links) = (package.part(&link.target)?, package.links(&link.target)?);
        let (tree, notes) = (parse(&xml)?, package.linked(&links, "notesSlide")?);
        builder.at(Place::Slide(number));
        for title in tree.descendants().filter(|&shape| is_title(shape)).take(1) {
            builder.heading(1, &text_of(title));
        }
        shapes(&mut builder, &mut package, &links, tree.root_element())?;
        for shape in parse(&notes)?.descendants().filter(|&shape| role(shape) == Some("body")) {
            builder.item(0, "[Notes]", &text_of(shape));
        }
    }
    Ok(builder.finish(package.metadata()?))
}

/// What a placeholder is for.
fn role<'a>(shape: Node<'a, 'a>) -> Option<&'a str> {
    shape.child("nvSpPr")?.child("nvPr")?.child("ph")?.get("type")
}

fn is_title(shape: Node) -> bool {
    matches!(role(shape), Some("title" | "ctrTitle"))
}

fn shapes(
    builder: &mut Builder,
    package: &mut Package,
    links: &[Link],
    parent: Node,
) -> Result<(), Error> {
    for node in parent.children() {
        match node.name() {
            "sp" if is_title(node) || role(node) == Some("sldNum") => {}
            "txBody" => paragraphs(builder, node),
            "tbl" => table(builder, node),
            "chart" | "relIds" => chart::write(builder, package, links, node)?,
            "Fallback" => {}
            _ => shapes(builder, package, links, node)?,
        }
    }
    Ok(())
}

fn paragraphs(builder: &mut Builder, body: Node) {
    let mut counts = [0u32; 9];
    for paragraph in body.all("p") {
        let (set, text) = (paragraph.child("pPr"), line(paragraph));
        let level = set.and_then(|set| set.get("lvl")?.parse().ok()).unwrap_or(0usize).min(8);
        let numbered = set.and_then(|set| set.child("buAutoNum"));
        if text.trim().is_empty() {
            continue;
        }
        counts[level + usize::from(numbered.is_some())..].fill(0);
        if let Some(numbered) = numbered {
            let start: u16 =
                numbered.get("startAt").and_then(|start| start.parse().ok()).unwrap_or(1);
            let format = match numbered.get("type").and_then(|kind| kind.get(..7)) {
                Some("alphaLc") => "lowerLetter",
                Some("alphaUc") => "upperLetter",
                Some("romanLc") => "lowerRoman",
                Some("romanUc") => "upperRoman",
                _ => "decimal",
            };
            builder.item(
                level,
                &format!("{}.", spelled(u32::from(start) + counts[level], format)),
                &text,
            );
            counts[level] += 1;
        } else if level > 0 || set.is_some_and(|set| set.child("buChar").is_some()) {
            builder.item(level, "-", &text);
        } else {
            builder.paragraph(&text);
        }
    }
}

fn line(paragraph: Node) -> String {
    let mut runs = Runs::default();
    for node in paragraph.children() {
        let property = |name| node.child("rPr").and_then(|set| set.get(name));
        let rise = property("baseline").and_then(|rise| rise.trim_end_matches('%').parse().ok());
        let setting = match rise.unwrap_or(0) {
            _ if property("strike").is_some_and(|strike| strike != "noStrike") => Setting::Struck,
            1.. => Setting::Raised,
            ..0 => Setting::Lowered,
            0 => Setting::Plain,
        };
        match node.name() {
            "br" => runs.push("\n", Setting::Plain),
            "m" => runs.push(
                &format!(" {} ", node.children().map(math::linear).collect::<String>()),
                setting,
            ),
            _ => runs.push(node.child("t").and_then(|text| text.text()).unwrap_or(""), setting),
        }
    }
    cell_text(&runs.finish())
}

fn text_of(shape: Node) -> String {
    let paragraphs = shape.all("txBody").flat_map(|body| body.all("p"));
    cell_text(&paragraphs.map(line).collect::<Vec<_>>().join("\n"))
}

fn table(builder: &mut Builder, node: Node) {
    let is_on = |node: Node, name| matches!(node.get(name), Some("1" | "true"));
    let has_head = node.child("tblPr").is_some_and(|set| is_on(set, "firstRow"));
    let mut table = Table::default();
    for (y, row) in node.all("tr").enumerate() {
        table.row(0);
        for cell in row.all("tc").filter(|&cell| !is_on(cell, "hMerge")) {
            let span = cell.get("gridSpan").and_then(|span| span.parse().ok()).unwrap_or(1);
            if is_on(cell, "vMerge") {
                table.continue_down(span);
            } else {
                table.cell(
                    Cell { text: text_of(cell), stands_out: y == 0 && has_head, ..Cell::default() },
                    span,
                );
            }
        }
    }
    table.write(builder);
}
