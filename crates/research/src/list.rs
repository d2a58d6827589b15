//! Reading a list of questions as people type, paste or save one.

use std::sync::LazyLock;

use regex::Regex;

use crate::text;

/// A bullet, a check box or a number. "-5 degrees", "3.5 or 4" and "10:30" open with none.
static MARKER: LazyLock<Regex> = LazyLock::new(|| {
    let number = r"(?:[Qq]|问题)?(?:[0-9０-９]{1,2}|[一二三四五六七八九十]{1,3})";
    let bullet = r"[-*+–—]\s+(?:\[[ xX]\]\s)?|[•·●▪◦①-⑳]";
    let pattern = format!(r"^(?:{bullet}|[(（]?{number}[)）、]|{number}[.．:：](?<next>\D))");
    Regex::new(&pattern).expect("a valid pattern")
});
/// A number that opens an item in the middle of a line, as in "1. Cost? 2. Speed?".
static INLINE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"[?？;；。]\s*(?<item>[(（]?(?<number>\d{1,2})(?:[)）、]|[.．]\D))")
        .expect("a valid pattern")
});

/// The items, without their markers, and without the headings and rules around them.
pub fn items(list: &str) -> Vec<String> {
    let list = text::unix(text::trim(list));
    // A model that is asked for lines may well give a JSON list.
    let list = serde_json::from_str::<Vec<String>>(&list).map_or(list, |items| items.join("\n"));
    let lines: Vec<&str> = list.split(['\n', '\u{2028}', '\u{2029}']).collect();
    let is_marked = lines.iter().any(|line| unmarked(text::trim(line)).is_some());
    let mut items: Vec<String> = Vec::new();
    for raw in lines.into_iter().filter(|line| line.contains(char::is_alphanumeric)) {
        let line = text::trim(raw);
        let is_heading =
            line.trim_start_matches('#').starts_with(' ') && !line.ends_with(['?', '？']);
        match (unmarked(line), items.last_mut()) {
            (Some(item), _) => items.extend(split_inline(item)),
            _ if is_heading || (is_marked && line.ends_with([':', '：'])) => {}
            (None, Some(wrapped)) if is_marked && raw.starts_with([' ', '\t']) => {
                *wrapped = format!("{wrapped} {line}");
            }
            (None, _) => items.push(unquoted(line.strip_prefix("## ").unwrap_or(line))),
        }
    }
    items.iter().map(|item| text::one_line(item)).filter(|item| !item.is_empty()).collect()
}

fn unmarked(line: &str) -> Option<&str> {
    let marker = MARKER.captures(line)?;
    Some(&line[marker.name("next").map_or(marker.get_match().end(), |next| next.start())..])
}

/// Splits at the numbers 2, 3, 4 and so on, for as long as they come in that order.
fn split_inline(line: &str) -> Vec<String> {
    let mut starts = vec![0];
    for found in INLINE.captures_iter(line) {
        if text::number(&found["number"].into()) == Some(starts.len() as f64 + 1.0) {
            starts.extend(found.name("item").map(|item| item.start()));
        }
    }
    let ends = starts.iter().skip(1).copied().chain([line.len()]);
    let pieces = starts.iter().zip(ends).map(|(&start, end)| &line[start..end]);
    let own = |(place, piece)| unmarked(piece).filter(|_| place > 0).unwrap_or(piece);
    pieces
        .enumerate()
        .map(own)
        .map(|item| item.trim().trim_end_matches([';', '；']).into())
        .collect()
}

/// A spreadsheet puts quotes around a cell that has a comma or a quote in it.
fn unquoted(line: &str) -> String {
    let inside = line.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    let inside = inside.filter(|inside| !inside.replace("\"\"", "").contains('"'));
    inside.map_or_else(|| line.to_owned(), |inside| inside.replace("\"\"", "\""))
}

#[cfg(test)]
mod tests {
    use super::items;

    #[test]
    fn every_way_of_writing_a_list_gives_its_items() {
        for list in [
            "Cost, in all?\n2024 价格？",
            "\u{feff}1. Cost, in all?\r\n\r\n２、2024 价格？\r\n",
            "# Questions\r\r- [ ] Cost, in all?\r---\r• 2024 价格？",
            "Please find out:\n(1) Cost,\n    in all?\n（二）2024 价格？",
            "Q1: Cost, in all?\u{2028}②2024 价格？",
            "1. Cost, in all? 2. 2024 价格？",
            "\"Cost, in all?\"\n,,\n2024 价格？\t",
            r#"["Cost, in all?", "2024 价格？"]"#,
        ] {
            assert_eq!(items(list), ["Cost, in all?", "2024 价格？"], "{list:?}");
        }
    }

    #[test]
    fn what_only_looks_like_a_marker_stays() {
        for question in [
            "3.5 or 4?",
            "2024. A good year?",
            "-5 degrees?",
            "10:30 or later?",
            "#1 in sales?",
            "\"Tide\" or \"wave\"",
            "Is it 1? 2. Or neither",
        ] {
            assert_eq!(items(question), [question]);
        }
    }
}
