//! Finds a page's content by taking away what surrounds it.
//!
//! Readability and its kin pick the one best block, which suits an article but loses the other
//! answers of a forum and the tables of a price list. Here text stays unless something speaks against
//! it. The price is a little more clutter around articles.

use std::collections::{HashMap, HashSet};

use ego_tree::NodeId;

use super::furniture::{self, Kind};
use super::math;
use super::tree::{Element, Node, heading_level, is_block, is_hidden, is_wordless};

/// The element that holds the content, and the elements in it that are no part of that.
pub(super) struct Content<'a> {
    pub root: Node<'a>,
    pub skipped: HashSet<NodeId>,
}

/// How much text an element holds, in bytes without white space. Bytes weigh a Chinese character
/// about as much as the letters that would say the same.
#[derive(Clone, Copy, Default)]
struct Size {
    plain: usize,
    linked: usize,
    links: usize,
    /// The plain text in tables of data and in code.
    data: usize,
    /// The plain text in long paragraphs.
    prose: usize,
    /// Whether it holds `<main>` or an element that calls itself the article's body.
    has_main: bool,
}

#[derive(Default)]
struct Selection {
    sizes: HashMap<NodeId, Size>,
    skipped: HashSet<NodeId>,
}

/// All that is shown of `root`.
pub(super) fn all(root: Node) -> Content {
    let mut selection = Selection::default();
    selection.skip_where(root, &|_, node| is_hidden(node));
    Content { root, skipped: selection.skipped }
}

/// The content of a page. The comments under an article are not its publisher's words.
pub(super) fn select(page: Node, is_article: bool) -> Content {
    let mut selection = Selection::default();

    let whole = selection.measure(page, false).plain;
    selection.skip_where(page, &|size, node| {
        // Scripts reveal the body of some pages, and any tab or folded answer.
        let is_body = size.plain > 200 && size.plain * 2 > whole;
        (is_hidden(node) || node.name() == "noscript") && !is_body && !furniture::is_revealed(node)
    });

    let shown = selection.measure(page, false).plain;
    selection.skip_where(page, &|size, node| match furniture::kind(node) {
        _ if size.has_main => false,
        Some(Kind::Certain) => size.plain * 10 < shown * 9 || size.plain < 1000,
        Some(Kind::Comments) => is_article && shown - size.plain > 1500,
        _ => false,
    });

    let kept = selection.measure(page, false);
    selection.skip_where(page, &|size, node| {
        // A wrapper of the whole page may be called `has-sidebar`.
        let is_minor = !size.has_main
            && size.plain * 5 < kept.plain * 2
            && size.data * 2 <= size.plain
            && (size.prose < 1000 || size.prose * 5 < kept.prose);
        let has_controls =
            || node.descendants().any(|inner| matches!(inner.name(), "button" | "input"));
        is_minor
            && match furniture::kind(node) {
                Some(Kind::Doubtful) => size.plain <= 2 * size.linked || has_controls(),
                kind => kind == Some(Kind::Likely),
            }
    });

    selection.measure(page, false);
    let root = selection.narrow(page);
    let Size { plain, linked, .. } = selection.size(root);
    if plain > linked {
        selection.skip_where(root, &|size, node| is_menu(size, node) && size.linked * 2 < plain);
    }
    Content { root, skipped: selection.skipped }
}

impl<'a> Content<'a> {
    /// The small print in the page's footer, such as "* Prices exclude VAT", which qualifies the content.
    pub fn small_print(&self, page: Node<'a>) -> impl Iterator<Item = Node<'a>> {
        let is_written = |node: Node| {
            let mut outer = std::iter::once(node).chain(node.ancestors());
            outer.find(|outer| *outer == self.root || self.skipped.contains(&outer.id()))
                == Some(self.root)
        };
        page.descendants().filter(move |&node| {
            matches!(node.name(), "p" | "li")
                && node.ancestors().any(|outer| outer.name() == "footer")
                && node.raw_text().trim_start().starts_with(['*', '†', '‡'])
                && !is_written(node)
                && !std::iter::once(node).chain(node.ancestors()).any(is_hidden)
        })
    }
}

/// Whether a block is only links, and is not a list that the text around it introduces.
fn is_menu(size: Size, node: Node) -> bool {
    let is_text =
        |node: Node| matches!(node.name(), "p" | "pre") || heading_level(node.name()).is_some();
    let follows_text =
        || node.prev_siblings().find(|node| node.value().is_element()).is_some_and(is_text);
    let is_part =
        || node.ancestors().take(3).any(|outer| matches!(outer.name(), "li" | "td" | "dd"));
    matches!(node.name(), "div" | "ul" | "section")
        && size.links >= 3
        && size.plain * 6 < size.linked
        && size.data == 0
        && !follows_text()
        && !is_part()
}

impl Selection {
    fn size(&self, node: Node) -> Size {
        self.sizes.get(&node.id()).copied().unwrap_or_default()
    }

    fn measure(&mut self, node: Node, in_link: bool) -> Size {
        let mut size = Size::default();
        if let Some(text) = node.characters() {
            let bytes = text.bytes().filter(|byte| !byte.is_ascii_whitespace()).count();
            *(if in_link { &mut size.linked } else { &mut size.plain }) = bytes;
            return size;
        }
        if !is_wordless(node) && !self.skipped.contains(&node.id()) {
            let is_link = node.name() == "a" && node.attribute("href").is_some();
            for child in node.children() {
                let inner = self.measure(child, in_link || is_link);
                size.plain += inner.plain;
                size.linked += inner.linked;
                size.links += inner.links;
                size.data += inner.data;
                size.prose += inner.prose;
                size.has_main |= inner.has_main;
            }
            if node.name() == "p" && size.plain > 100 {
                size.prose = size.plain;
            }
            size.links += usize::from(is_link);
            size.has_main |= size.plain > 0 && furniture::is_main(node);
            let has_headers = || node.descendants().take(40).any(|cell| cell.name() == "th");
            if node.name() == "pre"
                || node.name() == "table" && size.plain > size.linked && has_headers()
            {
                size.data = size.plain;
            }
        }
        self.sizes.insert(node.id(), size);
        size
    }

    /// Skips the outermost elements below `node` that meet `test`.
    fn skip_where(&mut self, node: Node, test: &dyn Fn(Size, Node) -> bool) {
        for child in node.children().filter(|child| child.has_children()) {
            if is_wordless(child) || math::is_formula(child) || self.skipped.contains(&child.id()) {
                continue;
            }
            if !matches!(child.name(), "html" | "body") && test(self.size(child), child) {
                self.skipped.insert(child.id());
            } else {
                self.skip_where(child, test);
            }
        }
    }

    /// Goes down from `node` for as long as one child holds the content.
    fn narrow<'a>(&self, mut node: Node<'a>) -> Node<'a> {
        let (whole, mut in_main) = (self.size(node), false);
        while let Some(child) = node.elements().max_by_key(|&child| self.size(child).plain) {
            let (inner, outer) = (self.size(child), self.size(node));
            in_main |= furniture::is_main(node);
            let is_declared = !in_main && inner.has_main && inner.plain * 2 > whole.plain;
            let is_dominant =
                !in_main && inner.plain * 10 >= whole.plain * 9 && inner.data == outer.data;
            let is_content = |other: Node| {
                let is_peer = other.name() == child.name()
                    && other.get("class") == child.get("class")
                    && child.attribute("class").is_some();
                let is_text = matches!(
                    other.name(),
                    "p" | "ul" | "ol" | "dl" | "blockquote" | "section" | "tr"
                ) || heading_level(other.name()).is_some();
                let size = self.size(other);
                other.characters().is_some_and(|text| !text.trim().is_empty())
                    || other != child && size.plain + size.linked > 0 && (is_peer || is_text)
            };
            let is_container = child.elements().any(|inner| is_block(inner.name()))
                && !matches!(child.name(), "table" | "ul" | "ol" | "pre");
            if !is_container || !(is_declared || is_dominant && !node.children().any(is_content)) {
                break;
            }
            node = child;
        }
        node
    }
}
