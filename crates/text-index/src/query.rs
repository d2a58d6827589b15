//! From what the user typed to the probes that answer it. No input is a syntax error.

use crate::fold::{Folded, is_ideograph, is_word_char, runs};
use crate::irregular::other_forms;
use crate::probe::{Probe, Word};
use crate::stop_words::{is_stop_char, is_stop_word};
use fathom_base::Notice;

/// The longest query: room for a pasted paragraph or error message.
pub const MAX_QUERY_CHARS: usize = 1000;

/// A parsed query.
#[derive(Clone, Debug, Default)]
pub struct Query {
    pub(crate) features: Vec<Feature>,
    /// What a result needs in order to have all the terms: one feature of each list.
    pub(crate) terms: Vec<Vec<usize>>,
    /// An exclusion, and the feature that waives it: the same text as a command's flag.
    pub(crate) waivers: Vec<(usize, usize)>,
    pub(crate) kind: Kind,
    gist: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Kind {
    /// Every feature must occur in one document.
    Exact,
    /// Results that lack a term are shown only when none has them all.
    #[default]
    Keywords,
    /// Keywords with a run of Chinese that is long enough to be two words. Which of them the user
    /// insists on is unknown, so good partial matches are shown too.
    Compound,
    /// Nobody expects each word of a question to recur in its answer, so only the score counts.
    Sentence,
}

#[derive(Clone, Debug)]
pub(crate) struct Feature {
    pub probe: Probe,
    pub weight: f32,
    pub effect: Effect,
}

impl Feature {
    /// Whether a document that has it is a hit.
    pub fn finds(&self) -> bool {
        matches!(self.effect, Effect::Finds | Effect::Required)
    }

    /// Whether its occurrences are highlighted. Lone characters of a Chinese word would be noise.
    pub fn is_shown(&self) -> bool {
        match self.effect {
            Effect::Finds | Effect::Required => true,
            Effect::Boosts => matches!(self.probe, Probe::Phrase(_)),
            Effect::Excludes => false,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Effect {
    /// A document that has it is a hit.
    Finds,
    /// Likewise, and a group without it is no result.
    Required,
    /// It adds to the score of documents that are hits anyway.
    Boosts,
    /// A group that has it is no result.
    Excludes,
}

// A word or a pair of Chinese characters weighs 1. The rest were set with `cargo xtask eval`.
/// A lone Chinese character, beside the pairs it is part of.
const CHAR_WEIGHT: f32 = 0.6;
/// A pair that holds a particle or part of a question word, in a sentence.
const STOP_PAIR_WEIGHT: f32 = 0.3;
/// Another form of an irregular verb, in a sentence.
const FORM_WEIGHT: f32 = 0.6;
/// Two words of a sentence that also stand together in the text.
const ADJACENT_WEIGHT: f32 = 0.5;
/// The same for keywords, which are often a name for something.
const ADJACENT_KEYWORDS_WEIGHT: f32 = 1.0;
/// A term with its punctuation, or a whole run of Chinese, exactly as typed.
const LITERAL_WEIGHT: f32 = 0.3;
/// With more probes than this, the ones that only refine the score are not worth their time.
const MAX_REFINED_FEATURES: usize = 64;

impl Query {
    /// Every space-separated term must occur in a document as a substring.
    pub fn exact(text: &str) -> Result<Self, Notice> {
        let mut query = Self { kind: Kind::Exact, ..Self::default() };
        for term in fold(text)?.as_str().split_whitespace() {
            query.require(Probe::Substring(term.to_owned()), Effect::Finds);
        }
        Ok(query)
    }

    /// Words, `"phrases"` and `-exclusions`, or a whole question.
    pub fn ranked(text: &str) -> Result<Self, Notice> {
        let folded = fold(text)?;
        let text = folded.as_str().replace(['“', '”'], "\"");
        let mut query = Self::default();
        let (mut plain, mut previous) = (Vec::new(), None);
        for (typed, token) in tokens(&text) {
            match token {
                Token::Plain => query.gist.extend([typed, " "]),
                Token::Phrase(phrase) => query.gist.extend([phrase, " "]),
                Token::Excluded(_) => {}
            }
            match token {
                Token::Plain => plain.push(typed),
                Token::Phrase(phrase) => {
                    query.require(Probe::Phrase(phrase.to_owned()), Effect::Required)
                }
                Token::Excluded(term) => {
                    query.exclude(term, previous.map(|previous| format!("{previous} {typed}")))
                }
            }
            previous = Some(typed);
        }
        query.add_plain(&plain);
        Ok(query)
    }

    /// A question that a program asks. Nothing in it is syntax, and of a long one the start is used.
    pub fn sentence(text: &str) -> Self {
        let folded = Folded::new(&text.chars().take(MAX_QUERY_CHARS).collect::<String>());
        let mut query = Self { kind: Kind::Sentence, ..Self::default() };
        query.add_plain(&folded.as_str().split_whitespace().collect::<Vec<_>>());
        query
    }

    /// Whether nothing was typed.
    pub fn is_empty(&self) -> bool {
        self.features.is_empty()
    }

    /// What a ranked query is about: its text, folded, without quotes and exclusions.
    pub fn gist(&self) -> &str {
        self.gist.trim_end()
    }

    /// Whether this is an [exact](Self::exact) query, for which lengths do not matter.
    pub fn is_exact(&self) -> bool {
        self.kind == Kind::Exact
    }

    /// What to count. [`rank`](crate::rank) takes the counts in this order.
    pub fn probes(&self) -> impl ExactSizeIterator<Item = &Probe> {
        self.features.iter().map(|feature| &feature.probe)
    }

    /// The count of each probe in `text`, or nothing if the text cannot affect the results.
    pub fn count(&self, text: &Folded) -> Option<Vec<u32>> {
        if self.kind == Kind::Exact {
            let is_hit = !self.is_empty() && self.probes().all(|probe| probe.is_in(text));
            return is_hit.then(|| vec![1; self.features.len()]);
        }
        let counts: Vec<_> = self.probes().map(|probe| probe.count(text).total()).collect();
        counts.iter().any(|&count| count > 0).then_some(counts)
    }

    /// The long English words, by their place among the probes: those in which a typo is forgiven.
    pub fn long_words(&self) -> impl Iterator<Item = (usize, &str)> {
        /// Shorter words have too many real neighbours.
        const LEAST_LETTERS: usize = 6;
        self.features.iter().enumerate().filter_map(|(index, feature)| match &feature.probe {
            Probe::Word(word) if feature.effect == Effect::Finds => {
                let word = word.as_str();
                let is_long = word.len() >= LEAST_LETTERS
                    && word.bytes().all(|byte| byte.is_ascii_lowercase());
                (is_long && other_forms(word).next().is_none()).then_some((index, word))
            }
            _ => None,
        })
    }

    /// Looks for `word` in place of the probe at `index`, and returns the new probe.
    pub fn respell(&mut self, index: usize, word: &str) -> &Probe {
        self.features[index].probe = Probe::Word(Word::new(word, false));
        &self.features[index].probe
    }

    /// `rm -rf` may be a pasted command, so a group that has it `as_typed` is kept, and favoured.
    fn exclude(&mut self, term: &str, as_typed: Option<String>) {
        let probe = if term.chars().all(is_word_char) {
            Probe::Word(Word::new(term, false))
        } else {
            Probe::Phrase(term.to_owned())
        };
        let exclusion = self.add(probe, 0.0, Effect::Excludes);
        if let Some(command) = as_typed {
            let waiver = self.add(Probe::Phrase(command), ADJACENT_KEYWORDS_WEIGHT, Effect::Boosts);
            self.waivers.push((exclusion, waiver));
        }
    }

    fn add_plain(&mut self, terms: &[&str]) {
        let text = terms.join(" ");
        if !text.contains(char::is_alphanumeric) {
            terms
                .iter()
                .for_each(|&term| self.require(Probe::Substring(term.to_owned()), Effect::Finds));
            return;
        }
        if self.kind != Kind::Sentence {
            self.kind = kind_of(&text);
        }
        let mut refinements = Vec::new();
        self.add_words(&text, &mut refinements);
        for run in runs(&text, is_ideograph) {
            self.add_ideographs(&text[run], &mut refinements);
        }
        for term in terms {
            let term =
                term.trim_end_matches([',', '.', '?', '!', ';', ':', '。']).trim_matches('"');
            let is_punctuated = term.contains(|c: char| !c.is_alphanumeric() && c != '\'');
            let is_chinese_word = term.chars().count() > 2 && term.contains(is_ideograph);
            if is_punctuated || is_chinese_word {
                refinements.push((Probe::Phrase(term.to_owned()), LITERAL_WEIGHT));
            }
        }
        if self.features.len() <= MAX_REFINED_FEATURES {
            for (probe, weight) in refinements {
                self.add(probe, weight, Effect::Boosts);
            }
        }
    }

    fn add_words(&mut self, text: &str, refinements: &mut Vec<(Probe, f32)>) {
        let mut words: Vec<_> = runs(text, is_word_char).collect();
        let has_subject = text.contains(is_ideograph)
            || words.iter().any(|word| !is_stop_word(&text[word.clone()]));
        let is_sentence = self.kind == Kind::Sentence;
        if is_sentence && has_subject {
            words.retain(|word| !is_stop_word(&text[word.clone()]));
        }
        for range in &words {
            let word = &text[range.clone()];
            // `c++` and `c#` are not `c`.
            let rest = text[range.end..].trim_start_matches(['+', '#']);
            let end = text.len() - rest.len();
            if end > range.end && word.len() == 1 && !rest.starts_with(char::is_alphabetic) {
                self.require(Probe::Phrase(text[range.start..end].to_owned()), Effect::Finds);
                continue;
            }
            // The last word may still be being typed.
            let prefix =
                range.end == text.len() || (word.len() >= 3 && !word.ends_with(char::is_numeric));
            let mut term = vec![self.add(Probe::Word(Word::new(word, prefix)), 1.0, Effect::Finds)];
            for form in other_forms(word).filter(|_| is_sentence) {
                term.push(self.add(
                    Probe::Word(Word::new(form, false)),
                    FORM_WEIGHT,
                    Effect::Finds,
                ));
            }
            self.terms.push(term);
        }
        let weight = if is_sentence { ADJACENT_WEIGHT } else { ADJACENT_KEYWORDS_WEIGHT };
        for pair in words.windows(2) {
            if matches!(&text[pair[0].end..pair[1].start], " " | " -" | " --") {
                refinements
                    .push((Probe::Phrase(text[pair[0].start..pair[1].end].to_owned()), weight));
            }
        }
    }

    /// A run of Chinese is present when each of its characters is, beside one of its neighbours.
    /// So `搜索插件` is in `搜索会话插件`, with no dictionary to cut either into words.
    fn add_ideographs(&mut self, run: &str, refinements: &mut Vec<(Probe, f32)>) {
        let chars: Vec<char> = run.chars().collect();
        if chars.len() == 1 {
            return self.require(Probe::Substring(run.to_owned()), Effect::Finds);
        }
        let is_sentence = self.kind == Kind::Sentence;
        let is_stop = |c: &char| is_sentence && is_stop_char(*c);
        let pairs: Vec<usize> = chars
            .windows(2)
            .map(|pair| {
                let weight = if pair.iter().any(is_stop) { STOP_PAIR_WEIGHT } else { 1.0 };
                self.add(Probe::Substring(pair.iter().collect()), weight, Effect::Finds)
            })
            .collect();
        for (at, c) in chars.iter().enumerate() {
            self.terms.push(pairs[at.saturating_sub(1)..pairs.len().min(at + 1)].to_vec());
            if !is_stop(c) {
                refinements.push((Probe::Substring(c.to_string()), CHAR_WEIGHT));
            }
        }
    }

    fn require(&mut self, probe: Probe, effect: Effect) {
        let feature = self.add(probe, 1.0, effect);
        self.terms.push(vec![feature]);
    }

    fn add(&mut self, probe: Probe, weight: f32, effect: Effect) -> usize {
        let known =
            self.features.iter().position(|known| known.probe == probe && known.effect == effect);
        known.unwrap_or_else(|| {
            self.features.push(Feature { probe, weight, effect });
            self.features.len() - 1
        })
    }
}

fn fold(text: &str) -> Result<Folded, Notice> {
    // A byte order mark or zero-width space comes along with pasted text, unseen.
    let text = text.replace(['\u{feff}', '\u{200b}'], "");
    match text.trim().chars().count() {
        length if length > MAX_QUERY_CHARS => {
            Err(Notice::QueryTooLong { count: length, limit: MAX_QUERY_CHARS })
        }
        _ => Ok(Folded::new(text.trim())),
    }
}

/// Whether `text` is phrased as keywords, or as a question or statement.
fn kind_of(text: &str) -> Kind {
    let words = || runs(text, is_word_char).map(|word| &text[word]);
    let chinese = || runs(text, is_ideograph).map(|run| text[run].chars().count());
    // A Chinese word is two characters, as a rule.
    let size = text.split(' ').filter(|term| term.contains(is_word_char)).count()
        + chinese().sum::<usize>() / 2;
    let has_grammar =
        text.ends_with('?') || text.contains(is_stop_char) || words().any(is_stop_word);
    match chinese().max() {
        _ if has_grammar && size >= 4 => Kind::Sentence,
        Some(5..) => Kind::Sentence,
        Some(4) => Kind::Compound,
        _ => Kind::Keywords,
    }
}

enum Token<'a> {
    Plain,
    Phrase(&'a str),
    Excluded(&'a str),
}

/// Each token, after its text as typed.
fn tokens(mut rest: &str) -> impl Iterator<Item = (&str, Token<'_>)> {
    std::iter::from_fn(move || {
        rest = rest.trim_start();
        let negated = rest.strip_prefix('-');
        if let Some((phrase, after)) = quoted(negated.unwrap_or(rest)) {
            let typed = &rest[..rest.len() - after.len()];
            rest = after;
            let token =
                if negated.is_some() { Token::Excluded(phrase) } else { Token::Phrase(phrase) };
            return Some((typed, token));
        }
        // Chinese needs no space before a quote.
        let opens_phrase =
            |at: usize| rest[..at].ends_with(is_ideograph) && quoted(&rest[at..]).is_some();
        let end = rest.char_indices().find(|&(at, c)| c == ' ' || (c == '"' && opens_phrase(at)));
        let (term, after) = rest.split_at(end.map_or(rest.len(), |(at, _)| at));
        rest = after;
        match term.strip_prefix('-') {
            // One letter is a command's flag: to exclude `m` would be to exclude "I'm".
            Some(word) if word.len() > 1 && word.starts_with(char::is_alphabetic) => {
                Some((term, Token::Excluded(word)))
            }
            _ => (!term.is_empty()).then_some((term, Token::Plain)),
        }
    })
}

/// The phrase that `text` opens with, and what follows it.
fn quoted(text: &str) -> Option<(&str, &str)> {
    let (phrase, after) = text.strip_prefix('"')?.split_once('"')?;
    Some((phrase.trim(), after)).filter(|(phrase, _)| !phrase.is_empty())
}
