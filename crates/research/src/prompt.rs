//! Putting prompts together, and reading the JSON in answers.
//!
//! Instructions are fixed Markdown files. Everything else, the user's words included, follows them
//! as JSON in tagged blocks, one value a line, so no text can close a block or pass for a step.

use std::fmt::Write;

use serde::Serialize;
use serde_json::Value;

use crate::text;

/// How many opening braces of an answer are tried as the start of its JSON.
const MAX_STARTS: usize = 64;

/// The text of a file in `prompts/`.
macro_rules! instructions {
    ($name:literal) => {
        include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/prompts/", $name, ".md"))
    };
}
pub(crate) use instructions;

/// A message to a model.
#[derive(Clone)]
pub(crate) struct Prompt {
    step: &'static str,
    body: String,
    /// Whether it holds text from the user's conversations, which no agent with the web may see.
    pub is_private: bool,
}

impl Prompt {
    pub fn new(step: &'static str, instructions: &str) -> Self {
        Self { step, body: String::new(), is_private: false }.text(instructions)
    }

    pub fn private(self) -> Self {
        Self { is_private: true, ..self }
    }

    /// Adds more of our own words.
    pub fn text(mut self, instructions: &str) -> Self {
        let _ = write!(self.body, "\n{}\n", instructions.trim());
        self
    }

    /// Adds a block with one value.
    pub fn one(self, tag: &str, value: impl Serialize) -> Self {
        self.block(tag, [value])
    }

    /// Adds a block, unless it would be empty.
    pub fn block(mut self, tag: &str, values: impl IntoIterator<Item: Serialize>) -> Self {
        let lines: Vec<String> = values.into_iter().map(|value| line(&value)).collect();
        if !lines.is_empty() {
            let _ = write!(self.body, "\n<{tag}>\n{}\n</{tag}>\n", lines.join("\n"));
        }
        self
    }

    /// The whole message, with `preface` between the step's name and its instructions.
    pub fn finish(&self, preface: Option<&str>) -> String {
        let preface = preface.map(|preface| format!("\n{}\n\n---\n", preface.trim()));
        format!("Fathom step: {}\n{}{}", self.step, preface.unwrap_or_default(), self.body)
    }
}

/// `value` as one line of JSON.
pub(crate) fn line(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("prompts hold plain data").replace("</", "<\\/")
}

/// The tokens that `value` takes in a block.
pub(crate) fn size(value: &impl Serialize) -> u64 {
    text::tokens(&line(value)) + 1
}

/// The first of `values` that fit in `room` tokens.
pub(crate) fn fitting<T: Serialize>(values: impl IntoIterator<Item = T>, room: u64) -> Vec<T> {
    let mut used = 0;
    let fits = |value: &T| {
        used += size(value);
        used <= room
    };
    values.into_iter().take_while(fits).collect()
}

/// The last JSON object in `answer` that has a list under `key`, whatever surrounds it.
pub(crate) fn object_with(answer: &str, key: &str) -> Result<Value, String> {
    let (mut rest, mut found, mut fault) = (answer, None, None);
    for _ in 0..MAX_STARTS {
        let Some(start) = rest.find('{') else { break };
        let mut values = serde_json::Deserializer::from_str(&rest[start..]).into_iter::<Value>();
        match values.next() {
            Some(Ok(value)) if value[key].is_array() => {
                found = Some(value);
                rest = &rest[start + values.byte_offset()..];
                continue;
            }
            Some(Err(error)) => fault = fault.or(Some(format!("its JSON is broken: {error}"))),
            _ => {}
        }
        rest = &rest[start + 1..];
    }
    let missing = || format!("it has no JSON object with a list under \"{key}\"");
    found.ok_or_else(|| fault.unwrap_or_else(missing))
}

/// The items of a list, or none if `value` is not one.
pub(crate) fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// A model's string, on one line and of a sane length; `None` if it is blank or no string.
pub(crate) fn sentence(value: &Value) -> Option<String> {
    Some(text::clip(&text::one_line(value.as_str()?), 600)).filter(|line| !line.is_empty())
}

/// The question in an item, which models give either bare or as an object.
pub(crate) fn question(item: &Value) -> Option<String> {
    sentence(item).or_else(|| sentence(&item["question"]))
}

/// Whether `value` is `word`, in any case.
pub(crate) fn is_word(value: &Value, word: &str) -> bool {
    value.as_str().is_some_and(|given| given.trim().eq_ignore_ascii_case(word))
}

/// The place, from 0, that a label such as `3`, `"3"` or `"S3"` names.
pub(crate) fn place(label: &Value) -> Option<usize> {
    let written = || label.as_str()?.trim().trim_start_matches(char::is_alphabetic).parse().ok();
    usize::try_from(label.as_u64().or_else(written)?).ok()?.checked_sub(1)
}
