//! A line of prose as characters and citations, and the only way such a line becomes Markdown.
//!
//! Markdown is never passed through. It is taken apart into [`Atom`]s and written anew with everything special escaped,
//! so no trick of syntax can produce a link, an image or a tag.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::evidence::EvidenceId;
use crate::text::{is_word, one_line};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Style {
    Plain,
    Emphasis,
    Strong,
    Code,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Atom {
    Char(char, Style),
    Cite(EvidenceId),
    /// A citation of nothing recorded, as it was written. It is never rendered.
    BadCite(Box<str>),
    /// The border between two cells of a table row.
    Cell,
}

impl Atom {
    pub fn char(&self) -> Option<char> {
        match self {
            Atom::Char(ch, _) => Some(*ch),
            _ => None,
        }
    }

    /// Its character, unless that is code.
    pub fn prose(&self) -> Option<char> {
        self.char().filter(|_| !matches!(self, Atom::Char(_, Style::Code)))
    }

    pub fn is_citation(&self) -> bool {
        matches!(self, Atom::Cite(_) | Atom::BadCite(_))
    }

    pub fn is_space(&self) -> bool {
        self.char() == Some(' ')
    }

    pub fn evidence(&self) -> Option<EvidenceId> {
        match self {
            Atom::Cite(id) => Some(*id),
            _ => None,
        }
    }
}

/// What GitHub's Markdown, or a terminal, would turn into a link.
pub(crate) static ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
    let start = r"[a-zA-Z]*://|(?-u:\b)(?:[wW]{3}\.|mailto:|xmpp:)";
    let rest = r#"(?:[!-~&&[^<>"]]*[!-~&&[^<>".,;:!?')\]]])?"#;
    Regex::new(&format!("(?:{start}){rest}")).expect("a valid pattern")
});

pub(crate) fn atoms(text: &str, style: Style) -> impl Iterator<Item = Atom> {
    text.chars().map(move |ch| Atom::Char(ch, style))
}

/// The words alone, on one line.
pub(crate) fn plain(atoms: &[Atom]) -> String {
    let mut text = String::new();
    for (index, atom) in atoms.iter().enumerate() {
        match atom {
            Atom::Char(' ', _) if atoms.get(index + 1).is_some_and(Atom::is_citation) => {}
            Atom::Char(ch, _) => text.push(*ch),
            Atom::Cell => text += " | ",
            Atom::Cite(_) | Atom::BadCite(_) => {}
        }
    }
    one_line(&text)
}

/// Replaces each match of `pattern` for which `with` gives something. Returns how many were.
pub(crate) fn replace(
    line: &mut Vec<Atom>,
    pattern: &Regex,
    mut with: impl FnMut(&str, &[Atom]) -> Option<Vec<Atom>>,
) -> usize {
    let (mut text, mut owners) = (String::new(), Vec::new());
    for (index, atom) in line.iter().enumerate() {
        // The pattern sees what a reader would: a bad citation leaves no trace, so it separates nothing.
        if !matches!(atom, Atom::BadCite(_)) {
            text.push(atom.char().unwrap_or('\u{FFFC}'));
            owners.resize(text.len(), index);
        }
    }
    let (mut result, mut done, mut count) = (Vec::new(), 0, 0);
    for found in pattern.find_iter(&text) {
        let range: Range<usize> = owners[found.start()]..owners[found.end() - 1] + 1;
        if let Some(replacement) = with(found.as_str(), &line[range.clone()]) {
            result.extend_from_slice(&line[done..range.start]);
            result.extend(replacement);
            (done, count) = (range.end, count + 1);
        }
    }
    line.splice(..done, result);
    count
}

/// Replaces every address by an ellipsis, which also keeps its neighbours from joining into a new one.
pub(crate) fn remove_addresses(line: &mut Vec<Atom>) -> usize {
    replace(line, &ADDRESS, |_, _| Some(atoms("[…]", Style::Plain).collect()))
}

/// Writes a line as Markdown. `number` gives the number under which evidence is cited.
pub(crate) fn write(out: &mut String, line: &[Atom], number: &mut dyn FnMut(EvidenceId) -> usize) {
    let mut visible: Vec<&Atom> = Vec::with_capacity(line.len());
    for (index, atom) in line.iter().enumerate() {
        let mut following =
            line[index + 1..].iter().take_while(|next| next.is_citation()).peekable();
        let leads_nowhere = atom.is_space()
            && following.peek().is_some()
            && following.all(|next| next.evidence().is_none());
        if !leads_nowhere && !matches!(atom, Atom::BadCite(_)) {
            visible.push(atom);
        }
    }
    let same_run =
        |a: &&Atom, b: &&Atom| matches!((a, b), (Atom::Char(_, a), Atom::Char(_, b)) if a == b);
    for run in visible.chunk_by(same_run) {
        match run[0] {
            Atom::Char(_, style) => write_run(
                out,
                &run.iter().filter_map(|atom| atom.char()).collect::<String>(),
                *style,
            ),
            Atom::Cite(id) => *out += &format!("[{}]", number(*id)),
            Atom::Cell => *out += " | ",
            Atom::BadCite(_) => {}
        }
    }
}

pub(crate) fn write_run(out: &mut String, text: &str, style: Style) {
    let marker = match style {
        // A backtick would end the span early and a bar would end a table cell, exposing what follows as Markdown.
        Style::Code if !text.contains(['`', '|']) && !out.ends_with('`') => {
            return *out += &format!("`{text}`");
        }
        Style::Plain | Style::Code => return escape(out, text),
        Style::Emphasis => "*",
        Style::Strong => "**",
    };
    // Emphasis that starts or ends on punctuation is not emphasis next to a Chinese character.
    let outer = |ch: char| !ch.is_alphanumeric();
    let core = text.trim_matches(outer);
    if core.is_empty() {
        return escape(out, text);
    }
    let start = text.len() - text.trim_start_matches(outer).len();
    escape(out, &text[..start]);
    *out += marker;
    escape(out, core);
    *out += marker;
    escape(out, &text[start + core.len()..]);
}

/// Appends `text` so that it reads as itself wherever `out` has got to.
pub(crate) fn escape(out: &mut String, text: &str) {
    for (at, ch) in text.char_indices() {
        let rest = &text[at + ch.len_utf8()..];
        let special = match ch {
            '\\' | '*' | '`' | '[' | ']' | '|' | '~' => true,
            '_' => !(out.ends_with(is_word) && rest.starts_with(is_word)),
            '&' => {
                rest.trim_start_matches(|ch: char| ch.is_ascii_alphanumeric() || ch == '#')
                    .starts_with(';')
                    || rest.is_empty()
            }
            '(' | ':' => out.ends_with(']') && !out.ends_with("\\]") || out.ends_with("\\\\]"),
            '#' | '>' | '-' | '+' | '=' => starts_block(out),
            '.' | ')' => {
                let number = out.trim_end_matches(|ch: char| ch.is_ascii_digit());
                number.len() < out.len()
                    && starts_block(number)
                    && !rest.starts_with(|ch| ch != ' ')
            }
            '<' if !rest.starts_with(' ') => {
                *out += "&lt;";
                continue;
            }
            _ => false,
        };
        if special {
            out.push('\\');
        }
        out.push(ch);
    }
}

/// Whether the line so far is at most a list marker, after which a block's syntax would take effect.
fn starts_block(out: &str) -> bool {
    let rest =
        out.trim_end_matches(|ch: char| ch.is_ascii_digit() || matches!(ch, ' ' | '-' | '.'));
    (rest.is_empty() || rest.ends_with('\n')) && (out.len() == rest.len() || out.ends_with(' '))
}
