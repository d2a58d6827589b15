//! Reads a date as publishers spell it. A spelling that could mean two days, as `03/04/2024`, gives none.

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const WEEKDAYS: [&str; 7] = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];

/// The date that `text` begins with, as `2024-03-09`, `2024-03` or `2024`.
pub(crate) fn parse(text: &str) -> Option<String> {
    let text = text.trim().to_lowercase();
    let mut words = text
        .split(|ch: char| !ch.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
        .peekable();
    words.next_if(|word| WEEKDAYS.iter().any(|day| word.starts_with(day)));
    let words: Vec<_> = words.take(3).collect();
    let year = |word: &str| {
        word.parse().ok().filter(|year| word.len() == 4 && (1500..2200).contains(year))
    };
    match words[..] {
        [only] if year(only).is_some() => {
            Some(only.into()).filter(|_| text.trim_end_matches('年') == only)
        }
        [compact, ..] if matches!(digits(compact).len(), 8 | 12 | 14) => {
            format(year(&compact[..4])?, month(&compact[4..6])?, Some(&compact[6..8]))
        }
        [y, m, ref rest @ ..] if year(y).is_some() => {
            format(year(y)?, month(m)?, rest.first().copied())
        }
        [m, y] => format(year(y)?, named_month(m)?, None),
        [m, d, y] if named_month(m).is_some() => format(year(y)?, month(m)?, Some(d)),
        [d, m, y] => format(year(y)?, named_month(m)?, Some(d)),
        _ => None,
    }
}

fn format(year: i16, month: i8, day: Option<&str>) -> Option<String> {
    match day {
        Some(day) => {
            Some(jiff::civil::Date::new(year, month, digits(day).parse().ok()?).ok()?.to_string())
        }
        None => Some(format!("{year}-{month:02}")),
    }
}

/// The digits that begin `9th` or `09T10`.
fn digits(word: &str) -> &str {
    word.split(|ch: char| !ch.is_ascii_digit()).next().unwrap_or("")
}

fn month(word: &str) -> Option<i8> {
    word.parse().ok().filter(|month| (1..=12).contains(month)).or_else(|| named_month(word))
}

fn named_month(word: &str) -> Option<i8> {
    let index = MONTHS.iter().position(|month| word.len() >= 3 && month.starts_with(word))?;
    Some(index as i8 + 1)
}
