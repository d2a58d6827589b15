//! Reads JATS, the XML in which PubMed Central and Europe PMC serve papers in full.
//!
//! Its tables are XHTML and its formulas MathML, so the rest is turned into HTML too and read as that.

use roxmltree::{Node, ParsingOptions};

use crate::builder::{Builder, one_line};
use crate::{Document, Error, Metadata, date, html};

/// No paper nests this deep, and the walk is recursive.
const MAX_DEPTH: usize = 200;
const MATHML: &str = "http://www.w3.org/1998/Math/MathML";
/// The attributes that the HTML reader looks at.
const ATTRIBUTES: &[&str] = &["colspan", "rowspan", "open", "close", "linethickness", "alttext"];

pub(crate) fn read(xml: &str) -> Result<Document, Error> {
    let options = ParsingOptions { allow_dtd: true, ..Default::default() };
    let tree = roxmltree::Document::parse_with_options(xml.trim_start(), options)
        .map_err(Error::damaged)?;
    let article = find(tree.root(), "article").ok_or(Error::Empty)?;
    if article.descendants().any(|node| node.ancestors().nth(MAX_DEPTH).is_some()) {
        return Err(Error::damaged(format!("its elements nest more than {MAX_DEPTH} deep")));
    }
    let front = find(article, "front");
    let about = front.and_then(|front| find(front, "article-meta"));
    let metadata =
        front.zip(about).map(|(front, about)| metadata(front, about)).unwrap_or_default();

    let abstracts = about
        .into_iter()
        .flat_map(|about| about.children())
        .filter(|&node| name(node).ends_with("abstract"));
    // A sub-article is a review or a reply, and not the paper's own words.
    let parts =
        article.children().filter(|&node| matches!(name(node), "body" | "back" | "floats-group"));
    let mut page = String::new();
    abstracts.chain(parts).for_each(|part| write(&mut page, part));
    let mut builder = Builder::default();
    builder.heading(1, metadata.title.as_deref().unwrap_or(""));
    html::write_fragment(&mut builder, &page);
    Ok(builder.finish(metadata))
}

fn metadata(front: Node, about: Node) -> Metadata {
    let is_doi =
        |node: &Node| name(*node) == "article-id" && node.attribute("pub-id-type") == Some("doi");
    let is_author = |node: &Node| {
        let kind =
            node.attribute("contrib-type").or_else(|| node.parent()?.attribute("content-type"));
        name(*node) == "contrib" && kind.is_none_or(|kind| kind.starts_with("author"))
    };
    let is_published = |node: &Node| {
        let kind = node.attribute("pub-type").or(node.attribute("date-type"));
        name(*node) == "pub-date"
            && kind.is_none_or(|kind| {
                matches!(kind, "pub" | "epub" | "ppub" | "epub-ppub" | "collection" | "preprint")
            })
    };
    let dates = about.children().filter(is_published).filter_map(|node| {
        let parts = ["year", "month", "day"].into_iter().map_while(|part| find(node, part)?.text());
        date::parse(&parts.collect::<Vec<_>>().join("-"))
    });
    Metadata {
        title: find(about, "article-title").map(text),
        publisher: find(front, "journal-title").or_else(|| find(front, "publisher-name")).map(text),
        // The earliest of those that are given most fully.
        published: dates.min_by(|a, b| b.len().cmp(&a.len()).then(a.cmp(b))),
        authors: about.descendants().filter(is_author).filter_map(author).collect(),
        doi: about.children().find(is_doi).map(text),
        ..Metadata::default()
    }
}

fn author(contributor: Node) -> Option<String> {
    if let Some(group) = contributor.children().find(|&node| name(node) == "collab") {
        return group.text().map(one_line);
    }
    let parts: Vec<_> = ["given-names", "surname"]
        .iter()
        .filter_map(|part| find(contributor, part)?.text())
        .collect();
    if parts.is_empty() {
        find(contributor, "string-name").map(text)
    } else {
        Some(one_line(&parts.join(" ")))
    }
}

fn text(node: Node) -> String {
    let (mut page, mut builder) = (String::new(), Builder::default());
    write(&mut page, node);
    html::write_fragment(&mut builder, &page);
    one_line(&builder.finish(Metadata::default()).text)
}

fn write(page: &mut String, node: Node) {
    if node.is_text() {
        return *page += &html_escape::encode_text(node.text().unwrap_or(""));
    }
    let parent = node.parent().map_or("", name);
    let heading;
    let tag = match name(node) {
        "" | "object-id" | "alt-text" | "graphic" | "inline-graphic" => return,
        tag if node.tag_name().namespace() == Some(MATHML) => tag,
        // These are forms of one thing.
        "alternatives" | "citation-alternatives" | "name-alternatives" => {
            let forms = ["math", "table", "tex-math", "mixed-citation"];
            let form =
                forms.iter().find_map(|form| node.children().find(|&child| name(child) == *form));
            return form
                .or(node.first_element_child())
                .into_iter()
                .for_each(|form| write(page, form));
        }
        "tex-math" => return *page += &html_escape::encode_text(tex(node.text().unwrap_or(""))),
        "break" => return *page += "<br>",
        "xref" if is_mark(node) => {
            return *page += &html_escape::encode_text(&format!("[{}]", text_content(node).trim()));
        }
        "sup" if node.children().any(|child| name(child) == "xref") => {
            let marks = text_content(node);
            return *page += &html_escape::encode_text(&crate::script::footnote_mark(&marks));
        }
        "label" if parent == "sec" && node.next_sibling_element().map(name) == Some("title") => {
            return;
        }
        "title" if parent != "caption" => {
            let is_section =
                |outer: &Node| matches!(name(*outer), "sec" | "app" | "abstract" | "boxed-text");
            heading = format!("h{}", (node.ancestors().filter(is_section).count() + 1).clamp(2, 6));
            &heading
        }
        "list" => "ul",
        "list-item" | "ref" => "li",
        "code" | "preformat" => "pre",
        "strike" => "del",
        "p" | "title" if is_after_label(node) => "span",
        "p"
        | "title"
        | "sec"
        | "abstract"
        | "trans-abstract"
        | "fig"
        | "table-wrap"
        | "fn"
        | "disp-formula"
        | "disp-quote"
        | "def-item"
        | "verse-line"
        | "boxed-text"
        | "supplementary-material" => "div",
        tag @ ("table" | "thead" | "tbody" | "tfoot" | "tr" | "th" | "td" | "sup" | "sub") => tag,
        "bold" | "italic" | "underline" | "sc" | "monospace" => "span",
        _ => "data",
    };
    *page += &format!("<{tag}");
    for attribute in node.attributes().filter(|attribute| ATTRIBUTES.contains(&attribute.name())) {
        let value = html_escape::encode_double_quoted_attribute(attribute.value());
        *page += &format!(" {}=\"{value}\"", attribute.name());
    }
    *page += ">";
    match node.prev_sibling_element() {
        Some(label) if name(node) == "title" && parent == "sec" && name(label) == "label" => {
            *page += &format!("{} ", html_escape::encode_text(&text_content(label)));
        }
        _ if name(node) == "abstract" && node.children().all(|child| name(child) != "title") => {
            *page += "<h2>Abstract</h2>"
        }
        _ => {}
    }
    // The fields of these have no punctuation between them.
    let is_record = matches!(
        name(node),
        "element-citation" | "citation" | "person-group" | "name" | "def-item"
    );
    for child in node.children() {
        let is_set_off = is_record || name(child) == "label";
        *page += if is_set_off { " " } else { "" };
        write(page, child);
        *page += if is_set_off { " " } else { "" };
    }
    *page += &format!("</{tag}>");
}

/// Whether a reference is a bare mark that the text around it does not put in brackets.
fn is_mark(reference: Node) -> bool {
    let label = text_content(reference);
    let is_bare = label.trim().len() <= 3 && label.trim().chars().all(char::is_alphanumeric)
        || reference.children().any(|child| name(child) == "sup") && !label.contains('[');
    let before =
        reference.prev_siblings().filter(Node::is_text).filter_map(|node| node.text()).take(40);
    let bracket = before
        .flat_map(|text| text.chars().rev())
        .find(|&ch| "[]()".contains(ch) || ch.is_alphanumeric());
    matches!(reference.attribute("ref-type"), Some("bibr" | "fn" | "table-fn"))
        && is_bare
        && !label.trim().is_empty()
        && !matches!(bracket, Some('[' | '('))
}

/// Whether a paragraph goes on the line of its label, as in "Table 1 Doses".
fn is_after_label(node: Node) -> bool {
    let first = node
        .parent()
        .filter(|&outer| name(outer) == "caption" && outer.first_element_child() == Some(node));
    first.unwrap_or(node).prev_sibling_element().map(name) == Some("label")
}

/// PubMed Central wraps each formula in a whole LaTeX document.
fn tex(source: &str) -> &str {
    let body = source.split_once("\\begin{document}").map_or(source, |(_, body)| body);
    body.split("\\end{document}").next().unwrap_or(body)
}

fn text_content(node: Node) -> String {
    node.descendants().filter(Node::is_text).filter_map(|node| node.text()).collect()
}

fn find<'a, 'input>(node: Node<'a, 'input>, wanted: &str) -> Option<Node<'a, 'input>> {
    node.descendants().find(|&node| name(node) == wanted)
}

fn name<'input>(node: Node<'_, 'input>) -> &'input str {
    node.tag_name().name()
}
