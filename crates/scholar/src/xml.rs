//! Reads XML by exact path, since a record's reference list holds other papers' ids under the same names.

use roxmltree::{Document, Node, ParsingOptions};

use crate::paper::squeezed;

/// Parses a document whose root is called `root`. A DOCTYPE is accepted, and its DTD never fetched.
pub(crate) fn parse<'a>(text: &'a str, root: &str) -> Option<Document<'a>> {
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    let document = Document::parse_with_options(text.trim_start(), options).ok()?;
    (document.root_element().tag_name().name() == root).then_some(document)
}

/// The elements at `path` below `node`, as in `Article/AuthorList/Author`. Namespaces are ignored.
pub(crate) fn all<'a, 'i>(node: Node<'a, 'i>, path: &str) -> Vec<Node<'a, 'i>> {
    path.split('/').fold(vec![node], |parents, name| {
        parents
            .iter()
            .flat_map(Node::children)
            .filter(|child| child.tag_name().name() == name)
            .collect()
    })
}

/// The text of the first element at `path`, unless it is empty.
pub(crate) fn text_at(node: Node, path: &str) -> Option<String> {
    all(node, path).into_iter().next().and_then(text)
}

/// All the text inside an element, on one line, unless it is empty.
pub(crate) fn text(node: Node) -> Option<String> {
    let mut text = String::new();
    for inner in node.descendants() {
        if inner.is_text() {
            text += inner.text().unwrap_or("");
        } else if inner.has_tag_name("sup") && text.ends_with(|ch: char| ch.is_ascii_digit()) {
            // 10<sup>5</sup> is not 105.
            text.push('^');
        } else if let Some(operator) = operator_before(inner) {
            text.truncate(text.trim_end().len());
            text.push(operator);
        }
    }
    squeezed(&text)
}

/// What MathML says by position alone: the second part of a power or a fraction.
fn operator_before(node: Node) -> Option<char> {
    node.prev_sibling_element()?;
    match node.parent()?.tag_name().name() {
        "msup" => Some('^'),
        "mfrac" => Some('/'),
        _ => None,
    }
}
