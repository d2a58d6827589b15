//! Reads Markdown, with the lines of the file as its places.
//!
//! People write `2**10` and `__init__` in notes without meaning emphasis, so a mark is dropped only
//! where it can hardly be anything else. Links keep their words and lose their addresses.

use std::ops::Range;

use pulldown_cmark::{Event, LinkType, Options, Parser, Tag, TagEnd};

use crate::builder::{Builder, one_line};
use crate::{Document, Metadata, Place, date, html, plain, script};

const OPTIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_FOOTNOTES)
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_MATH);
/// Tags that only style their words. Any other, such as `<T>` or `<your key>`, is the author's text.
const STYLE_TAGS: &[&str] = &[
    "a", "b", "code", "em", "font", "i", "img", "kbd", "li", "mark", "p", "small", "span",
    "strong", "u", "ul",
];
/// Deeper lists are indented no further.
const MAX_LIST_DEPTH: usize = 8;
/// Inline markup that is nested deeper stays as it is written.
const MAX_INLINE_DEPTH: usize = 16;

pub(crate) fn read(text: &str) -> Document {
    let text = plain::printable(text);
    let mut reader = Reader::default();
    let front = reader.front_matter(&text);
    reader.first_line = front.matches('\n').count() + 1;
    reader.source = &text[front.len()..];
    reader.line_ends = reader.source.match_indices('\n').map(|(at, _)| at).collect();

    let parser = Parser::new_ext(reader.source, OPTIONS);
    // `[1]: https://…` is an entry in a list of references.
    let numbered = parser.reference_definitions().iter().filter(|(label, _)| is_number(label));
    reader.references = numbered.map(|(_, definition)| definition.span.clone()).collect();
    reader.references.sort_by_key(|span| std::cmp::Reverse(span.start));
    for (event, range) in parser.into_offset_iter() {
        reader.event(event, range);
    }
    reader.references_before(usize::MAX);
    reader.builder.finish(reader.metadata)
}

#[derive(Default)]
struct Reader<'a> {
    source: &'a str,
    first_line: usize,
    line_ends: Vec<usize>,
    /// The numbered link definitions that are still to be written, the last first.
    references: Vec<Range<usize>>,
    builder: Builder,
    metadata: Metadata,
    /// The open block's text.
    text: String,
    /// Where each of its lines begins, in `text` and in the source.
    starts: Vec<(usize, usize)>,
    /// Where each open inline element begins in `text`.
    open: Vec<usize>,
    /// The same for `<sup>` and its kin, which need not be closed.
    open_tag: Option<usize>,
    /// Whether the open block is code or HTML.
    verbatim: bool,
    /// Whether a link or a tag has just begun or ended, so that digits must not join.
    at_edge: bool,
    depth: usize,
    marker: Option<String>,
    cells: Vec<String>,
}

impl<'a> Reader<'a> {
    /// Reads the YAML that may open `text`, and returns it.
    fn front_matter(&mut self, text: &'a str) -> &'a str {
        let Some((yaml, _)) =
            text.strip_prefix("---\n").and_then(|rest| rest.split_once("\n---\n"))
        else {
            return "";
        };
        if !yaml.split_whitespace().next().is_some_and(|key| key.ends_with(':')) {
            return "";
        }
        for (key, value) in yaml.lines().filter_map(|line| line.split_once(": ")) {
            let value = value.trim().trim_matches(['"', '\'']);
            match key {
                "title" => self.metadata.title = Some(value.into()),
                "author" => self.metadata.authors = vec![value.into()],
                "date" => self.metadata.published = date::parse(value),
                _ => {}
            }
        }
        self.builder.at(Place::Line(2));
        self.builder.lines(yaml);
        &text[..yaml.len() + "---\n\n---\n".len()]
    }

    fn event(&mut self, event: Event, range: Range<usize>) {
        let written = &self.source[range.clone()];
        match event {
            Event::Text(text) | Event::Code(text) | Event::Html(text) => {
                self.push(&text, range.start)
            }
            Event::InlineMath(_) | Event::DisplayMath(_) => self.push(written, range.start),
            Event::FootnoteReference(label) => {
                self.push(&script::footnote_mark(&label), range.start)
            }
            Event::InlineHtml(_) => self.tag(written, range.start),
            Event::SoftBreak | Event::HardBreak => self.push(" ", range.start),
            Event::Start(tag) => self.start(tag, range),
            Event::End(tag) => self.end(tag, range),
            Event::Rule | Event::TaskListMarker(_) => self.end_block(),
        }
    }

    fn start(&mut self, tag: Tag, range: Range<usize>) {
        let written = &self.source[range.clone()];
        match tag {
            Tag::Emphasis | Tag::Strong | Tag::Strikethrough => {
                let mark = self.kept_mark(tag.to_end(), &range);
                self.push(mark, range.start);
                self.open.push(self.text.len());
            }
            Tag::Link { link_type, .. } | Tag::Image { link_type, .. } => {
                self.at_edge = link_type == LinkType::Inline;
                self.open.push(self.text.len());
            }
            Tag::TableCell => {}
            _ => {
                self.end_block();
                self.references_before(range.start);
                match tag {
                    Tag::List(_) => self.depth += 1,
                    Tag::Item => {
                        let marker =
                            written.split_whitespace().next().filter(|marker| marker.len() > 1);
                        self.marker = Some(marker.unwrap_or("-").into());
                    }
                    Tag::FootnoteDefinition(label) => {
                        self.marker = Some(script::footnote_mark(&label))
                    }
                    Tag::CodeBlock(_) | Tag::HtmlBlock => self.verbatim = true,
                    _ => {}
                }
            }
        }
    }

    fn end(&mut self, tag: TagEnd, range: Range<usize>) {
        match tag {
            TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough => {
                let start = self.open.pop().unwrap_or(0);
                match self.kept_mark(tag, &range) {
                    "" if tag == TagEnd::Strikethrough => self.rewrite(start, script::struck),
                    mark => self.push(mark, range.end - 1),
                }
            }
            TagEnd::Link | TagEnd::Image => {
                let start = self.open.pop().unwrap_or(0);
                let written = &self.source[range.clone()];
                let touches = self.source[..range.start]
                    .ends_with(|ch: char| !ch.is_whitespace() && !"([|".contains(ch));
                if self.text.get(start..).is_some_and(|label| is_number(label.trim_start())) {
                    match written.ends_with(']') {
                        true => self.rewrite(start, |_| written.into()),
                        false if touches => self.rewrite(start, script::footnote_mark),
                        false => {}
                    }
                }
                self.at_edge = true;
            }
            TagEnd::TableCell => {
                let cell = self.take().0;
                self.cells.push(cell);
            }
            TagEnd::TableHead | TagEnd::TableRow => {
                let cells = std::mem::take(&mut self.cells);
                self.builder.at(self.place(range.start));
                if tag == TagEnd::TableHead {
                    self.builder.table(&cells)
                } else {
                    self.builder.row(&cells)
                }
            }
            TagEnd::Heading(level) => {
                let text = self.take().0;
                if level as u8 == 1 && !text.is_empty() {
                    self.metadata.title.get_or_insert_with(|| one_line(&text));
                }
                self.builder.at(self.place(range.start));
                self.builder.heading(level as u8, &text);
            }
            TagEnd::CodeBlock | TagEnd::HtmlBlock => {
                let (text, starts) = self.take();
                let blank = text.len() - text.trim_start_matches('\n').len();
                let start = starts.first().map_or(range.start, |start| start.1);
                self.builder.at(self.place(start).after(&text[..blank]));
                match tag {
                    TagEnd::CodeBlock => self.builder.lines(&text),
                    _ => html::write_fragment(&mut self.builder, &text),
                }
                self.verbatim = false;
            }
            _ => {
                self.end_block();
                self.marker = None;
                self.depth -= usize::from(matches!(tag, TagEnd::List(_)));
            }
        }
    }

    /// The mark around the emphasis at `range` if it may be the author's text, or else nothing.
    fn kept_mark(&self, tag: TagEnd, range: &Range<usize>) -> &'a str {
        let written = &self.source[range.clone()];
        let is_double = tag == TagEnd::Strong || written.starts_with("~~");
        let (mark, inner) = written.split_at(1 + usize::from(is_double));
        let before =
            self.source[..range.start].bytes().rev().take(8).find(|byte| !b"*_".contains(byte));
        let after = self.source[range.end..].bytes().take(8).find(|byte| !b"*_".contains(byte));
        let is_in_word = before
            .is_some_and(|byte| byte.is_ascii_alphanumeric() || b")/".contains(&byte))
            || after.is_some_and(|byte| byte.is_ascii_alphanumeric());
        let is_text = match mark {
            "~~" => false,
            "~" => true,
            "_" | "__" => {
                is_in_word || inner.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
            }
            _ => is_in_word || inner.starts_with(['.', '/']),
        };
        if is_text { mark } else { "" }
    }

    fn tag(&mut self, written: &str, at: usize) {
        let name = written
            .trim_start_matches(['<', '/'])
            .split([' ', '\n', '/', '>'])
            .next()
            .unwrap_or("");
        let form = match &*name.to_ascii_lowercase() {
            "sup" => script::superscript,
            "sub" => script::subscript,
            "del" | "s" | "strike" => script::struck,
            "br" => {
                return self
                    .push(if self.text.ends_with(char::is_numeric) { "; " } else { " " }, at);
            }
            name if STYLE_TAGS.contains(&name) || name.starts_with("!--") => {
                return self.at_edge = true;
            }
            _ => return self.push(written, at),
        };
        if !written.starts_with("</") {
            (self.open_tag, self.at_edge) = (Some(self.text.len()), true);
        } else if let Some(start) = self.open_tag.take() {
            let is_link = self.source[..at].ends_with("</a>") && name == "sup";
            self.rewrite(start, if is_link { script::footnote_mark } else { form });
        }
    }

    /// Gives the text from `start` on another form.
    fn rewrite(&mut self, start: usize, form: impl FnOnce(&str) -> String) {
        let Some(old) = self.text.get(start..).filter(|_| self.open.len() < MAX_INLINE_DEPTH)
        else {
            return;
        };
        let new = one_line(&form(old.trim()));
        self.text.replace_range(start.., &new);
        while self.starts.pop_if(|line| line.0 > start).is_some() {}
    }

    /// Adds `text`, which stands at the offset `at` of the source.
    fn push(&mut self, text: &str, at: usize) {
        if text.is_empty() {
            return;
        }
        let joins = self.text.ends_with(char::is_numeric) && text.starts_with(char::is_numeric);
        if std::mem::take(&mut self.at_edge) && joins {
            self.text.push(' ');
        }
        if self.starts.last().is_none_or(|last| self.place(last.1) != self.place(at)) {
            self.starts.push((self.text.len(), at));
        }
        for ch in text.chars() {
            if self.verbatim || !ch.is_whitespace() {
                self.text.push(ch);
            } else if !self.text.is_empty() && !self.text.ends_with(' ') {
                self.text.push(' ');
            }
        }
    }

    fn take(&mut self) -> (String, Vec<(usize, usize)>) {
        self.open_tag = None;
        (std::mem::take(&mut self.text), std::mem::take(&mut self.starts))
    }

    /// Writes the open paragraph or item as one line, with an anchor where each line began.
    fn end_block(&mut self) {
        let (text, starts) = self.take();
        let text = text.trim_end();
        let Some(first) = starts.iter().rfind(|start| start.0 == 0).filter(|_| !text.is_empty())
        else {
            return;
        };
        self.builder.at(self.place(first.1));
        match self.marker.take() {
            Some(marker) => {
                self.builder.item(self.depth.saturating_sub(1).min(MAX_LIST_DEPTH), &marker, text)
            }
            None => self.builder.paragraph(text),
        }
        let length = one_line(text).len();
        for &(offset, at) in
            starts.iter().filter(|start| length == text.len() && (1..length).contains(&start.0))
        {
            self.builder.at_tail(length - offset, self.place(at));
        }
    }

    fn references_before(&mut self, at: usize) {
        while let Some(span) = self.references.pop_if(|span| span.start < at) {
            self.builder.at(self.place(span.start));
            self.builder.paragraph(&self.source[span]);
        }
    }

    fn place(&self, at: usize) -> Place {
        Place::Line((self.first_line + self.line_ends.partition_point(|&end| end < at)) as u32)
    }
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}
