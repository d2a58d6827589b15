//! Codes that a log spells out, such as `\n`, `%20` and `\u001b[32m`. Their last letter or digit
//! would pass for the start of the secret that follows.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

/// `text` with blanks in place of those codes, and all else where it was. None if it has none.
pub fn blanked(text: &str) -> Option<String> {
    static CODE: LazyLock<Regex> = LazyLock::new(|| {
        let escape = r"\\+(?:u001[bB]|x1[bB]|0?33|e)|\^\[";
        let pattern = format!(r"(?:{escape})\[[0-9;]*[mK]|\[[0-9;]+m|\\[nrt]|%(?:2[027]|3[AD]|0A)");
        Regex::new(&pattern).expect("the pattern is valid")
    });
    let blank = |code: &Captures| match &code[0] {
        r"\n" | r"\r" => " \n".to_owned(),
        code => " ".repeat(code.len()),
    };
    match CODE.replace_all(text, blank) {
        Cow::Borrowed(_) => None,
        Cow::Owned(blanked) => Some(blanked),
    }
}
