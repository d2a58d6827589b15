//! A writer's draft, taken apart into claims and cleared of everything that only the engine may write.
//!
//! Parsing never fails. What had to be removed is listed in [`Draft::problems`], for a revision to put right.

mod blocks;
mod citations;
mod headings;
pub(crate) mod inline;
pub(crate) mod layout;
mod sentences;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub(crate) use self::blocks::Kind;
use self::inline::{Atom, Style, plain, remove_addresses};
use self::layout::Layout;
use crate::disk::sha256;
use crate::evidence::EvidenceId;
use crate::numbers::missing_numbers;
use crate::store::Store;
use crate::text::{clip, one_line};

/// Headings of the sections that the engine writes itself.
const RESERVED_HEADINGS: &str = "references|reference list|sources|source list|sources cited|sources consulted|citations|\
    bibliography|works cited|footnotes|further reading|references and sources|sources and references|about this report|\
    参考|参考文献|参考资料|参考来源|参考链接|引用|引用来源|引用文献|来源|来源列表|资料来源|信息来源|延伸阅读|关于本报告";

/// A writer's text, ready to be verified and rendered.
#[derive(Debug, Clone, PartialEq)]
pub struct Draft {
    /// Its first top-level heading, as plain text, unless that has a figure which its evidence lacks.
    pub title: Option<String>,
    /// Its statements in order, cited or not.
    pub claims: Vec<Claim>,
    /// What was removed and why, as sentences for the writer.
    pub problems: Vec<String>,
    pub(crate) blocks: Vec<Block>,
}

/// One sentence or table row that asserts something.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Claim {
    /// A hash of its text and evidence, so that a claim which a revision leaves alone keeps its verdict.
    pub key: String,
    /// Its words, without citations. A table row's cells are named by their columns.
    pub text: String,
    /// The heading above it.
    pub section: String,
    /// The recorded evidence it cites.
    pub evidence: Vec<EvidenceId>,
    /// Its citations of nothing recorded, such as `[7]` or `E99`.
    pub bad_citations: Vec<String>,
    /// Its figures that the cited passages lack.
    pub missing_numbers: Vec<String>,
}

impl Claim {
    fn new(text: String, section: &str, evidence: Vec<EvidenceId>) -> Claim {
        let mut sorted = evidence.iter().map(EvidenceId::to_string).collect::<Vec<_>>();
        sorted.sort();
        let key = sha256(&format!("{text}\n{}", sorted.join(" ")))[..16].to_owned();
        let section = section.to_owned();
        Claim {
            key,
            text,
            section,
            evidence,
            bad_citations: Vec::new(),
            missing_numbers: Vec::new(),
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Block {
    pub kind: Kind,
    pub sentences: Vec<Sentence>,
}

impl Block {
    fn is_uncited_prose(&self) -> bool {
        let mut atoms = self.sentences.iter().flat_map(|sentence| &sentence.atoms);
        self.kind == Kind::Paragraph && !atoms.any(Atom::is_citation)
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Sentence {
    pub atoms: Vec<Atom>,
    pub claim: Option<Claim>,
}

impl Draft {
    /// Reads Markdown that cites evidence as `[E3]` or `[E3, E7]`.
    pub fn parse(markdown: &str, store: &Store) -> Draft {
        let parsed = blocks::parse(markdown);
        let mut draft =
            Draft { title: None, claims: Vec::new(), problems: Vec::new(), blocks: Vec::new() };
        let mut had_links = parsed.dropped_markup;
        let mut references = ReferenceLists::default();
        let (mut section, mut columns) = (String::new(), Vec::new());
        for (kind, mut line) in parsed.blocks {
            if kind != Kind::Code {
                citations::recognise(&mut line, store);
                for words in citations::unquote(&mut line, store) {
                    let words = clip(&words, 80);
                    draft.problems.push(format!(
                        "\"{words}\" is not a quotation from the evidence cited for it."
                    ));
                }
            }
            if matches!(kind, Kind::Heading(_) | Kind::TableHead) {
                line.retain(|atom| !atom.is_citation());
            }
            had_links |= remove_addresses(&mut line) > 0;
            let text = plain(&line);
            if text.is_empty() || references.includes(kind, &line) {
                continue;
            }
            let kind = match kind {
                Kind::Heading(1) if draft.title.is_none() => {
                    // What a model says before its title, such as "Here is the report", is to us and not to the reader.
                    if draft.blocks.iter().all(Block::is_uncited_prose) {
                        draft.blocks.clear();
                    }
                    draft.title = Some(text);
                    continue;
                }
                Kind::Heading(level) => {
                    section = text;
                    Kind::Heading(level.max(2))
                }
                Kind::TableHead => {
                    columns = line.split(|atom| *atom == Atom::Cell).map(plain).collect();
                    kind
                }
                _ => kind,
            };
            let pieces = match kind {
                Kind::Paragraph | Kind::Item { .. } => sentences::split(&line),
                _ => vec![line.as_slice()],
            };
            let sentence = |atoms: &[Atom]| Sentence {
                atoms: atoms.to_vec(),
                claim: claim(kind, atoms, &section, &columns, store),
            };
            draft
                .blocks
                .push(Block { kind, sentences: pieces.into_iter().map(sentence).collect() });
        }
        headings::check(&mut draft, store);
        let sentences = draft.blocks.iter().flat_map(|block| &block.sentences);
        draft.claims = sentences.filter_map(|sentence| sentence.claim.clone()).collect();
        for claim in draft.claims.iter().filter(|claim| !claim.bad_citations.is_empty()) {
            let (cited, text) = (claim.bad_citations.join(", "), clip(&claim.text, 80));
            draft.problems.push(format!("{cited} is not the id of recorded evidence, in: {text}"));
        }
        if had_links {
            draft.problems.push(
                "Links, addresses, images and HTML are removed. Cite evidence ids instead."
                    .to_owned(),
            );
        }
        if references.found {
            draft.problems.push(
                "A list of references is removed. The engine writes the real one.".to_owned(),
            );
        }
        draft
    }

    /// Whether it has no text besides headings.
    pub fn is_empty(&self) -> bool {
        self.blocks.iter().all(|block| matches!(block.kind, Kind::Heading(_)))
    }
}

/// A model's Markdown with its structure kept and without links, addresses, images or HTML.
pub fn inert_markdown(text: &str) -> String {
    let (mut out, mut layout) = (String::new(), Layout::default());
    for (kind, mut line) in blocks::parse(text).blocks {
        remove_addresses(&mut line);
        layout.open(&mut out, kind);
        match kind {
            Kind::Code => out += &layout::code(&line),
            _ => inline::write(&mut out, &line, &mut |_| 0),
        }
        layout.close(&mut out, &line);
    }
    out
}

/// Any text as one line of Markdown that shows just that text, less its addresses.
pub fn inert_line(text: &str) -> String {
    let mut line = inline::atoms(&one_line(text), Style::Plain).collect();
    remove_addresses(&mut line);
    let mut out = String::new();
    inline::write(&mut out, &line, &mut |_| 0);
    out
}

/// A source's words in quotation marks, as a line of Markdown that shows every one of them, and links to nothing.
/// An address is set as code.
pub fn inert_quote(text: &str) -> String {
    // What is escaped depends on what comes before, and a quote never starts a line.
    let mut out = String::from('“');
    for (index, piece) in one_line(text).split('`').enumerate() {
        // As an escaped backtick, it could be taken for the end of the code beside it.
        out += if index > 0 { "&#96;" } else { "" };
        let mut done = 0;
        for address in inline::ADDRESS.find_iter(piece) {
            inline::escape(&mut out, &piece[done..address.start()]);
            // Two addresses that touch share a span.
            out = out.strip_suffix('`').map_or_else(|| format!("{out}`"), str::to_owned);
            out += &format!("{}`", address.as_str());
            done = address.end();
        }
        inline::escape(&mut out, &piece[done..]);
    }
    out + "”"
}

fn claim(
    kind: Kind,
    atoms: &[Atom],
    section: &str,
    columns: &[String],
    store: &Store,
) -> Option<Claim> {
    let cited = atoms.iter().any(Atom::is_citation);
    if matches!(kind, Kind::Heading(_) | Kind::TableHead)
        || !(cited || sentences::is_statement(atoms))
    {
        return None;
    }
    let (mut evidence, mut bad_citations) = (Vec::new(), Vec::new());
    for atom in atoms {
        match atom {
            Atom::Cite(id) if !evidence.contains(id) => evidence.push(*id),
            Atom::BadCite(text) => bad_citations.push(text.to_string()),
            _ => {}
        }
    }
    let words = plain(atoms);
    let mut missing = Vec::new();
    if !evidence.is_empty() {
        missing = missing_numbers(
            &words,
            &evidence.iter().filter_map(|&id| grounds(id, store)).collect::<String>(),
        );
    }
    let text = if kind == Kind::TableRow {
        let cells = columns.iter().zip(atoms.split(|atom| *atom == Atom::Cell).map(plain));
        let cells = cells
            .filter(|(_, cell)| !cell.is_empty())
            .map(|(column, cell)| format!("{column}: {cell}"));
        cells.collect::<Vec<_>>().join("; ")
    } else {
        words
    };
    Some(Claim { bad_citations, missing_numbers: missing, ..Claim::new(text, section, evidence) })
}

/// Where a claim's figures may come from: the passage, and its source's title and year.
fn grounds(id: EvidenceId, store: &Store) -> Option<String> {
    let (_, source) = store.cited(id)?;
    let year = source.work.year.map(|year| year.to_string()).unwrap_or_default();
    Some(format!("{}; {year}; {}; ", source.title, store.context(id)?))
}

/// Tells which blocks belong to a reference list of the writer's own.
#[derive(Default)]
struct ReferenceLists {
    /// The heading, or the paragraph used as one, that began the list being skipped.
    label: Option<Kind>,
    found: bool,
}

impl ReferenceLists {
    fn includes(&mut self, kind: Kind, line: &[Atom]) -> bool {
        let continues = match (self.label, kind) {
            (Some(Kind::Heading(above)), Kind::Heading(level)) => level > above.max(2),
            (Some(Kind::Heading(_)), _) | (Some(_), Kind::Item { .. }) => true,
            _ => false,
        };
        if !continues {
            let text = plain(line).to_lowercase();
            let name = text.trim_matches(|ch: char| {
                !ch.is_alphabetic() || "一二三四五六七八九十".contains(ch)
            });
            let is_label = matches!(kind, Kind::Heading(_) | Kind::Paragraph)
                && RESERVED_HEADINGS.split('|').any(|heading| heading == name);
            self.label = is_label.then_some(kind);
        }
        // An entry such as "[1] Smith, 2020" needs no heading to be taken for a reference.
        let is_entry = kind != Kind::TableRow
            && matches!(line.first(), Some(Atom::BadCite(_)))
            && !line.iter().any(|atom| atom.evidence().is_some());
        let included = self.label.is_some() || is_entry;
        self.found |= included;
        included
    }
}
