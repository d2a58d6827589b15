//! Counts Word's numbered paragraphs, since the file does not hold "3.2" or "第三条" as text.

use std::collections::{HashMap, HashSet};

use roxmltree::Node;

use super::package::Xml;

const LEVELS: usize = 9;

pub(super) struct Numbering<'a> {
    lists: HashMap<&'a str, Node<'a, 'a>>,
    definitions: HashMap<&'a str, Node<'a, 'a>>,
    /// The last number at each level. Lists with one definition count on from each other.
    counts: HashMap<&'a str, [Option<u32>; LEVELS]>,
    begun: HashSet<(&'a str, usize)>,
}

impl<'a> Numbering<'a> {
    pub fn of(root: Node<'a, 'a>) -> Self {
        let by = |name, id| root.all(name).filter_map(|node| Some((node.get(id)?, node))).collect();
        let (lists, definitions) = (by("num", "numId"), by("abstractNum", "abstractNumId"));
        Numbering { lists, definitions, counts: HashMap::new(), begun: HashSet::new() }
    }

    /// The marker of the next paragraph at `level` of the list `id`.
    pub fn next(&mut self, id: &str, level: usize) -> Option<String> {
        let (&id, &list) = self.lists.get_key_value(id).filter(|_| level < LEVELS)?;
        let (&shared, &definition) =
            self.definitions.get_key_value(list.value("abstractNumId")?)?;
        let at = |parent: Node<'a, 'a>, name, level: usize| {
            parent
                .all(name)
                .find(|node| node.get("ilvl").and_then(|found| found.parse().ok()) == Some(level))
        };
        let rules = |level| {
            at(list, "lvlOverride", level)
                .and_then(|own| own.child("lvl"))
                .or(at(definition, "lvl", level))
        };
        let start =
            |level| rules(level).and_then(|rules| rules.value("start")?.parse().ok()).unwrap_or(1);
        let restart =
            at(list, "lvlOverride", level).and_then(|own| own.value("startOverride")?.parse().ok());
        let restart = restart.filter(|_| self.begun.insert((id, level)));

        let counts = self.counts.entry(shared).or_default();
        counts[level] = restart
            .or(counts[level].map(|last: u32| last.saturating_add(1)))
            .or(Some(start(level)));
        counts[level + 1..].fill(None);
        let own = rules(level)?;
        if own.value("numFmt") == Some("bullet") {
            return Some("-".into());
        }
        let mut marker = own.value("lvlText")?.to_owned();
        for (level, count) in counts.iter_mut().enumerate().take(level + 1) {
            let format =
                rules(level).and_then(|rules| rules.value("numFmt")).filter(|_| !own.has("isLgl"));
            marker = marker.replace(
                &format!("%{}", level + 1),
                &spelled(*count.get_or_insert(start(level)), format.unwrap_or("")),
            );
        }
        Some(marker).filter(|marker| !marker.trim().is_empty())
    }
}

/// `number` in one of Word's formats.
pub(super) fn spelled(number: u32, format: &str) -> String {
    match (format, number) {
        ("none", _) => String::new(),
        ("lowerLetter", 1..=26) => char::from(b'a' + number as u8 - 1).into(),
        ("upperLetter", 1..=26) => char::from(b'A' + number as u8 - 1).into(),
        ("lowerRoman", 1..40) => roman(number as usize),
        ("upperRoman", 1..40) => roman(number as usize).to_uppercase(),
        (_, 1..=20) if format.starts_with("decimalEnclosedCircle") => {
            ('①'..='⑳').nth(number as usize - 1).into_iter().collect()
        }
        ("decimalZero", _) => format!("{number:02}"),
        (_, 1..100) if format.contains("Counting") => chinese(number as usize),
        _ => number.to_string(),
    }
}

fn roman(number: usize) -> String {
    "x".repeat(number / 10)
        + ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"][number % 10]
}

fn chinese(number: usize) -> String {
    const DIGITS: [&str; 10] = ["", "一", "二", "三", "四", "五", "六", "七", "八", "九"];
    match (number / 10, DIGITS[number % 10]) {
        (0, ones) => ones.into(),
        (1, ones) => format!("十{ones}"),
        (tens, ones) => format!("{}十{ones}", DIGITS[tens]),
    }
}
