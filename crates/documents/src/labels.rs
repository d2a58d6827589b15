//! Tells a row of headers from a row of values by its words, in tables of every format.

/// What stands in for a value that is missing or has no figure.
const PLACEHOLDERS: &str = "n/a na n.a. none null nan tbd unknown unlimited pending yes - – — 无 不适用 待定 未知 不限 是 否";
/// A longer text is no header.
pub(crate) const MAX_LABEL_BYTES: usize = 400;

/// Whether `text` is an amount, a year or a date.
pub(crate) fn is_figure(text: &str) -> bool {
    let count = |is: fn(char) -> bool| text.chars().filter(|&ch| is(ch)).count();
    !text.starts_with(char::is_alphabetic) && count(char::is_numeric) > count(char::is_alphabetic)
}

/// Whether `text` is only the sign of a currency.
pub(crate) fn is_currency(text: &str) -> bool {
    matches!(text, "$" | "€" | "£" | "¥" | "￥" | "US$" | "HK$")
}

/// Whether the filled `cells` of a row may be headers. A year among them may be an amount, so it must
/// be one of a series, or a recent one in a table's first row.
pub(crate) fn are_labels(cells: &[&str], is_first: bool) -> bool {
    let periods: Vec<_> =
        cells.iter().filter_map(|cell| year(cell).map(|year| (year, *cell))).collect();
    let are_periods = match periods[..] {
        [] => true,
        [(year, cell)] => {
            is_first
                && cell.len() <= "2024年".len()
                && (2001..2040).contains(&year)
                && cell != cells[0]
        }
        _ => {
            periods.windows(2).all(|pair| pair[0].0.abs_diff(pair[1].0) <= 10)
                && periods.iter().any(|period| *period != periods[0])
        }
    };
    let is_label = |cell: &&str| {
        let is_placeholder = PLACEHOLDERS.split(' ').any(|word| word.eq_ignore_ascii_case(cell));
        // In two columns, `400 days` is the value of the name beside it.
        let is_amount = cells.len() == 2
            && cell
                .trim_start_matches(|ch: char| !ch.is_alphanumeric())
                .starts_with(char::is_numeric);
        cell.len() <= MAX_LABEL_BYTES
            && !is_placeholder
            && (year(cell).is_some() || !is_figure(cell) && !is_amount)
    };
    are_periods && cells.iter().all(is_label)
}

/// The year that `2024`, `2024E` or `2024-03` begins with.
pub(crate) fn year(text: &str) -> Option<u16> {
    let (year, rest) = text.split_at_checked(4)?;
    let goes_on_as_amount = rest.starts_with(|ch: char| ch.is_numeric() || ".,%".contains(ch));
    year.parse().ok().filter(|year| (1900..2100).contains(year) && !goes_on_as_amount)
}

/// Whether most of the first cells of a column are figures.
pub(crate) fn are_figures<'a>(column: impl Iterator<Item = &'a str>) -> bool {
    let cells: Vec<_> = column.filter(|cell| !cell.is_empty()).take(12).collect();
    let figures = cells.iter().filter(|cell| is_figure(cell)).count();
    figures > 0 && figures * 3 >= cells.len() * 2
}

/// The header of a column, from the rows of headers above it.
pub(crate) fn joined<'a>(parts: impl Iterator<Item = &'a str>) -> String {
    let mut parts: Vec<_> = parts.filter(|part| !matches!(*part, "" | "-")).collect();
    parts.dedup();
    parts.join(" / ")
}
