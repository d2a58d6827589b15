//! Raised and lowered text, written so that it never runs into the text beside it.

const PLAIN: &str = "0123456789+-−=()ni";
const RAISED: &str = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾ⁿⁱ";
const LOWERED: &str = "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎ₙᵢ";

/// `10⁶`, `21st` or `x^(a/b)`: what follows the base.
pub(crate) fn superscript(text: &str) -> String {
    match text.trim() {
        suffix @ ("st" | "nd" | "rd" | "th" | "e" | "er" | "re" | "®" | "™" | "©") => {
            suffix.into()
        }
        text => shifted(text, RAISED, '^'),
    }
}

/// `H₂` or `x_(max)`: what follows the base.
pub(crate) fn subscript(text: &str) -> String {
    shifted(text.trim(), LOWERED, '_')
}

/// The mark of a footnote or reference, as `[3]`.
pub(crate) fn footnote_mark(label: &str) -> String {
    format!("[{}]", label.trim().trim_matches(['[', ']']))
}

fn shifted(text: &str, forms: &str, sign: char) -> String {
    if !text.contains(char::is_alphanumeric) && !text.contains(['+', '-', '−']) {
        return text.to_owned();
    }
    let form = |ch| forms.chars().nth(PLAIN.chars().position(|plain| plain == ch)?);
    text.chars().map(form).collect::<Option<String>>().unwrap_or_else(|| format!("{sign}({text})"))
}
