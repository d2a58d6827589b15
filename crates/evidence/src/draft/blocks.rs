//! Takes a model's Markdown apart into a flat list of blocks, keeping words and structure and dropping the rest.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::inline::{Atom, Style, atoms, plain};
use crate::text::{is_cjk, is_invisible, unix};

/// Deeper list items are shown at this depth.
const MAX_LIST_DEPTH: usize = 5;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Heading(usize),
    /// Block quotes become these too: a model may not quote.
    Paragraph,
    Item {
        depth: usize,
        number: Option<u64>,
    },
    TableHead,
    TableRow,
    Code,
}

/// What a draft holds once it is taken apart.
pub(super) struct Parsed {
    pub blocks: Vec<(Kind, Vec<Atom>)>,
    /// Whether a link, an image or HTML was dropped.
    pub dropped_markup: bool,
}

pub(super) fn parse(markdown: &str) -> Parsed {
    let markdown = unix(markdown);
    let mut reader = Reader::default();
    Parser::new_ext(unfenced(&markdown), Options::ENABLE_TABLES)
        .for_each(|event| reader.read(event));
    reader.flush();
    Parsed { blocks: reader.blocks, dropped_markup: reader.dropped_markup }
}

/// Models sometimes send a whole document inside one code fence.
fn unfenced(markdown: &str) -> &str {
    let fenced =
        ["```markdown\n", "```md\n"].iter().find_map(|fence| markdown.trim().strip_prefix(fence));
    fenced.map_or(markdown, |inner| inner.strip_suffix("```").unwrap_or(inner))
}

#[derive(Default)]
struct Reader {
    blocks: Vec<(Kind, Vec<Atom>)>,
    dropped_markup: bool,
    kind: Option<Kind>,
    line: Vec<Atom>,
    styles: Vec<Style>,
    /// The next number of each open list.
    lists: Vec<Option<u64>>,
    /// Where the text of each open link or image starts.
    links: Vec<usize>,
    cells: usize,
    line_break: bool,
}

impl Reader {
    fn read(&mut self, event: Event) {
        let style = self.styles.last().copied().unwrap_or(Style::Plain);
        match event {
            Event::Start(tag) => self.start(tag),
            Event::End(tag) => self.end(tag),
            Event::Text(text) if self.kind == Some(Kind::Code) => {
                self.line.extend(atoms(&text.replace(is_invisible, ""), Style::Code));
            }
            Event::Text(text) => self.push(&text, style),
            Event::Code(text) => self.push(&text, Style::Code),
            // `Vec<String>` in prose is a type, not a tag.
            Event::InlineHtml(tag) if is_type_parameter(&tag) => self.push(&tag, style),
            Event::InlineHtml(tag) if tag.starts_with("<br") => self.line_break = true,
            Event::Html(_) | Event::InlineHtml(_) => self.dropped_markup = true,
            Event::SoftBreak | Event::HardBreak => self.line_break = true,
            _ => {}
        }
    }

    fn start(&mut self, tag: Tag) {
        match tag {
            Tag::Heading { level, .. } => self.begin(Kind::Heading(level as usize)),
            Tag::Paragraph if matches!(self.kind, Some(Kind::Item { .. })) => {
                self.line_break = true
            }
            Tag::Paragraph => self.begin(Kind::Paragraph),
            Tag::CodeBlock(_) => self.begin(Kind::Code),
            Tag::TableHead => self.begin(Kind::TableHead),
            Tag::TableRow => self.begin(Kind::TableRow),
            Tag::TableCell => {
                self.line.extend((self.cells > 0).then_some(Atom::Cell));
                self.cells += 1;
            }
            Tag::List(first) => self.lists.push(first),
            Tag::Item => {
                let depth = self.lists.len().saturating_sub(1).min(MAX_LIST_DEPTH);
                let number = self
                    .lists
                    .last_mut()
                    .and_then(|next| next.map(|number| next.replace(number + 1))?);
                self.begin(Kind::Item { depth, number });
            }
            Tag::Emphasis => self.styles.push(Style::Emphasis),
            Tag::Strong => self.styles.push(Style::Strong),
            Tag::Link { .. } | Tag::Image { .. } => self.links.push(self.line.len()),
            _ => {}
        }
    }

    fn end(&mut self, tag: TagEnd) {
        match tag {
            TagEnd::Paragraph if matches!(self.kind, Some(Kind::Item { .. })) => {}
            TagEnd::Paragraph | TagEnd::Heading(_) | TagEnd::CodeBlock | TagEnd::Item => {
                self.flush()
            }
            TagEnd::TableHead | TagEnd::TableRow => self.flush(),
            TagEnd::List(_) => drop(self.lists.pop()),
            TagEnd::Emphasis | TagEnd::Strong => drop(self.styles.pop()),
            TagEnd::Link | TagEnd::Image => {
                self.dropped_markup = true;
                let start = self.links.pop().unwrap_or(0).min(self.line.len());
                if tag == TagEnd::Image {
                    self.line.truncate(start);
                } else if is_citation_label(&plain(&self.line[start..])) {
                    // `[E1](address)` is still a citation, and `[7](address)` still a false one.
                    self.line.insert(start, Atom::Char('[', Style::Plain));
                    self.line.push(Atom::Char(']', Style::Plain));
                }
            }
            _ => {}
        }
    }

    fn push(&mut self, text: &str, style: Style) {
        for ch in text.chars().filter(|&ch| !is_invisible(ch)) {
            let last = self.line.last().and_then(Atom::char);
            let open = last.is_some_and(|last| last != ' ');
            let wrapped_chinese = last.is_some_and(is_cjk) && is_cjk(ch);
            if std::mem::take(&mut self.line_break)
                && open
                && !wrapped_chinese
                && !ch.is_whitespace()
            {
                self.line.push(Atom::Char(' ', Style::Plain));
            }
            if ch == '*' && last == Some('*') && style != Style::Code {
                // Bold that Markdown's rules reject beside Chinese punctuation, as in `**注意：**这里`.
                self.line.pop();
            } else if !ch.is_whitespace() {
                self.line.push(Atom::Char(ch, style));
            } else if open {
                self.line.push(Atom::Char(' ', style));
            }
        }
    }

    fn begin(&mut self, kind: Kind) {
        self.flush();
        self.kind = Some(kind);
    }

    fn flush(&mut self) {
        let kind = self.kind.take().unwrap_or(Kind::Paragraph);
        if !self.line.is_empty() {
            self.blocks.push((kind, std::mem::take(&mut self.line)));
        }
        self.cells = 0;
    }
}

fn is_type_parameter(tag: &str) -> bool {
    let name = tag.trim_matches(['<', '>']);
    name.starts_with(|ch: char| ch.is_ascii_uppercase())
        && (name.len() == 1 || name.contains(|ch: char| ch.is_ascii_lowercase()))
        && name.chars().all(|ch| ch.is_ascii_alphanumeric())
}

fn is_citation_label(text: &str) -> bool {
    let digits = text.trim_start_matches(['E', 'e', '^']);
    (1..=3).contains(&digits.len()) && digits.chars().all(|ch| ch.is_ascii_digit())
}
