//! One HTML file that needs nothing else. It has no script and its policy allows none, nor any
//! request: a citation is a link to its reference, which as the target floats over the text and
//! shows its surroundings. On paper it is a plain reference list.

use std::fmt::Write;
use std::ops::Range;
use std::sync::LazyLock;

use fathom_documents::Place;
use fathom_evidence::{Language, Quality, SourceKind};
use regex::Regex;

use super::privacy::Privacy;
use crate::error::Result;
use crate::reader::{CitationView, Node, Reader, ReportView, readable};
use crate::text;

const STYLE: &str = include_str!("report.css");
const POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'";
/// The bytes of a page that are shown on each side of a passage.
const CONTEXT_BYTES: usize = 400;
/// Shown as a mark, since a page's menus would push the passage out of sight line by line.
static BREAKS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\s*\n\s*\n\s*").expect("a valid pattern"));

pub(super) fn write(
    reader: &Reader,
    title: &str,
    reports: &[ReportView],
    privacy: &Privacy,
) -> Result<String> {
    let language = say!(reader.state.brief.language, "en", "zh");
    let mut html = format!(
        "<!doctype html>\n<html lang=\"{language}\">\n<meta charset=\"utf-8\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"{POLICY}\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <meta name=\"referrer\" content=\"no-referrer\">\n\
         <title>{}</title>\n<style>\n{STYLE}</style>\n",
        escape(&privacy.hide(title))
    );
    for (report, place) in reports.iter().zip(1..) {
        Article { report, privacy, prefix: format!("r{place}"), html: &mut html }.write(reader)?;
    }
    Ok(html + "</html>\n")
}

struct Article<'a> {
    report: &'a ReportView,
    privacy: &'a Privacy,
    /// Keeps the ids of several reports apart.
    prefix: String,
    html: &'a mut String,
}

macro_rules! put {
    ($article:expr, $($format:tt)*) => {{
        let piece = format!($($format)*);
        $article.html.push_str(&piece);
    }};
}

impl Article<'_> {
    fn write(&mut self, reader: &Reader) -> Result<()> {
        let (report, language) = (self.report, self.report.language);
        let notice = reader.state.brief.notice.as_ref();
        put!(self, "<article>\n<h1>{}</h1>\n", self.text(&report.title));
        self.byline(reader);
        if report.outline.len() > 2 {
            put!(self, "<nav><ul>");
            for heading in &report.outline {
                let (level, id, text) = (heading.level, &heading.id, self.text(&heading.text));
                put!(
                    self,
                    "<li class=\"h{level}\"><a href=\"#{}-{id}\">{text}</a></li>",
                    self.prefix
                );
            }
            put!(self, "</ul></nav>\n");
        }
        for node in &report.body {
            self.node(node);
            put!(self, "\n");
        }
        put!(
            self,
            "<h2>{}</h2>\n<ul class=\"notes\">\n",
            say!(language, "About this report", "关于本报告")
        );
        for note in report.notes.iter().filter(|&note| Some(note) != notice) {
            put!(self, "<li>{}</li>\n", self.text(note));
        }
        let (proved, faults) = (report.audit.citations, report.audit.findings.len());
        match faults {
            _ if report.audit.is_impossible() => {
                put!(
                    self,
                    "<li class=\"warning\">{}</li>\n",
                    say!(language, "Nothing in it was checked.", "其内容未经任何核查。")
                );
            }
            0 => put!(
                self,
                "<li>{}</li>\n",
                say!(
                    language,
                    "At export, the audit matched every citation of the run ({proved}) to its stored source.",
                    "导出时，审计已将本次调研的全部 {proved} 条引用与保存的来源逐一核对。"
                )
            ),
            _ => put!(
                self,
                "<li class=\"warning\">{}</li>\n",
                say!(
                    language,
                    "At export, the run failed its audit. Faults found: {faults}.",
                    "导出时，本次调研未通过审计，发现 {faults} 处问题。"
                )
            ),
        }
        put!(self, "</ul>\n");
        if !report.citations.is_empty() {
            put!(self, "<h2>{}</h2>\n", say!(language, "References", "参考文献"));
        }
        report.citations.iter().try_for_each(|citation| self.reference(reader, citation))?;
        put!(self, "</article>\n");
        Ok(())
    }

    /// What a reader should know before the first sentence.
    fn byline(&mut self, reader: &Reader) {
        let (language, tally) = (self.report.language, self.report.tally);
        let (sources, cited, entailed) = (tally.sources, tally.cited, tally.entailed);
        let (audit, mut facts) =
            (&self.report.audit, vec![text::day(reader.state.updated_at as i64)]);
        facts.extend(
            (!audit.is_impossible())
                .then(|| say!(language, "Independent sources: {sources}", "{sources} 个独立来源")),
        );
        facts.extend((tally.checked > 0).then(|| {
            say!(
                language,
                "Cited claims judged supported: {entailed} of {cited}",
                "{cited} 条有引用的论断中，{entailed} 条经核查有据"
            )
        }));
        put!(self, "<p class=\"facts\">{}</p>\n", facts.join(" · "));
        let failed = (!audit.passed() && !audit.is_impossible())
            .then(|| say!(language, "This run failed its audit.", "本次调研未通过审计。"));
        for notice in reader.state.brief.notice.iter().chain(&failed).chain(&self.report.warnings) {
            put!(self, "<p class=\"notice\">{}</p>\n", self.text(notice));
        }
    }

    fn node(&mut self, node: &Node) {
        let (open, children, close) = match node {
            Node::Text { text } => return put!(self, "{}", self.text(text)),
            Node::Mark { text } => {
                return put!(self, "<span class=\"verdict\">{}</span>", self.text(text));
            }
            Node::Link { text, href } => {
                let (text, href) = (self.text(text), escape(href));
                return put!(self, "<a href=\"{href}\" rel=\"noreferrer\">{text}</a>");
            }
            Node::Citation { number } => return self.citation(*number),
            Node::Claim { index, children } => {
                let claim = &self.report.claims[*index];
                let open = match claim.unverified {
                    true => format!(
                        "span class=\"unverified\" title=\"{}\"",
                        self.text(&claim.claim.reason)
                    ),
                    false => "span".into(),
                };
                (open, children, "span".into())
            }
            Node::Element { tag, id, start, children } => {
                let name = format!("{tag:?}").to_lowercase();
                let mut open = name.clone();
                open.extend(id.iter().map(|id| format!(" id=\"{}-{id}\"", self.prefix)));
                open.extend(start.map(|start| format!(" start=\"{start}\"")));
                (open, children, name)
            }
        };
        put!(self, "<{open}>");
        children.iter().for_each(|child| self.node(child));
        put!(self, "</{close}>");
    }

    fn citation(&mut self, number: usize) {
        let cited = self.report.citations.iter().find(|citation| citation.number == number);
        let quote = cited.map(|citation| self.quote(citation)).unwrap_or_default();
        let target = format!("{}-{number}", self.prefix);
        put!(self, "<a class=\"cite\" href=\"#{target}\" title=\"{quote}\">[{number}]</a>");
    }

    fn reference(&mut self, reader: &Reader, citation: &CitationView) -> Result<()> {
        let (number, language) = (citation.number, self.report.language);
        let (evidence, stored) = reader.cited(citation.evidence)?;
        let (page, mut around) = (&stored.text, [String::new(), String::new()]);
        if !stored.kind.is_private() {
            let Range { start: from, end: to } =
                crate::reader::around(page, evidence.start..evidence.end, CONTEXT_BYTES);
            let cut = |is_cut: bool| if is_cut { "…" } else { "" };
            around = [
                format!("{}{}", cut(from > 0), readable(&stored, &page[from..evidence.start])),
                format!("{}{}", readable(&stored, &page[evidence.end..to]), cut(to < page.len())),
            ];
        }
        let [before, after] = around.map(|text| escape(&BREAKS.replace_all(&text, " ¶ ")));
        let (id, quote) = (format!("{}-{number}", self.prefix), self.quote(citation));
        // Nothing has the id "closed", so that link leaves the page where it is.
        put!(
            self,
            "<div class=\"reference\" id=\"{id}\"><a class=\"number\" href=\"#{id}\">[{number}]</a>\
             <blockquote><span class=\"context\">{before}</span>\
             <mark>{quote}</mark><span class=\"context\">{after}</span></blockquote>\n\
             <p class=\"facts\">{}</p><a class=\"close\" href=\"#closed\">{}</a></div>\n",
            self.facts(citation, &stored.place(evidence.start), language),
            say!(language, "Close", "关闭")
        );
        Ok(())
    }

    fn facts(&self, citation: &CitationView, place: &Place, language: Language) -> String {
        let source = &self.report.sources[citation.source];
        let (title, anchor) = (self.text(&source.title), self.text(&citation.anchor));
        let mut facts = match (&source.link, place) {
            (Some(link), _) => {
                format!("<a href=\"{}\" rel=\"noreferrer\">{title}</a> {anchor}", escape(link))
            }
            (None, Place::Line(line)) => format!("{title}:{line}"),
            (None, _) => format!("{title} {anchor}"),
        };
        let grade = match source.quality {
            _ if source.kind == SourceKind::File => say!(language, "local file", "本地文件"),
            _ if source.kind.is_private() => say!(language, "past conversation", "以往对话"),
            Quality::High => say!(language, "grade: high", "等级：高"),
            Quality::Medium => say!(language, "grade: medium", "等级：中"),
            Quality::Low => say!(language, "grade: low", "等级：低"),
            Quality::Snippet => say!(language, "snippet only", "仅有搜索摘要"),
        };
        let work = &source.work;
        let more = [
            work.authors.first().map(|first| {
                format!("{first}{}", if work.authors.len() > 1 { " et al." } else { "" })
            }),
            work.venue
                .clone()
                .or_else(|| source.publisher.clone())
                .or_else(|| Some(source.link.as_ref()?.split('/').nth(2)?.into())),
            (source.published.clone().or(work.year.map(|year| year.to_string())))
                .map(|date| say!(language, "published {date}", "发布于 {date}")),
            Some(grade),
            source
                .first_hand
                .then(|| say!(language, "own documentation, first-hand", "官方文档，一手来源")),
            source.same_publisher_as.map(|first| {
                say!(language, "same publisher as [{first}]", "同一发布方，见 [{first}]")
            }),
            source
                .same_work_as
                .map(|first| say!(language, "same work as [{first}]", "同一来源，见 [{first}]")),
            source.retrieved.get(..10).map(|day| say!(language, "retrieved {day}", "访问于 {day}")),
        ];
        for fact in more.into_iter().flatten() {
            let _ = write!(facts, " · {}", escape(&fact));
        }
        let warnings = [
            work.retracted.then(|| say!(language, "RETRACTED", "已撤稿")),
            work.concern.then(|| say!(language, "expression of concern", "期刊已发关注声明")),
        ];
        for warning in warnings.into_iter().flatten() {
            let _ = write!(facts, " · <span class=\"warning\">{warning}</span>");
        }
        facts
    }

    /// A path in a web page's words is not the user's, and stays as it is.
    fn quote(&self, citation: &CitationView) -> String {
        let is_private = self.report.sources[citation.source].kind.is_private();
        if is_private { self.text(&citation.quote) } else { escape(&citation.quote) }
    }

    fn text(&self, text: &str) -> String {
        escape(&self.privacy.hide(text))
    }
}

/// Text for an element, or for an attribute in double quotes.
fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
