//! Finds the date of publication that a page shows, where its tags give none.
//!
//! A page is full of other dates: of events, comments, changes and related articles. So a date
//! counts only if it is labelled as that of publication, or is the content's only `<time>`.

use super::content::Content;
use super::tree::{Element, Node, is_among, is_block, is_wordless};
use crate::builder::one_line;
use crate::date;

const LABELS: &[&str] = &[
    "发布时间",
    "发布日期",
    "发表时间",
    "发表于",
    "發布日期",
    "發佈時間",
    "Published on",
    "Published",
    "Posted on",
];
const CLASSES: &str = "published pubdate publish-date publish_time pubtime post-date entry-date date-published dt-published";

pub(super) fn date(page: Node, content: &Content) -> Option<String> {
    let is_shown = |node: &Node| {
        !node.ancestors().any(|outer| is_wordless(outer) || content.skipped.contains(&outer.id()))
    };
    let is_marked = |node: &Node| {
        node.get("itemprop") == "datePublished"
            || node.attribute("pubdate").is_some()
            || node
                .classes()
                .chain(node.attribute("id"))
                .any(|name| name.contains(['b', 'd']) && is_among(name, CLASSES))
    };
    let marked = page.descendants().filter(is_marked).filter(is_shown).filter_map(value);
    let labelled = || {
        page.descendants()
            .filter_map(|node| Some((node, labelled(node)?)))
            .filter(|(node, _)| is_shown(node))
            .map(|(_, date)| date)
    };
    let times = || {
        content
            .root
            .descendants()
            .filter(|&node| node.name() == "time" && is_byline(node))
            .filter(is_shown)
            .filter_map(value)
    };
    only(marked).or_else(|| only(labelled())).or_else(|| only(times()))
}

/// The one date that all agree on. A list of articles has many.
fn only(mut dates: impl Iterator<Item = String>) -> Option<String> {
    let first = dates.next()?;
    dates.all(|date| date == first).then_some(first)
}

fn value(node: Node) -> Option<String> {
    let given =
        ["datetime", "content", "title"].iter().find_map(|name| date::parse(node.get(name)));
    given.or_else(|| date::parse(&short_text(node)))
}

/// The date after a label in this text, which may stand in the next element.
fn labelled(node: Node) -> Option<String> {
    let text = node.characters().filter(|text| text.len() < 200)?;
    let (before, after) = LABELS.iter().find_map(|label| text.split_once(label))?;
    let next = node
        .next_sibling()
        .or_else(|| node.parent()?.next_siblings().find(|next| next.value().is_element()));
    let after = format!("{after} {}", next.map(short_text).unwrap_or_default());
    let is_in_sentence = before.trim_end().ends_with(|ch: char| ch.is_ascii_lowercase());
    date::parse(after.trim_start_matches([':', '：', ']', '】', ' ']))
        .filter(|date| !is_in_sentence && date.len() == 10)
}

/// Whether a `<time>` stands in a short line at an article's head, which speaks of no change.
fn is_byline(time: Node) -> bool {
    let line = time.ancestors().find(|outer| is_block(outer.name())).unwrap_or(time);
    let words = format!("{} {} {}", short_text(line), time.get("class"), time.get("itemprop"))
        .to_lowercase();
    time.ancestors().any(|outer| matches!(outer.name(), "article" | "header"))
        && (line.name() != "p" || words.len() < 60 && !words.trim_end().ends_with('.'))
        && !["updat", "modif", "edited", "更新", "修改"].iter().any(|word| words.contains(word))
}

fn short_text(node: Node) -> String {
    one_line(
        &node
            .descendants()
            .take(30)
            .filter_map(Element::characters)
            .flat_map(str::chars)
            .take(400)
            .collect::<String>(),
    )
}
