//! Recognises what surrounds content, by tags, roles and the names that sites commonly give it.

use std::collections::HashSet;
use std::sync::LazyLock;

use super::tree::{Element, Node, heading_level, is_among, is_block};

/// Words in the class or id of a block that is seldom content.
const WORDS: &str = "ad ads adsbygoogle advert advertisement advertising breadcrumb breadcrumbs \
    colophon consent cookie cookies copyright crumb crumbs dropdown footer gdpr login masthead menu \
    modal nav navbar navbox navigation newsletter outbrain pager pagination popular popup promo \
    promotion recirc recirculation recommend recommendations recommended related share sharebar \
    sharedaddy sharing sidebar signup skip social sponsor sponsored subscribe taboola toc toolbar \
    topbar trending";
/// Those of them that may as well be a subject, as in `market-share` or `recommendations`.
const SUBJECTS: &str = "consent popular promotion recommend recommendations recommended \
    related share sharing social sponsor trending";
/// Words that make a block content after all, as in `pricing-footer` or `plan recommended`.
const CONTENT_WORDS: &str = "card faq footnote footnotes plan plans price pricing tier work";
/// Classes of the controls that wikis and code listings put inside their text.
const CONTROLS: &[&str] = &[
    "catlinks",
    "gutter",
    "headerlink",
    "line-number",
    "line-numbers-rows",
    "linenodiv",
    "lineno",
    "linenos",
    "mw-cite-backlink",
    "mw-editsection",
    "mw-jump-link",
    "printfooter",
    "react-syntax-highlighter-line-number",
];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// Its tag or role says that it is no content.
    Certain,
    /// Its name suggests so.
    Likely,
    /// Its name suggests so, unless it holds prose.
    Doubtful,
    /// What readers wrote below the content.
    Comments,
}

pub(super) fn kind(node: Node) -> Option<Kind> {
    static FURNITURE: LazyLock<HashSet<&str>> = LazyLock::new(|| WORDS.split(' ').collect());
    let (name, role) = (node.name(), node.get("role"));
    let is_control = node.has_class(CONTROLS) && name != "pre";
    if is_control
        || matches!(name, "nav" | "dialog")
        || is_among(role, "navigation banner contentinfo search dialog alertdialog menu menubar")
    {
        return Some(Kind::Certain);
    }
    if !is_block(name) && !name.contains('-')
        || heading_level(name).is_some()
        || matches!(name, "tr" | "th" | "pre" | "dt" | "dd")
    {
        return None;
    }
    if is_among(node.get("id"), "comments disqus_thread respond")
        || node.has_class(&["comments", "comments-area", "comment-list", "commentlist"])
    {
        return Some(Kind::Comments);
    }
    // These classes name a post's subjects or a state, and not the block.
    let is_name = |class: &&str| {
        !["tag-", "category-", "has-", "with-", "no-", "is-"]
            .iter()
            .any(|prefix| class.starts_with(prefix))
            && !class.contains([':', '['])
    };
    // The id of a section is often its heading, such as `sharing-data`.
    let id = Some(node.get("id")).filter(|id| !is_named_after_heading(node, id));
    let words: Vec<_> = node.classes().filter(is_name).chain(id).flat_map(words).collect();
    let in_content = || {
        node.ancestors().any(|outer| {
            is_main(outer) || is_among(outer.name(), "article section blockquote figure")
        })
    };
    let is_named = words.iter().any(|word| FURNITURE.contains(&**word));
    let is_placed = role == "complementary" || matches!(name, "aside" | "footer") && !in_content();
    let is_banner = (name == "header" || is_among(node.get("id"), "header top"))
        && !in_content()
        && !node.descendants().any(|inner| inner.name() == "h1");
    let is_content = || words.iter().any(|word| is_among(word, CONTENT_WORDS));
    let is_value = || name == "td" && node.raw_text().trim().len() < 100;
    let is_offer = || {
        words.iter().any(|word| word.starts_with("promo"))
            && node.raw_text().contains(['$', '€', '£', '¥', '%', '元', '折'])
    };
    let is_subject = |word: &String| !FURNITURE.contains(&**word) || is_among(word, SUBJECTS);
    let kind = if is_placed || is_banner || !words.iter().all(is_subject) && !is_offer() {
        Kind::Likely
    } else {
        Kind::Doubtful
    };
    ((is_named || is_placed || is_banner) && !is_content() && !is_value()).then_some(kind)
}

fn is_named_after_heading(node: Node, id: &str) -> bool {
    let letters = |text: &str| text.to_lowercase().replace(|ch: char| !ch.is_alphabetic(), "");
    let mut headings =
        node.elements().take(3).filter(|child| heading_level(child.name()).is_some());
    !id.is_empty() && headings.any(|heading| letters(&heading.raw_text()).contains(&letters(id)))
}

/// Whether the page says that its content is here.
pub(super) fn is_main(node: Node) -> bool {
    node.name() == "main" || node.get("role") == "main"
}

/// Whether a hidden element is one that a click shows: a tab, a folded answer or a note.
pub(super) fn is_revealed(node: Node) -> bool {
    let is_panel = |word: String| {
        is_among(
            &word,
            "tab tabs tabpanel tabcontent tabitem pane accordion collapse collapsible answer spoiler footnote footnotes",
        )
    };
    is_block(node.name())
        && (is_among(node.get("role"), "tabpanel region")
            // React sends each late part of a page hidden, with an id such as `S:1`.
            || node.get("id").starts_with("S:")
            || node.get("id") == "js_content"
            || node.classes().chain([node.get("id")]).flat_map(words).any(is_panel))
}

/// The words of `siteFooter` or `site-footer_2`, in lower case.
fn words(name: &str) -> Vec<String> {
    let (mut words, mut last) = (Vec::<String>::new(), ' ');
    for ch in name.chars() {
        let continues =
            last.is_ascii_alphanumeric() && !(last.is_ascii_lowercase() && ch.is_ascii_uppercase());
        match words.last_mut() {
            _ if !ch.is_ascii_alphanumeric() => {}
            Some(word) if continues => word.push(ch.to_ascii_lowercase()),
            _ => words.push(ch.to_ascii_lowercase().into()),
        }
        last = ch;
    }
    words
}
