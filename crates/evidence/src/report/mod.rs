//! A finished report: its Markdown, and beside it in `claims/` the record of what was claimed, cited and checked.

mod body;
pub(crate) mod references;
pub(crate) mod words;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use fathom_base::{Language, Notice};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use self::body::Body;
use self::references::References;
use crate::disk::{self, Error, FORMAT};
use crate::draft::{Draft, inert_line};
use crate::evidence::EvidenceId;
use crate::store::Store;
use crate::text::{clip, one_line};

pub(crate) const CLAIMS_DIR: &str = "claims";

/// How a claim stands to the passages it cites.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Verdict {
    /// They say so.
    Entailed,
    /// They say otherwise.
    Contradicted,
    /// They do not say.
    Baseless,
}

/// A verifier's answer on one claim.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Judgement {
    /// The verdict.
    pub verdict: Verdict,
    /// Why, in the verifier's words.
    pub reason: String,
    /// Evidence that disagrees with the claim. The report cites it beside the claim.
    pub conflicting: Vec<EvidenceId>,
}

/// Judgements by [`Claim::key`](crate::Claim::key). A claim that has none is unverified, never refuted.
pub type Judgements = BTreeMap<String, Judgement>;

/// What a report is rendered with, besides its draft.
#[derive(Debug, Clone, Copy)]
pub struct RenderOptions<'a> {
    /// The language of the engine's own words.
    pub language: Language,
    /// The title of a draft that has none.
    pub fallback_title: &'a str,
    /// The body is cut at the last sentence within this many characters. References and notes are never cut.
    pub max_chars: Option<usize>,
    /// `None` if verification was not asked for.
    pub judgements: Option<&'a Judgements>,
    /// Plain sentences for the closing section, such as why the run stopped.
    pub notes: &'a [String],
    /// Plain sentences that the reader must see first, such as that a file was not read.
    pub warnings: &'a [String],
}

/// What became of a claim.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum ClaimStatus {
    /// Its evidence supports it.
    Entailed,
    /// Its evidence says otherwise.
    Contradicted,
    /// Its evidence does not say so.
    Baseless,
    /// It has a figure that its evidence lacks.
    NumberMissing,
    /// All it cites is evidence that does not exist.
    BadCitation,
    /// The verifier gave no answer.
    Unchecked,
    /// Verification was not asked for.
    Skipped,
    /// It cites nothing.
    ModelKnowledge,
}

impl ClaimStatus {
    /// Whether the report marks it ⚠️ UNVERIFIED.
    pub fn is_unverified(self) -> bool {
        !matches!(self, ClaimStatus::Entailed | ClaimStatus::Skipped | ClaimStatus::ModelKnowledge)
    }
}

/// A claim as it stands in a report.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ReportClaim {
    /// The key of the draft's claim.
    pub key: String,
    /// Its words, as plain text.
    pub text: String,
    /// What became of it.
    pub status: ClaimStatus,
    /// The verifier's reason, as plain text.
    pub reason: String,
    /// The numbers it cites.
    pub citations: Vec<usize>,
    /// The numbers of evidence that disagrees with it.
    pub conflicting: Vec<usize>,
    /// Its figures that its evidence lacks.
    pub missing_numbers: Vec<String>,
    /// Where it starts in [`Report::markdown`], in bytes.
    pub start: usize,
    /// Where it ends, marks included, in bytes.
    pub end: usize,
}

/// What a number such as `[3]` stands for.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Citation {
    /// The number, counted from 1 in order of first use.
    pub number: usize,
    /// The evidence.
    pub evidence: EvidenceId,
    /// The first number that cites the same work, or a reprint of it.
    pub work: usize,
    /// An earlier number that cites another work of the same publisher.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub same_publisher_as: Option<usize>,
}

/// How many claims a report makes, and how they fared.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Tally {
    /// Claims with a citation: `checked` plus `unchecked`.
    pub cited: usize,
    /// The sum of the next five.
    pub checked: usize,
    /// Supported by their evidence.
    pub entailed: usize,
    /// Contradicted by it.
    pub contradicted: usize,
    /// Not supported by it.
    pub baseless: usize,
    /// With a figure that it lacks.
    pub number_failures: usize,
    /// Citing only evidence that does not exist.
    pub bad_citations: usize,
    /// Not judged, because the verifier failed or was not asked.
    pub unchecked: usize,
    /// Marked ⚠️ UNVERIFIED.
    pub unverified: usize,
    /// Statements that cite nothing.
    pub model_knowledge: usize,
    /// Independent sources cited: a publisher counts once, and the user's own files and conversations not at all.
    pub sources: usize,
}

/// A rendered report.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    /// The format of this record.
    pub version: u32,
    /// Its title, as plain text.
    pub title: String,
    /// The language of the engine's words in it.
    pub language: Language,
    /// What stands between the title and the writer's text, one block each.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    /// The whole file.
    pub markdown: String,
    /// Where the writer's text ends in `markdown`, in bytes.
    pub body_end: usize,
    /// Its claims, in order.
    pub claims: Vec<ReportClaim>,
    /// Its citations, by number.
    pub citations: Vec<Citation>,
    /// How the claims fared.
    pub tally: Tally,
    /// Whether the claims were put to a verifier.
    pub verified: bool,
    /// Whether the length cap cut the body.
    pub truncated: bool,
    /// The program that wrote it, if that was not Fathom. Nothing in such a report can be proved.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub imported_from: Option<String>,
}

impl Report {
    /// Renders a draft that was parsed against `store`. The result passes the audit, whatever the draft held.
    pub fn render(draft: &Draft, store: &Store, options: &RenderOptions) -> Report {
        let words = words::of(options.language);
        let title = one_line(draft.title.as_deref().unwrap_or(options.fallback_title));
        let Body { mut markdown, claims, cited, truncated } =
            Body::write(&title, draft, store, options);
        let body_end = markdown.len();
        let References { citations, independent, section } =
            References::write(&cited, store, options.language);
        let tally = Tally::of(&claims, independent);
        let verified = options.judgements.is_some();

        markdown += &format!("\n## {}\n\n", words.about);
        let mut notes = words::account(options.language, &tally, verified);
        notes.extend(truncated.then(|| words.truncated.to_owned()));
        notes.extend(
            options.notes.iter().map(|note| inert_line(note)).filter(|note| !note.is_empty()),
        );
        notes.iter().for_each(|note| markdown += &format!("- {note}\n"));
        markdown += &section;
        let language = options.language;
        Report {
            version: FORMAT,
            title,
            language,
            warnings: options.warnings.iter().map(|warning| one_line(warning)).collect(),
            markdown,
            body_end,
            claims,
            citations,
            tally,
            verified,
            truncated,
            imported_from: None,
        }
    }

    /// The report that another program wrote as `body`, closed by a plain sentence of warning.
    pub fn imported(
        from: &str,
        title: &str,
        body: &str,
        language: Language,
        warning: &str,
    ) -> Report {
        let (about, warning) = (words::of(language).about, inert_line(warning));
        Report {
            version: FORMAT,
            title: one_line(title),
            language,
            warnings: Vec::new(),
            markdown: format!("{body}\n\n## {about}\n\n- {warning}\n"),
            body_end: body.len(),
            claims: Vec::new(),
            citations: Vec::new(),
            tally: Tally::default(),
            verified: false,
            truncated: false,
            imported_from: Some(from.to_owned()),
        }
    }

    /// Writes the report as `file_name` in the run's folder, whole or not at all, and returns its path.
    pub fn write(&self, run_dir: &Path, file_name: &str) -> Result<PathBuf, Error> {
        let record = record_path(run_dir, file_name)?;
        let path = run_dir.join(file_name);
        let earlier = disk::read_text(&record)?;
        // The record goes first, so that no report is ever without one.
        disk::write_atomic(&record, &serde_json::to_vec(self).expect("plain data"))?;
        disk::write_atomic(&path, self.markdown.as_bytes()).inspect_err(|_| {
            // The first failure is the one to report; if undoing fails too, the audit shows the mismatch.
            match earlier {
                Some(earlier) => drop(disk::write_atomic(&record, earlier.as_bytes())),
                None => drop(std::fs::remove_file(&record)),
            }
        })?;
        Ok(path)
    }

    /// Reads the record of the report `file_name`.
    pub fn load(run_dir: &Path, file_name: &str) -> Result<Report, Error> {
        let path = record_path(run_dir, file_name)?;
        let json = disk::read_text(&path)?
            .ok_or_else(|| Error::damaged(&path, Notice::ClaimsMissing {}))?;
        disk::parse_versioned(&path, &json)
    }

    /// The report in at most `max_chars` characters: as much of its body as fits, and how its claims fared.
    pub fn summary(&self, max_chars: usize) -> String {
        if self.markdown.chars().count() <= max_chars {
            return self.markdown.trim_end().to_owned();
        }
        let account = words::account(self.language, &self.tally, self.verified).swap_remove(0);
        let Some(room) =
            max_chars.checked_sub(account.chars().count() + "\n\n…\n\n".chars().count())
        else {
            return clip(&self.title, max_chars.saturating_sub(1));
        };
        let body = self.markdown.get(..self.body_end).unwrap_or(&self.markdown).trim_end();
        let Some((limit, _)) = body.char_indices().nth(room) else {
            return format!("{body}\n\n{account}");
        };
        // Cutting only at the end of a line or a claim never parts a claim from its warning.
        let claim_end = self.claims.iter().map(|claim| claim.end).rfind(|&end| end <= limit);
        let end = claim_end.max(body[..limit].rfind('\n')).unwrap_or(limit);
        format!("{}\n\n…\n\n{account}", body.get(..end).unwrap_or("").trim_end())
    }
}

impl Tally {
    fn of(claims: &[ReportClaim], sources: usize) -> Tally {
        let count = |status| claims.iter().filter(|claim| claim.status == status).count();
        let cited = claims.len() - count(ClaimStatus::ModelKnowledge);
        let unchecked = count(ClaimStatus::Unchecked) + count(ClaimStatus::Skipped);
        Tally {
            cited,
            checked: cited - unchecked,
            entailed: count(ClaimStatus::Entailed),
            contradicted: count(ClaimStatus::Contradicted),
            baseless: count(ClaimStatus::Baseless),
            number_failures: count(ClaimStatus::NumberMissing),
            bad_citations: count(ClaimStatus::BadCitation),
            unchecked,
            unverified: claims.iter().filter(|claim| claim.status.is_unverified()).count(),
            model_knowledge: count(ClaimStatus::ModelKnowledge),
            sources,
        }
    }
}

fn record_path(run_dir: &Path, file_name: &str) -> Result<PathBuf, Error> {
    if file_name.contains(['/', '\\'])
        || Path::new(file_name).file_name() != Some(file_name.as_ref())
    {
        return Err(Error::damaged(Path::new(file_name), Notice::NotAPlainName {}));
    }
    Ok(run_dir.join(CLAIMS_DIR).join(format!("{file_name}.json")))
}
