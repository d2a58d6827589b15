//! Which addresses a reader is given as links.

use std::sync::LazyLock;

use regex::Regex;

use super::Node;

/// An address in prose ends at a space, a bracket that it did not open, or Chinese punctuation.
static BARE: LazyLock<Regex> = LazyLock::new(|| {
    let part = r#"[^\s<>"()\[\]\u{3000}-\u{303F}\u{FF00}-\u{FFEF}“”]"#;
    Regex::new(&format!(r"https?://(?:{part}|\({part}*\))+")).expect("a valid pattern")
});

/// `url`, if it is an address on the web.
pub(super) fn web_address(url: &str) -> Option<String> {
    ["http://", "https://"].iter().any(|web| url.starts_with(web)).then(|| url.to_owned())
}

/// `nodes`, with a link for each address that stands bare in their text.
pub(super) fn linked(nodes: Vec<Node>) -> Vec<Node> {
    let mut linked = Vec::new();
    for node in nodes {
        let Node::Text { text } = node else {
            linked.push(node);
            continue;
        };
        let words = |text: &str| (!text.is_empty()).then(|| Node::Text { text: text.to_owned() });
        let mut done = 0;
        for found in BARE.find_iter(&text) {
            let href = found.as_str().trim_end_matches(['.', ',', ';', ':', '!', '?', '\'']);
            linked.extend(words(&text[done..found.start()]));
            linked.push(Node::Link { text: href.to_owned(), href: href.to_owned() });
            done = found.start() + href.len();
        }
        linked.extend(words(&text[done..]));
    }
    linked
}
