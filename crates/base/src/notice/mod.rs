//! Errors and notices: a code and its arguments, which are stored and passed on as such, and put into
//! words only for the reader. `catalogue.rs` lists them all.

#[macro_use]
mod define;
mod catalogue;

use std::path::Path;
use std::{fmt, io};

pub use catalogue::{Notice, TEMPLATES};
pub use define::Template;
use serde::Deserialize;
use serde_json::Value;

use crate::Language;

/// The key that marks a notice in JSON.
const TAG: &str = "noticeCode";

impl Notice {
    /// Words of another program, or of a library, which cannot be translated.
    pub fn quoting(words: impl fmt::Display) -> Self {
        Self::Quoted(words.to_string())
    }

    /// Names the file or folder that this is about.
    pub fn at(self, path: &Path) -> Self {
        Self::AtPath { path: path.display().to_string(), cause: self.into() }
    }

    /// Makes the notice for a failure to read or write `path`.
    pub fn io(path: &Path) -> impl Fn(io::Error) -> Self {
        move |error| Self::from(&error).at(path)
    }

    /// The stable name of its kind of failure, such as `INVALID_PARAMS`, which programs can rely on.
    pub fn code(&self) -> &str {
        match self {
            Self::FromHost { code, .. } => code,
            _ => self.template().map_or("INTERNAL", |template| template.code),
        }
    }
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.text(Language::English))
    }
}

impl std::error::Error for Notice {}

/// The page and other programs get each notice as a sentence.
impl ts_rs::TS for Notice {
    type WithoutGenerics = Self;
    type OptionInnerType = Self;

    fn name(_: &ts_rs::Config) -> String {
        "string".into()
    }

    fn inline(config: &ts_rs::Config) -> String {
        Self::name(config)
    }
}

impl From<&io::Error> for Notice {
    fn from(error: &io::Error) -> Self {
        use io::ErrorKind::*;
        if let Some(own) = error.get_ref().and_then(|inner| inner.downcast_ref::<Self>()) {
            return own.clone();
        }
        match error.kind() {
            NotFound => Self::NoSuchFile {},
            PermissionDenied => Self::PermissionDenied {},
            StorageFull | QuotaExceeded => Self::DiskFull {},
            ReadOnlyFilesystem => Self::ReadOnlyDisk {},
            AlreadyExists => Self::FileExists {},
            IsADirectory => Self::IsAFolder {},
            NotADirectory => Self::NotAFolder {},
            _ => Self::quoting(error),
        }
    }
}

/// `json` with each notice as a sentence, as other programs expect it.
pub fn worded_json(json: String, language: Language) -> String {
    let value = json.contains(TAG).then(|| serde_json::from_str(&json).ok()).flatten();
    value.map_or(json, |value| worded(value, language).to_string())
}

/// The same for a value that has been parsed.
pub fn worded(value: Value, language: Language) -> Value {
    if let Some(Ok(notice)) = value.get(TAG).map(|_| Notice::deserialize(&value)) {
        return notice.text(language).into();
    }
    match value {
        Value::Array(items) => items.into_iter().map(|item| worded(item, language)).collect(),
        Value::Object(fields) => {
            fields.into_iter().map(|(key, field)| (key, worded(field, language))).collect()
        }
        other => other,
    }
}
