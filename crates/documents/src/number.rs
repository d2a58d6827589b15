//! Writes a cell's number with the unit that its format gives it, and a date as `2024-03-09`.
//!
//! The number is not rounded as the format would round it, since sums are made with all its digits.

use calamine::{ExcelDateTime, ExcelDateTimeType};

const CURRENCIES: &str = "$€£¥￥₹₩";

/// `value` under the number format `format`.
pub(crate) fn shown(value: f64, format: &str) -> String {
    let (mut before, mut after, mut pattern) = (String::new(), String::new(), String::new());
    // A format may have other words for negative numbers, or for those that meet a condition.
    let has_conditions = ["[<", "[>", "[="].iter().any(|condition| format.contains(condition));
    let mut sections = format.split(';').filter(|_| !has_conditions);
    let (positive, negative) = (sections.next().unwrap_or(""), sections.next());
    let section = negative.filter(|_| value < 0.0).unwrap_or(positive).replace("General", "#");
    let mut chars = section.chars();
    while let Some(ch) = chars.next() {
        let literal = if pattern.contains(['0', '#']) { &mut after } else { &mut before };
        match ch {
            '"' => literal.extend(chars.by_ref().take_while(|&ch| ch != '"')),
            '\\' => literal.extend(chars.next()),
            // `[$€-407]` is a currency, and `[Red]` a colour.
            '[' => {
                let inner: String = chars.by_ref().take_while(|&ch| ch != ']').collect();
                literal.extend(inner.strip_prefix('$').and_then(|sign| sign.split('-').next()));
            }
            '_' | '*' => drop(chars.next()),
            _ if CURRENCIES.contains(ch) => literal.push(ch),
            _ => pattern.push(ch),
        }
    }
    if pattern.contains(['y', 'd']) && !pattern.contains(['0', '#']) {
        return date(&ExcelDateTime::new(value, ExcelDateTimeType::DateTime, false));
    }
    if pattern.contains('%') {
        return format!("{}%", plain(value * 100.0));
    }
    if pattern.len() > 1
        && pattern.bytes().all(|byte| byte == b'0')
        && value.fract() == 0.0
        && before.is_empty()
        && after.is_empty()
    {
        return format!("{value:0width$}", width = pattern.len());
    }
    // A format that shows thousands or 万 has a unit that is not that of the whole number.
    let is_scaled =
        pattern.trim_end().ends_with(',') || pattern.contains('!') || after.starts_with('.');
    let is_unit =
        |literal: &str| !literal.contains(|ch: char| ch.is_ascii_digit() || "-()".contains(ch));
    // Accountants put a negative amount in brackets.
    let (before, after) = (
        before.replace(['(', '-'], ""),
        after.strip_suffix(')').filter(|_| before.contains('(')).unwrap_or(&after),
    );
    let before = if is_unit(&before) { before.trim_start() } else { "" };
    let after = if is_unit(after) && !is_scaled { after.trim_end() } else { "" };
    format!("{}{before}{}{after}", if value < 0.0 { "-" } else { "" }, plain(value.abs()))
}

/// `value` to the 15 digits that Excel keeps, so that 0.1 + 0.2 is 0.3.
pub(crate) fn plain(value: f64) -> String {
    let short = value.to_string();
    match format!("{value:.14e}").parse::<f64>() {
        _ if short.len() <= 15 => short,
        Ok(rounded) if (1e-9..1e21).contains(&rounded.abs()) => rounded.to_string(),
        rounded => format!("{:e}", rounded.unwrap_or(value)),
    }
}

pub(crate) fn date(value: &ExcelDateTime) -> String {
    if value.is_duration() || value.as_f64() < 1.0 {
        let seconds = (value.as_f64().abs() * 86_400.0).round() as u64;
        let sign = if value.as_f64() < 0.0 { "-" } else { "" };
        return format!("{sign}{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
    }
    match value.to_ymd_hms_milli() {
        (year, month, day, 0, 0, 0, _) => format!("{year}-{month:02}-{day:02}"),
        (year, month, day, hour, minute, second, _) => {
            format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_unit_is_that_of_the_section_that_applies() {
        for (value, format, expected) in [
            (500.0, r#"[>=1000]0" GB";0" MB""#, "500"),
            (-50.0, r#"0.00" Dr";0.00" Cr""#, "-50 Cr"),
            (-50.0, r#""$"0_);\("$"0\)"#, "-$50"),
            (12.0, r#"General" days""#, "12 days"),
            (4.5, "#,##0.00 [$€-407]", "4.5€"),
        ] {
            assert_eq!(super::shown(value, format), expected, "{format}");
        }
    }
}
