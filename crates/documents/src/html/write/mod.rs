//! Writes a tree as text: its blocks through the builder, and its inline markup spelled out.

mod table;

use std::collections::HashSet;
use std::mem;

use ego_tree::NodeId;

use super::line::{Gap, Line};
use super::tree::{Element, Node, heading_level, is_block, is_wordless};
use super::{inline, math};
use crate::builder::Builder;
use crate::script;

/// A longer heading is a paragraph in large type, or a tag that was never closed.
const MAX_HEADING_BYTES: usize = 400;
/// Deeper lists are indented no further.
const MAX_LIST_DEPTH: usize = 8;

pub(super) struct Writer<'a> {
    pub builder: &'a mut Builder,
    skipped: &'a HashSet<NodeId>,
    line: Line,
    /// Whether all goes on one line, as in a cell or a heading.
    flat: bool,
    /// Whether white space is kept, as in `<pre>`.
    verbatim: bool,
    /// The next number of each open list. A list with bullets has none.
    lists: Vec<Option<i64>>,
    /// The marker of the item whose first words are still to come.
    marker: Option<String>,
}

impl<'a> Writer<'a> {
    /// Writes `root` without the `skipped` elements.
    pub fn write(builder: &'a mut Builder, root: Node, skipped: &'a HashSet<NodeId>) {
        let mut writer = Writer {
            builder,
            skipped,
            line: Line::default(),
            flat: false,
            verbatim: false,
            lists: Vec::new(),
            marker: None,
        };
        writer.node(root);
        writer.end_block();
    }

    pub fn is_skipped(&self, node: Node) -> bool {
        self.skipped.contains(&node.id())
    }

    /// The text of `node` on one line.
    pub fn text_of(&mut self, node: Node) -> String {
        self.capture(|writer| writer.node(node)).finish()
    }

    fn capture(&mut self, write: impl FnOnce(&mut Self)) -> Line {
        let outer = (mem::take(&mut self.line), self.flat, self.verbatim);
        (self.flat, self.verbatim) = (true, false);
        write(self);
        (self.flat, self.verbatim) = (outer.1, outer.2);
        mem::replace(&mut self.line, outer.0)
    }

    fn node(&mut self, node: Node) {
        if let Some(text) = node.characters() {
            return if self.verbatim { self.line.verbatim(text) } else { self.line.words(text) };
        }
        let name = node.name();
        if self.is_skipped(node) {
            return self.skip(node);
        }
        if let Some(formula) = math::formula(node) {
            self.line.gap(Gap::Edges);
            self.line.words(&formula);
            return self.line.gap(Gap::Edges);
        }
        if is_wordless(node) {
            return self.picture(node);
        }
        let display = node.style("display");
        let is_block = is_block(name) || matches!(&*display, "block" | "flex" | "grid");
        if is_block {
            self.end_block();
        }
        if inline::is_struck(node) {
            self.rewrite(node, script::struck);
        } else {
            self.element(node);
        }
        if is_block {
            self.end_block();
        }
    }

    fn skip(&mut self, node: Node) {
        match node.name() {
            // What takes no room parts nothing.
            _ if node.style("display") == "none" || node.attribute("hidden").is_some() => {}
            name if is_block(name) => self.end_block(),
            _ if self.verbatim => {}
            _ => self.line.gap(Gap::Edges),
        }
    }

    fn picture(&mut self, node: Node) {
        if !matches!(node.name(), "script" | "style" | "template" | "rp") {
            self.line.gap(Gap::Edges);
        }
        if node.name() == "img" && node.get("class").contains("emoji") {
            self.line.words(node.get("alt"));
        }
    }

    fn element(&mut self, node: Node) {
        let name = node.name();
        let is_free = !self.flat && !self.verbatim;
        match name {
            "br" if self.verbatim => self.line.verbatim("\n"),
            "br" if self.flat => self.line.gap(Gap::Block),
            "br" if self.line.pending() == Gap::Break => self.end_block(),
            "br" => self.line.gap(Gap::Break),
            "ul" | "ol" | "menu" if is_free => self.list(node),
            "li" if is_free => self.item(node),
            "rt" => self.rewrite(node, |reading| format!("({reading})")),
            "q" => self.rewrite(node, |words| format!("“{words}”")),
            "button" if is_free && inline::is_control(node) => self.line.gap(Gap::Edges),
            "a" if inline::is_ornament(node) => self.line.gap(Gap::Edges),
            "a" if !self.verbatim && inline::is_note_link(node, self.line.is_touching()) => {
                self.rewrite(node, script::footnote_mark);
            }
            _ if inline::is_raised(node) && inline::holds_note_mark(node) => {
                self.rewrite(node, script::footnote_mark);
            }
            _ if inline::is_raised(node) => self.rewrite(node, script::superscript),
            _ if inline::is_lowered(node) => self.rewrite(node, script::subscript),
            _ if is_free && inline::keeps_lines(node) => self.code(node),
            _ if is_free && table::is_table(node) && table::write(self, node) => {}
            _ => match heading_level(name) {
                Some(level) if is_free => self.heading(level, node),
                _ if !self.verbatim && inline::may_stand_apart(node) => {
                    self.line.open();
                    self.children(node);
                    self.line.close();
                }
                _ => self.children(node),
            },
        }
    }

    fn children(&mut self, node: Node) {
        let are_boxes = !self.verbatim && inline::lays_out_children(node);
        for child in node.children() {
            self.node(child);
            if are_boxes && child.value().is_element() {
                self.line.gap(Gap::Block);
            } else if are_boxes {
                self.line.gap(Gap::Edges);
            }
        }
    }

    /// Writes the content of `node` in another form, between the spaces that it had.
    fn rewrite(&mut self, node: Node, form: impl FnOnce(&str) -> String) {
        let inner = self.capture(|writer| writer.children(node));
        let (indented, spaced) = (inner.indented, inner.pending() >= Gap::Space);
        let text = inner.finish();
        if indented {
            self.line.gap(Gap::Space);
        }
        if !text.is_empty() {
            self.line.words(&form(&text));
        }
        self.line.gap(if spaced { Gap::Space } else { Gap::None });
    }

    fn heading(&mut self, level: u8, node: Node) {
        let text = self.capture(|writer| writer.children(node)).finish();
        if text.len() > MAX_HEADING_BYTES {
            return self.children(node);
        }
        self.marker = None;
        self.builder.heading(level, &text);
    }

    fn code(&mut self, node: Node) {
        self.end_block();
        self.verbatim = true;
        self.children(node);
        self.verbatim = false;
        self.marker = None;
        self.builder.lines(&mem::take(&mut self.line).finish());
    }

    fn list(&mut self, node: Node) {
        let start = node.get("start").trim().parse().unwrap_or(1);
        self.lists.push((node.name() == "ol").then_some(start));
        self.children(node);
        self.end_block();
        self.lists.pop();
    }

    fn item(&mut self, node: Node) {
        self.marker = Some(match self.lists.last_mut() {
            Some(Some(next)) => {
                let number = node.get("value").trim().parse().unwrap_or(*next);
                let list = node.parent().unwrap_or(node);
                *next = number.saturating_add(1);
                inline::item_marker(list, number)
            }
            _ => "-".into(),
        });
        self.children(node);
        self.end_block();
        self.marker = None;
    }

    pub fn end_block(&mut self) {
        if self.verbatim {
            return self.line.gap(Gap::Break);
        }
        if self.flat {
            return self.line.gap(Gap::Block);
        }
        let text = mem::take(&mut self.line).finish();
        if text.is_empty() {
            return;
        }
        match self.marker.take() {
            Some(marker) => {
                let depth = self.lists.len().saturating_sub(1).min(MAX_LIST_DEPTH);
                let mut joined = Line::default();
                for line in text.lines() {
                    joined.words(line);
                    joined.gap(Gap::Block);
                }
                self.builder.item(depth, &marker, &joined.finish());
            }
            None => self.builder.lines(&text),
        }
    }
}
