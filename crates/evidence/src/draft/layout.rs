//! The Markdown around a block's text: markers, indentation, fences and the empty lines between blocks.

use super::blocks::Kind;
use super::inline::Atom;

/// Writes blocks one after another.
#[derive(Default)]
pub(crate) struct Layout {
    previous: Option<Kind>,
}

impl Layout {
    /// Writes what comes before a block's text.
    pub fn open(&mut self, out: &mut String, mut kind: Kind) {
        if let Kind::Item { depth, .. } = &mut kind {
            // An item indented under nothing would be read as code.
            *depth = match self.previous {
                Some(Kind::Item { depth: above, .. }) => (*depth).min(above + 1),
                _ => 0,
            };
        }
        let adjoins = matches!(
            (self.previous, kind),
            (Some(Kind::Item { .. }), Kind::Item { .. })
                | (Some(Kind::TableHead | Kind::TableRow), Kind::TableRow)
        );
        if !out.is_empty() && !adjoins {
            out.push('\n');
        }
        match kind {
            Kind::Heading(level) => *out += &format!("{} ", "#".repeat(level)),
            Kind::Item { depth, number } => {
                *out += &"    ".repeat(depth);
                *out += &number.map_or("- ".to_owned(), |number| format!("{number}. "));
            }
            Kind::TableHead | Kind::TableRow => *out += "| ",
            Kind::Code => *out += "```\n",
            Kind::Paragraph => {}
        }
        self.previous = Some(kind);
    }

    /// Writes what comes after the text of the block last opened, which is `line`.
    pub fn close(&self, out: &mut String, line: &[Atom]) {
        out.truncate(out.trim_end_matches(' ').len());
        match self.previous {
            Some(Kind::TableHead) => {
                let columns = line.iter().filter(|atom| **atom == Atom::Cell).count() + 1;
                *out += &format!(" |\n|{}\n", " --- |".repeat(columns));
            }
            Some(Kind::TableRow) => *out += " |\n",
            Some(Kind::Code) => *out += "\n```\n",
            _ => out.push('\n'),
        }
    }
}

/// The text of a code block, with nothing in it that could close the fence.
pub(crate) fn code(line: &[Atom]) -> String {
    line.iter().filter_map(Atom::char).collect::<String>().trim_end().replace("```", "'''")
}
