//! Writes a draft's text with citation numbers and marks, up to the length cap.

use super::words::Words;
use super::{ClaimStatus, Judgement, RenderOptions, ReportClaim, Verdict};
use crate::draft::inline::{self, ADDRESS};
use crate::draft::layout::{self, Layout};
use crate::draft::{Claim, Draft, Kind, Sentence, inert_line};
use crate::evidence::EvidenceId;
use crate::store::Store;
use crate::text::{clip, one_line};

const MAX_REASON_CHARS: usize = 500;

pub(super) struct Body {
    pub markdown: String,
    pub claims: Vec<ReportClaim>,
    /// The evidence behind `[1]`, `[2]` and so on.
    pub cited: Vec<EvidenceId>,
    pub truncated: bool,
}

impl Body {
    pub fn write(title: &str, draft: &Draft, store: &Store, options: &RenderOptions) -> Body {
        let mut markdown = format!("# {}\n", inert_line(title));
        for warning in options.warnings {
            markdown += &format!("\n> ⚠️ {}\n", inert_line(warning));
        }
        let mut body = Body { markdown, claims: Vec::new(), cited: Vec::new(), truncated: false };
        let mut layout = Layout::default();
        // The warnings are not the writer's, and take none of its room.
        let (mut chars, mut counted) = (title.chars().count() + "# \n".len(), body.markdown.len());
        for block in &draft.blocks {
            let block_start = body.markdown.len();
            layout.open(&mut body.markdown, block.kind);
            for (index, sentence) in block.sentences.iter().enumerate() {
                let before = (body.markdown.len(), body.claims.len(), body.cited.len());
                body.sentence(block.kind, sentence, &layout, store, options);
                chars += body.markdown[counted..].chars().count();
                counted = body.markdown.trim_end_matches(' ').len();
                if options.max_chars.is_some_and(|max| chars > max) {
                    body.markdown.truncate(if index == 0 { block_start } else { before.0 });
                    body.markdown.extend((index > 0).then_some('\n'));
                    body.claims.truncate(before.1);
                    body.cited.truncate(before.2);
                    body.markdown += "\n…\n";
                    body.truncated = true;
                    return body;
                }
            }
            if block.kind != Kind::Code {
                layout.close(&mut body.markdown, &block.sentences[0].atoms);
            }
        }
        body
    }

    fn sentence(
        &mut self,
        kind: Kind,
        sentence: &Sentence,
        layout: &Layout,
        store: &Store,
        options: &RenderOptions,
    ) {
        let start = self.markdown.len();
        if kind == Kind::Code {
            self.markdown += &layout::code(&sentence.atoms);
            layout.close(&mut self.markdown, &[]);
        } else {
            // Chinese puts no space between sentences, and a mark that touched the next would seem to be its.
            if self.markdown.ends_with(')')
                && self.claims.last().is_some_and(|last| last.end == start)
            {
                self.markdown.push(' ');
            }
            // Removing markup can leave spaces at either end, and four at the start of a line would make it code.
            let fresh = self.markdown.ends_with([' ', '\n']);
            let shows =
                |atom: &inline::Atom| !atom.is_space() && !matches!(atom, inline::Atom::BadCite(_));
            let first = sentence.atoms.iter().position(|atom| !fresh || shows(atom)).unwrap_or(0);
            let last = sentence.atoms.iter().rposition(shows).map_or(first, |last| last + 1);
            let cited = &mut self.cited;
            inline::write(&mut self.markdown, &sentence.atoms[first..last], &mut |id| {
                number(cited, id)
            });
        }
        let Some(claim) = &sentence.claim else { return };
        let judgement = options
            .judgements
            .and_then(|all| all.get(&claim.key))
            .filter(|_| !claim.evidence.is_empty());
        let status = status(claim, judgement, options.judgements.is_some());
        let citations = claim.evidence.iter().map(|&id| number(&mut self.cited, id)).collect();
        let against = judgement
            .iter()
            .flat_map(|judgement| &judgement.conflicting)
            .filter(|&&id| store.get(id).is_some());
        let mut conflicting: Vec<usize> = against.map(|&id| number(&mut self.cited, id)).collect();
        conflicting.sort_unstable();
        conflicting.dedup();
        let retracted = claim
            .evidence
            .iter()
            .filter_map(|&id| store.cited(id))
            .any(|(_, source)| source.work.retracted);
        let marks =
            marks(claim, status, &conflicting, retracted, super::words::of(options.language));
        if kind != Kind::Code {
            self.markdown += &marks;
        } else {
            self.markdown += &format!("{}\n", marks.trim_start());
        }
        let reason = judgement.map_or("", |judgement| &judgement.reason);
        self.claims.push(ReportClaim {
            key: claim.key.clone(),
            text: claim.text.clone(),
            status,
            reason: clip(&ADDRESS.replace_all(&one_line(reason), "[…]"), MAX_REASON_CHARS),
            citations,
            conflicting,
            missing_numbers: claim.missing_numbers.clone(),
            start: start + usize::from(self.markdown[start..].starts_with(' ')),
            end: self.markdown.len(),
        });
    }
}

fn number(cited: &mut Vec<EvidenceId>, id: EvidenceId) -> usize {
    let index = cited.iter().position(|&other| other == id).unwrap_or_else(|| {
        cited.push(id);
        cited.len() - 1
    });
    index + 1
}

fn status(claim: &Claim, judgement: Option<&Judgement>, verified: bool) -> ClaimStatus {
    match judgement.map(|judgement| judgement.verdict) {
        _ if claim.evidence.is_empty() && claim.bad_citations.is_empty() => {
            ClaimStatus::ModelKnowledge
        }
        _ if claim.evidence.is_empty() => ClaimStatus::BadCitation,
        Some(Verdict::Contradicted) => ClaimStatus::Contradicted,
        // The check in code outranks a verifier that overlooked the figure.
        _ if !claim.missing_numbers.is_empty() => ClaimStatus::NumberMissing,
        Some(Verdict::Baseless) => ClaimStatus::Baseless,
        Some(Verdict::Entailed) => ClaimStatus::Entailed,
        None if verified => ClaimStatus::Unchecked,
        None => ClaimStatus::Skipped,
    }
}

fn marks(
    claim: &Claim,
    status: ClaimStatus,
    conflicting: &[usize],
    retracted: bool,
    words: &Words,
) -> String {
    let unverified = |why: &str| format!(" ⚠️ UNVERIFIED ({why})");
    let mut marks = match status {
        ClaimStatus::Entailed | ClaimStatus::Skipped => String::new(),
        ClaimStatus::ModelKnowledge => " (model_knowledge)".to_owned(),
        ClaimStatus::Contradicted => unverified(words.contradicted),
        ClaimStatus::Baseless => unverified(words.baseless),
        ClaimStatus::BadCitation => unverified(words.bad_citation),
        ClaimStatus::Unchecked => unverified(words.unchecked),
        ClaimStatus::NumberMissing => {
            unverified(&format!("{}{}", words.number_missing, claim.missing_numbers.join(", ")))
        }
    };
    if !conflicting.is_empty() {
        let numbers: String = conflicting.iter().map(|number| format!("[{number}]")).collect();
        marks += &format!(" ({}{numbers})", words.disagree);
    }
    if retracted {
        marks += &format!(" ({})", words.cites_retracted);
    }
    marks
}
