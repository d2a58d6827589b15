//! BibTeX, in UTF-8: one entry for each work that is cited.

use std::collections::HashSet;
use std::fmt::Write;

use fathom_evidence::SourceKind;

use crate::reader::{ReportView, SourceView};
use crate::text;

pub(super) fn write(reports: &[ReportView]) -> String {
    let sources = reports.iter().flat_map(|report| &report.sources);
    let (mut seen, mut keys, mut entries) = (HashSet::new(), HashSet::new(), Vec::new());
    for source in sources.filter(|source| source.same_work_as.is_none()) {
        if seen.insert(&source.url) {
            let stem = key(source);
            let copies = (2..).map(|copy| format!("{stem}-{copy}"));
            let key = [stem.clone()].into_iter().chain(copies).find(|key| keys.insert(key.clone()));
            entries.push(entry(&key.unwrap_or(stem), source));
        }
    }
    // BibTeX passes over what stands outside an entry, unless it has an `@`.
    let warnings = reports.last().into_iter().flat_map(|report| &report.warnings);
    let warnings: String =
        warnings.map(|warning| format!("% {}\n", warning.replace('@', "＠"))).collect();
    warnings + &entries.join("\n")
}

/// The first author's last word, or else the site, and the year.
fn key(source: &SourceView) -> String {
    let author = source.work.authors.first().and_then(|name| name.split(',').next());
    let author =
        author.and_then(|name| name.rsplit(' ').find(|word| word.contains(char::is_lowercase)));
    let site = source.link.as_ref().and_then(|link| link.split('/').nth(2));
    let site = site.and_then(|host| host.trim_start_matches("www.").split('.').next());
    let plain = |word: &str| word.to_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "");
    let word = [author, site].into_iter().flatten().map(plain).find(|word| !word.is_empty());
    let year = source.work.year.map(|year| year.to_string()).unwrap_or_default();
    format!("{}{year}", word.unwrap_or("source".into()))
}

fn entry(key: &str, source: &SourceView) -> String {
    let work = &source.work;
    let is_article = work.venue.is_some() && work.year.is_some() && !work.authors.is_empty();
    let is_article = is_article && (work.doi.is_some() || work.arxiv.is_none());
    let authors: Vec<_> = work.authors.iter().map(|name| author(name)).collect();
    let notes = [
        (work.retracted, "Retracted"),
        (work.concern, "Expression of concern"),
        (source.kind == SourceKind::File, "Local file"),
        (source.kind == SourceKind::Conversation, "Past conversation"),
        (source.kind == SourceKind::Snippet, "Only a search snippet was seen"),
    ];
    let notes: Vec<_> = notes.into_iter().filter(|note| note.0).map(|note| note.1).collect();
    let fields = [
        ("author", Some(authors.join(" and "))),
        // The second pair of braces keeps its capitals.
        ("title", Some(format!("{{{}}}", escape(&source.title)))),
        (
            if is_article { "journal" } else { "howpublished" },
            work.venue.as_ref().or(source.publisher.as_ref()).map(|name| escape(name)),
        ),
        ("year", work.year.map(|year| year.to_string())),
        ("date", source.published.as_deref().filter(|date| date.len() > 4).map(verbatim)),
        ("doi", work.doi.as_deref().map(verbatim)),
        ("eprint", work.arxiv.as_deref().map(verbatim)),
        ("archiveprefix", work.arxiv.as_ref().map(|_| "arXiv".into())),
        ("pmid", work.pmid.as_deref().map(verbatim)),
        ("url", source.link.as_deref().map(verbatim)),
        ("urldate", source.link.as_ref().and(source.retrieved.get(..10)).map(verbatim)),
        ("note", Some(notes.join(". "))),
    ];
    let mut entry = format!("@{}{{{key},\n", if is_article { "article" } else { "misc" });
    for (name, value) in fields {
        if let Some(value) = value.filter(|value| !value.is_empty()) {
            let _ = writeln!(entry, "  {name} = {{{value}}},");
        }
    }
    entry + "}\n"
}

/// A name that BibTeX will take for one author, with the right surname.
fn author(name: &str) -> String {
    let name = escape(name);
    match name.rsplit_once(' ') {
        _ if name.to_lowercase().contains(" and ") || name.matches(',').count() > 1 => {
            format!("{{{name}}}")
        }
        // PubMed writes "Smith JA".
        Some((surname, initials))
            if !name.contains(',')
                && initials.len() <= 3
                && initials.chars().all(|c| c.is_ascii_uppercase()) =>
        {
            initials
                .chars()
                .fold(format!("{surname},"), |name, initial| format!("{name} {initial}."))
        }
        _ => name,
    }
}

/// Text that TeX prints as it is. BibTeX counts even escaped braces, so none is left.
fn escape(text: &str) -> String {
    let escaped = |c| match c {
        '\\' => r"\textbackslash{}".into(),
        '{' => r"\textbraceleft{}".into(),
        '}' => r"\textbraceright{}".into(),
        '~' => r"\textasciitilde{}".into(),
        '^' => r"\textasciicircum{}".into(),
        '&' | '%' | '$' | '#' | '_' => format!("\\{c}"),
        _ => String::from(c),
    };
    text::one_line(text).chars().map(escaped).collect()
}

/// An address or identifier, which styles print unescaped.
fn verbatim(text: &str) -> String {
    let encoded = |c| match c {
        '{' | '}' | '\\' | '^' | ' ' => format!("%{:02X}", c as u32),
        _ => String::from(c),
    };
    text::one_line(text).chars().map(encoded).collect()
}
