//! Parses a page into a tree of bounded depth, and answers plain questions about its nodes.

use std::cell::{Cell, RefCell};

use ego_tree::{NodeId, NodeRef};
use html5ever::TokenizerResult;
use html5ever::tokenizer::{
    BufferQueue, Tag, TagKind, Token, TokenSink, TokenSinkResult, Tokenizer,
};
use html5ever::tree_builder::{Tracer, TreeBuilder, TreeBuilderOpts, TreeSink};
use scraper::{Html, HtmlTreeSink};

/// The parser searches its open elements at most tags, and our walks are recursive. So past this
/// depth the inner half of the elements is closed, and what follows becomes their sibling.
const MAX_DEPTH: usize = 192;
/// How many start tags pass between two looks at the depth.
const DEPTH_INTERVAL: usize = 32;

pub(super) type Node<'a> = NodeRef<'a, scraper::Node>;

pub(super) fn parse(html: &str) -> Html {
    // Some forums have their posts only in `<noscript>`.
    let options = TreeBuilderOpts { scripting_enabled: false, ..Default::default() };
    let parser = Parser {
        builder: TreeBuilder::new(HtmlTreeSink::new(Html::new_document()), options),
        start_tags: Cell::new(0),
        is_xml: html.trim_start().starts_with("<?xml"),
    };
    let tokenizer = Tokenizer::new(parser, Default::default());
    let input = BufferQueue::default();
    input.push_back(html.into());
    while !matches!(tokenizer.feed(&input), TokenizerResult::Done) {}
    tokenizer.end();
    tokenizer.sink.builder.sink.finish()
}

struct Parser {
    builder: TreeBuilder<NodeId, HtmlTreeSink>,
    start_tags: Cell<usize>,
    /// In XHTML `<script/>` is a whole element. In HTML it would swallow the page.
    is_xml: bool,
}

impl Parser {
    fn close(&self, name: html5ever::LocalName) {
        let tag = Tag {
            kind: TagKind::EndTag,
            name,
            self_closing: false,
            attrs: Vec::new(),
            had_duplicate_attributes: false,
        };
        let _ = self.builder.process_token(Token::TagToken(tag), 0);
    }

    fn limit_depth(&self) {
        let open = OpenElements::default();
        self.builder.trace_handles(&open);
        let open = open.0.into_inner();
        if open.len() > MAX_DEPTH {
            for element in open[MAX_DEPTH / 2..].iter().rev() {
                let name = self.builder.sink.elem_name(element).local.clone();
                self.close(name);
            }
        }
    }
}

impl TokenSink for Parser {
    type Handle = NodeId;

    fn process_token(&self, token: Token, line: u64) -> TokenSinkResult<NodeId> {
        if let Token::TagToken(tag @ Tag { kind: TagKind::StartTag, .. }) = &token {
            self.start_tags.set(self.start_tags.get() + 1);
            if self.start_tags.get().is_multiple_of(DEPTH_INTERVAL) {
                self.limit_depth();
            }
            if self.is_xml && tag.self_closing && &*tag.name != "br" {
                let tag = Tag { self_closing: false, ..tag.clone() };
                let name = tag.name.clone();
                let _ = self.builder.process_token(Token::TagToken(tag), line);
                self.close(name);
                return TokenSinkResult::Continue;
            }
        }
        self.builder.process_token(token, line)
    }

    fn end(&self) {
        self.builder.end();
    }

    fn adjusted_current_node_present_but_not_in_html_namespace(&self) -> bool {
        self.builder.adjusted_current_node_present_but_not_in_html_namespace()
    }
}

#[derive(Default)]
struct OpenElements(RefCell<Vec<NodeId>>);

impl Tracer for OpenElements {
    type Handle = NodeId;

    fn trace_handle(&self, node: &NodeId) {
        self.0.borrow_mut().push(*node);
    }
}

/// What is asked of a node. A node that is no element has an empty name and no attributes.
pub(super) trait Element<'a>: Copy {
    /// The name, without a prefix such as `mml:`.
    fn name(self) -> &'a str;
    fn attribute(self, name: &str) -> Option<&'a str>;
    /// The characters of a text node.
    fn characters(self) -> Option<&'a str>;
    /// All characters below it as they are, shown or not.
    fn raw_text(self) -> String;
    fn elements(self) -> impl Iterator<Item = Self>;

    /// An attribute's value, which is empty if it is missing.
    fn get(self, name: &str) -> &'a str {
        self.attribute(name).unwrap_or("")
    }

    fn classes(self) -> impl Iterator<Item = &'a str> {
        self.get("class").split_ascii_whitespace()
    }

    fn has_class(self, names: &[&str]) -> bool {
        self.classes().any(|class| names.contains(&class))
    }

    /// The first word of a property in the `style` attribute, in lower case.
    fn style(self, property: &str) -> String {
        let mut declarations = self.get("style").rsplit(';').filter_map(|d| d.split_once(':'));
        let found = declarations.find(|(name, _)| name.trim().eq_ignore_ascii_case(property));
        let word = found.and_then(|(_, value)| value.trim().split([' ', '!']).next());
        word.unwrap_or("").to_ascii_lowercase()
    }
}

impl<'a> Element<'a> for Node<'a> {
    fn name(self) -> &'a str {
        let name = self.value().as_element().map_or("", |element| element.name());
        name.strip_prefix("mml:").or_else(|| name.strip_prefix("m:")).unwrap_or(name)
    }

    fn attribute(self, name: &str) -> Option<&'a str> {
        self.value().as_element()?.attrs().find(|(key, _)| *key == name).map(|(_, value)| value)
    }

    fn characters(self) -> Option<&'a str> {
        self.value().as_text().map(|text| &**text)
    }

    fn raw_text(self) -> String {
        self.descendants().filter_map(Element::characters).collect()
    }

    fn elements(self) -> impl Iterator<Item = Self> {
        self.children().filter(|child| child.value().is_element())
    }
}

/// Whether `word` is in `list`, whose words stand between white space.
pub(super) fn is_among(word: &str, list: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| listed.eq_ignore_ascii_case(word))
}

/// Whether a browser, without style sheets, gives the element lines of its own.
#[rustfmt::skip]
pub(super) fn is_block(name: &str) -> bool {
    heading_level(name).is_some() || matches!(name,
        "address" | "article" | "aside" | "blockquote" | "body" | "caption" | "center" | "dd"
        | "details" | "dialog" | "dir" | "div" | "dl" | "dt" | "fieldset" | "figcaption" | "figure"
        | "footer" | "form" | "header" | "hgroup" | "hr" | "legend" | "li" | "listing" | "main"
        | "menu" | "nav" | "ol" | "p" | "plaintext" | "pre" | "search" | "section" | "summary"
        | "table" | "tbody" | "td" | "tfoot" | "th" | "thead" | "tr" | "ul" | "xmp")
}

pub(super) fn heading_level(name: &str) -> Option<u8> {
    match name.as_bytes() {
        [b'h', level @ b'1'..=b'6'] => Some(level - b'0'),
        _ => None,
    }
}

/// Whether the element holds no words for a reader: code, a control, a picture or a player.
#[rustfmt::skip]
pub(super) fn is_wordless(node: Node) -> bool {
    match node.name() {
        "template" => node.attribute("shadowrootmode").is_none(),
        name => matches!(name,
            "audio" | "canvas" | "datalist" | "embed" | "head" | "iframe" | "img" | "input" | "meter"
            | "noembed" | "noframes" | "object" | "progress" | "rp" | "script" | "select" | "style"
            | "svg" | "textarea" | "title" | "video" | "xml"),
    }
}

/// Whether the element's own attributes hide it.
pub(super) fn is_hidden(node: Node) -> bool {
    node.attribute("hidden").is_some_and(|how| how != "until-found")
        || node.style("display") == "none"
        || node.style("visibility") == "hidden"
        || node.style("mso-hide") == "all"
        || matches!(&*node.style("font-size"), "0" | "0px") && node.elements().next().is_none()
        // `hidden md:block` hides only on small screens.
        || node.has_class(&["hidden", "d-none", "is-hidden", "sortkey"])
            && !node.classes().any(|class| class.contains(':') || class.starts_with("d-") && class != "d-none")
}
