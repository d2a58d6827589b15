//! What an element's tag, class and style say of how its words are shown.

use super::tree::{Element, Node};

pub(super) fn is_struck(node: Node) -> bool {
    matches!(node.name(), "del" | "s" | "strike")
        || node.get("style").contains("line-through")
        || node.has_class(&[
            "line-through",
            "strikethrough",
            "strike",
            "text-decoration-line-through",
        ])
        || node.attribute("data-a-strike") == Some("true")
}

pub(super) fn is_raised(node: Node) -> bool {
    node.name() == "sup" || is_shifted(node, "super", &["sup", "superscript"])
}

pub(super) fn is_lowered(node: Node) -> bool {
    node.name() == "sub" || is_shifted(node, "sub", &["subscript"])
}

fn is_shifted(node: Node, alignment: &str, classes: &[&str]) -> bool {
    matches!(node.name(), "span" | "font" | "small")
        && (node.style("vertical-align") == alignment || node.has_class(classes))
}

/// Whether raised text points to a note, and so is no power.
pub(super) fn holds_note_mark(raised: Node) -> bool {
    let is_link = |node: Node| node.name() == "a" && node.attribute("href").is_some();
    let named = |class: &str| ["footnote", "reference", "fn"].iter().any(|n| class.starts_with(n));
    let is_all_of_link = |link: Node| is_link(link) && is_label(link.raw_text().trim());
    raised.descendants().any(is_link)
        || raised.classes().any(named)
        || raised.parent().is_some_and(is_all_of_link)
}

/// Whether a link is the mark of a note. `touching` says that no space comes before it.
pub(super) fn is_note_link(link: Node, touching: bool) -> bool {
    let class = link.get("class");
    let declared = link.get("role") == "doc-noteref"
        || class.contains("footnote") && !class.contains("back")
        || class.contains("noteref");
    let is_part_of_text = || {
        let before = link.prev_sibling().and_then(Element::characters).unwrap_or("");
        let is_in_number =
            before.strip_suffix('.').is_some_and(|rest| rest.ends_with(char::is_numeric));
        is_in_number
            || before
                .ends_with(['[', '(', '§', '#', '-', '–', '$', '€', '£', '¥', '第', '图', '表'])
    };
    (declared || touching && link.get("href").contains('#') && !is_part_of_text())
        && is_label(link.raw_text().trim())
}

fn is_label(text: &str) -> bool {
    (1..=3).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// The sign beside a heading that links to it, or the arrow back from a note.
pub(super) fn is_ornament(link: Node) -> bool {
    link.get("href").contains('#')
        && matches!(link.raw_text().trim(), "¶" | "#" | "§" | "🔗" | "↩" | "↩\u{fe0e}" | "^" | "↑")
}

/// Whether a button is only a command, and not the name of a tab, a question or a price.
pub(super) fn is_control(button: Node) -> bool {
    let text = button.raw_text();
    button.get("role") != "tab"
        && button.attribute("aria-controls").is_none()
        && text.trim().len() < 30
        && !text.contains(|ch: char| ch.is_numeric() || ch == '?' || ch == '？')
}

pub(super) fn keeps_lines(node: Node) -> bool {
    matches!(node.name(), "pre" | "xmp" | "listing" | "plaintext")
        || node.name() == "div" && node.style("white-space") == "pre"
}

/// Whether a style sheet may show the element apart from its neighbours, as the cents of a price.
/// Word processors cut `2024` into runs at any digit, but give them no class, or one like `s1`.
pub(super) fn may_stand_apart(node: Node) -> bool {
    let is_run = |class: &str| {
        class.trim_end_matches(|ch: char| ch.is_ascii_digit()).len() <= 1
            || class.starts_with("Mso")
            || class.ends_with("TextRun")
    };
    match node.name() {
        "span" | "font" | "b" | "strong" | "i" | "em" | "u" | "mark" | "wbr" | "nobr" | "o:p" => {
            !node.classes().all(is_run)
                || ["display", "position", "float", "margin-left", "margin-right"]
                    .iter()
                    .any(|property| !matches!(&*node.style(property), "" | "inline" | "0" | "0px"))
        }
        name => !name.is_empty(),
    }
}

/// Whether each child is a box of its own.
pub(super) fn lays_out_children(node: Node) -> bool {
    let display = node.style("display");
    display.ends_with("flex")
        || display.ends_with("grid")
        || node.has_class(&["flex", "d-flex", "grid"])
}

/// The marker of an item of the ordered `list`, such as `3.` or `c.`.
pub(super) fn item_marker(list: Node, number: i64) -> String {
    match (list.get("type"), u8::try_from(number)) {
        (first @ ("a" | "A"), Ok(number @ 1..=26)) => {
            format!("{}.", char::from(first.as_bytes()[0] + number - 1))
        }
        _ if list.attribute("reversed").is_some() => "-".into(),
        _ if list.style("list-style") == "none" || list.style("list-style-type") == "none" => {
            "-".into()
        }
        _ => format!("{number}."),
    }
}
