//! Reads a Word file as it would be with all changes accepted. Notes, comments, headers and
//! footers follow the body.

use std::collections::HashSet;
use std::mem;

use roxmltree::Node;

use super::numbering::Numbering;
use super::package::{Link, Package, Xml, parse};
use super::styles::Styles;
use super::table::{Table, cell_text};
use super::{chart, math};
use crate::builder::Builder;
use crate::grid::Cell;
use crate::script::{self, Runs, Setting};
use crate::{Document, Error, Metadata, html};

pub(crate) fn read(bytes: &[u8]) -> Result<Document, Error> {
    let mut package = Package::open(bytes)?;
    let (main, metadata) = (package.main_part()?, package.metadata()?);
    let (body, links) = (package.part(&main)?, package.links(&main)?);
    let (styles, numbering) =
        (package.linked(&links, "styles")?, package.linked(&links, "numbering")?);
    let (styles, numbering) = (parse(&styles)?, parse(&numbering)?);
    let mut reader = Reader {
        builder: Builder::default(),
        package,
        links: &links,
        styles: Styles::of(styles.root_element()),
        numbering: Numbering::of(numbering.root_element()),
        notes: Vec::new(),
    };
    reader.blocks(parse(&body)?.root_element())?;
    reader.asides()?;
    Ok(reader.builder.finish(metadata))
}

struct Reader<'a> {
    builder: Builder,
    package: Package<'a>,
    links: &'a [Link],
    styles: Styles<'a>,
    numbering: Numbering<'a>,
    /// The kind and the id of each note that the text has referred to.
    notes: Vec<(&'static str, String)>,
}

impl Reader<'_> {
    fn blocks(&mut self, parent: Node) -> Result<(), Error> {
        for node in parent.children() {
            match node.name() {
                "p" => self.paragraph(node)?,
                "tbl" => self.table(node)?,
                "chart" | "relIds" => {
                    chart::write(&mut self.builder, &mut self.package, self.links, node)?
                }
                // Programs that export to Word often put a whole page of HTML here.
                "altChunk" => {
                    let link = self
                        .links
                        .iter()
                        .find(|link| Some(&*link.id) == node.link() && link.target.contains("htm"));
                    let link = link.ok_or(Error::damaged(
                        "another file is embedded in it; save it again in Word",
                    ))?;
                    html::write_fragment(&mut self.builder, &self.package.part(&link.target)?);
                }
                "del" | "moveFrom" | "Fallback" => {}
                _ => self.blocks(node)?,
            }
        }
        Ok(())
    }

    fn paragraph(&mut self, node: Node) -> Result<(), Error> {
        let (mut runs, mut drawings) = (Runs::default(), Vec::new());
        self.inline(node, Setting::Plain, &mut runs, &mut drawings);
        let text = runs.finish();
        let listed =
            |name| self.styles.properties(node).find_map(|set| set.child("numPr")?.value(name));
        let (list, level) =
            (listed("numId"), listed("ilvl").and_then(|level| level.parse().ok()).unwrap_or(0));
        let is_deleted = node.child("pPr").and_then(|set| set.child("rPr")?.child("del")).is_some();
        let marker = list.filter(|_| !is_deleted).and_then(|list| self.numbering.next(list, level));
        match (self.styles.heading_level(node), marker) {
            _ if text.trim().is_empty() => {}
            (Some(level), marker) => {
                self.builder.heading(level, &format!("{} {text}", marker.unwrap_or_default()))
            }
            (None, Some(marker)) => self.builder.item(level, &marker, &cell_text(&text)),
            (None, None) => self.builder.lines(text.trim()),
        }
        drawings.into_iter().try_for_each(|drawing| self.blocks(drawing))
    }

    /// Gathers the text of a paragraph, and the drawings in it, which may hold text boxes and charts.
    fn inline<'a>(
        &mut self,
        parent: Node<'a, 'a>,
        setting: Setting,
        runs: &mut Runs,
        drawings: &mut Vec<Node<'a, 'a>>,
    ) {
        for node in parent.children() {
            match node.name() {
                "t" => runs.push(node.text().unwrap_or(""), setting),
                "tab" | "ptab" => runs.push("\t", Setting::Plain),
                "br" | "cr" => runs.push("\n", Setting::Plain),
                "noBreakHyphen" => runs.push("-", setting),
                "sym" => runs.push(symbol(node), setting),
                "oMath" | "oMathPara" => {
                    runs.push(&format!(" {} ", math::linear(node).trim()), Setting::Plain)
                }
                name @ ("footnoteReference" | "endnoteReference") => {
                    let kind = if name == "footnoteReference" { "footnotes" } else { "endnotes" };
                    self.notes.push((kind, node.get("id").unwrap_or("").into()));
                    runs.push(
                        &script::footnote_mark(&self.notes.len().to_string()),
                        Setting::Plain,
                    );
                }
                "drawing" | "pict" | "object" => drawings.push(node),
                "r" => {
                    let set =
                        |name| self.styles.properties(node).find(|set| set.child(name).is_some());
                    let is_on = |name| set(name).is_some_and(|set| set.has(name));
                    let setting = match set("vertAlign").and_then(|set| set.value("vertAlign")) {
                        _ if is_on("vanish") => continue,
                        _ if is_on("strike") || is_on("dstrike") => Setting::Struck,
                        Some("superscript") => Setting::Raised,
                        Some("subscript") => Setting::Lowered,
                        _ => Setting::Plain,
                    };
                    self.inline(node, setting, runs, drawings);
                }
                "del" | "moveFrom" | "Fallback" | "pPr" | "rPr" | "rt" => {}
                _ => self.inline(node, setting, runs, drawings),
            }
        }
    }

    fn table(&mut self, node: Node) -> Result<(), Error> {
        let rows: Vec<_> = parts(node, "tr")
            .filter(|row| row.child("trPr").is_none_or(|set| set.child("del").is_none()))
            .collect();
        // A table of one column is a frame round some text.
        if rows.iter().all(|&row| parts(row, "tc").count() < 2) {
            return rows.into_iter().try_for_each(|row| self.blocks(row));
        }
        let properties = node.child("tblPr");
        let looks = properties
            .and_then(|set| set.child("tblLook"))
            .is_none_or(|look| look.get("firstRow") != Some("0"));
        let mut styles = self.styles.chain(properties.and_then(|set| set.value("tblStyle")));
        let styles_head = looks
            && styles.any(|style| {
                style.all("tblStylePr").any(|part| part.get("type") == Some("firstRow"))
            });
        drop(styles);
        let is_shaded = |row: &Node| {
            parts(*row, "tc").all(|cell| {
                cell.child("tcPr")
                    .and_then(|set| set.child("shd")?.get("fill"))
                    .is_some_and(|fill| !matches!(fill, "auto" | "FFFFFF"))
            })
        };
        let has_head = styles_head || is_shaded(&rows[0]) && !rows.get(1).is_some_and(is_shaded);

        let mut table = Table::default();
        for (y, row) in rows.into_iter().enumerate() {
            let number = |set: Option<Node>, name| {
                set.and_then(|set| set.value(name)?.parse().ok()).unwrap_or(0)
            };
            let is_header = row.child("trPr").is_some_and(|set| set.has("tblHeader"));
            table.row(number(row.child("trPr"), "gridBefore"));
            for cell in parts(row, "tc") {
                let (set, text) = (cell.child("tcPr"), self.text_of(cell)?);
                let merge = set.and_then(|set| set.child("vMerge"));
                if text.is_empty() && merge.is_some_and(|merge| merge.get("val") != Some("restart"))
                {
                    table.continue_down(number(set, "gridSpan"));
                    continue;
                }
                let mut runs =
                    cell.descendants().filter(|run| run.name() == "r" && run.child("t").is_some());
                // Word styles the first row of every table, also where it is a record like the others.
                let stands_out = y == 0 && has_head
                    || y < 3 && runs.all(|run| self.styles.properties(run).any(|set| set.has("b")));
                table.cell(
                    Cell { text, is_header, stands_out, ..Cell::default() },
                    number(set, "gridSpan"),
                );
            }
        }
        table.write(&mut self.builder);
        Ok(())
    }

    /// The blocks of `node` on one line.
    fn text_of(&mut self, node: Node) -> Result<String, Error> {
        let outer = mem::take(&mut self.builder);
        self.blocks(node)?;
        Ok(cell_text(&mem::replace(&mut self.builder, outer).finish(Metadata::default()).text))
    }

    fn asides(&mut self) -> Result<(), Error> {
        let (notes, mut seen) = (mem::take(&mut self.notes), HashSet::new());
        let numbers: std::collections::HashMap<_, _> =
            notes.iter().map(|(kind, id)| (*kind, &**id)).zip(1..).collect();
        for kind in ["footnotes", "endnotes", "comments", "header", "footer"] {
            for link in self.links.iter().filter(|link| link.kind == kind) {
                let xml = self.package.part(&link.target)?;
                let tree = parse(&xml)?;
                for node in tree.root_element().children() {
                    let text = if matches!(kind, "header" | "footer") {
                        self.text_of(tree.root_element())?
                    } else {
                        self.text_of(node)?
                    };
                    match (kind, numbers.get(&(kind, node.get("id").unwrap_or("")))) {
                        (_, Some(number)) => self.builder.item(0, &format!("[{number}]"), &text),
                        ("comments", _) => self.builder.item(
                            0,
                            &format!("[Comment by {}]", node.get("author").unwrap_or("a reader")),
                            &text,
                        ),
                        ("header" | "footer", _) => {
                            if text.contains(char::is_alphabetic) && seen.insert(text.clone()) {
                                self.builder.paragraph(&text);
                            }
                            break;
                        }
                        _ => {}
                    }
                }
            }
        }
        Ok(())
    }
}

/// The rows of a table or the cells of a row, which content controls may wrap.
fn parts<'a>(parent: Node<'a, 'a>, name: &'static str) -> impl Iterator<Item = Node<'a, 'a>> {
    parent.children().flat_map(move |child| match child.name() {
        found if found == name => vec![child],
        "sdt" | "sdtContent" | "customXml" | "ins" => parts(child, name).collect(),
        _ => Vec::new(),
    })
}

/// A sign from a symbol font. One that is not known still keeps its neighbours apart.
fn symbol(node: Node) -> &'static str {
    let code = node
        .get("char")
        .and_then(|code| u16::from_str_radix(code, 16).ok())
        .map(|code| code & 0xff);
    match (node.get("font"), code) {
        (Some("Symbol"), Some(0x2d)) => "−",
        (Some("Symbol"), Some(0x6d)) => "μ",
        (Some("Symbol"), Some(0xa3)) => "≤",
        (Some("Symbol"), Some(0xb0)) => "°",
        (Some("Symbol"), Some(0xb1)) => "±",
        (Some("Symbol"), Some(0xb3)) => "≥",
        (Some("Symbol"), Some(0xb4)) => "×",
        (Some("Wingdings"), Some(0xfc)) => "✓",
        (Some("Wingdings"), Some(0xfe)) | (Some("Wingdings 2"), Some(0x52)) => "☑",
        (Some("Wingdings"), Some(0xa8 | 0x6f)) | (Some("Wingdings 2"), Some(0xa3)) => "☐",
        _ => "\u{fffd}",
    }
}
