//! Writes a formula once and on one line, as `(a+b)/2` or `x²`.
//!
//! KaTeX, MathJax and Wikipedia each hold a formula up to three times: drawn, as MathML and as TeX.

use super::line::{Gap, Line};
use super::tree::{Element, Node};
use crate::script::{self, operand};

/// Whether `node` is a formula, or one of its copies.
pub(super) fn is_formula(node: Node) -> bool {
    match node.name() {
        "math" | "mjx-container" => true,
        "script" => node.get("type").starts_with("math/tex"),
        "img" => node.classes().any(|class| {
            matches!(class, "math" | "tex" | "latex" | "equation") || class.starts_with("mwe-math")
        }),
        "span" | "div" => node.classes().any(|class| {
            matches!(class, "katex" | "mwe-math-element" | "MathJax")
                || class.starts_with("MathJax_")
        }),
        _ => false,
    }
}

/// The text of `node` if it is a formula. That of a copy is empty.
pub(super) fn formula(node: Node) -> Option<String> {
    if !is_formula(node) {
        return None;
    }
    let is_source = |node: Node| node.name() == "script" && is_formula(node);
    let mut following = node.next_siblings().filter(|node| node.value().is_element()).take(2);
    let is_drawn = node.get("class").contains("MathJax");
    Some(match node.descendants().find(|node| node.name() == "math") {
        _ if is_source(node) => node.raw_text(),
        _ if is_drawn && following.any(is_source) => String::new(),
        Some(math) => match linear(math) {
            text if text.is_empty() => math.get("alttext").into(),
            text if math.get("display") == "block" => format!(" {text} "),
            text => text,
        },
        None => node.descendants().find_map(|node| node.attribute("alt"))?.into(),
    })
}

fn linear(node: Node) -> String {
    if let Some(text) = node.characters() {
        return text.trim().replace(['\u{2061}', '\u{2062}', '\u{2063}', '\u{2064}'], "");
    }
    let parts = || node.elements().map(linear).collect::<Vec<_>>();
    match node.name() {
        "annotation" | "annotation-xml" | "mphantom" | "none" | "mprescripts" => String::new(),
        "mspace" => " ".into(),
        "mtext" => node.raw_text(),
        "semantics" | "maction" => node.elements().next().map(linear).unwrap_or_default(),
        "msqrt" => format!("√{}", operand(&row(node))),
        "mtable" => parts().join("; "),
        "mtr" | "mlabeledtr" => parts().join(" "),
        "mfenced" => {
            let (open, close) = (node.attribute("open"), node.attribute("close"));
            format!("{}{}{}", open.unwrap_or("("), parts().join(", "), close.unwrap_or(")"))
        }
        "mmultiscripts" => multiscripts(node),
        "mfrac" | "mroot" | "msup" | "msub" | "msubsup" | "mover" | "munder" | "munderover" => {
            layout(node, &parts())
        }
        _ => row(node),
    }
}

fn layout(node: Node, parts: &[String]) -> String {
    let (up, down) = (script::power, script::subscript);
    let is_binomial = node.get("linethickness").trim_end_matches(char::is_alphabetic) == "0";
    let is_compound =
        node.elements().next().is_some_and(|base| matches!(base.name(), "mfrac" | "msup"));
    match (node.name(), parts) {
        ("mfrac", [above, below]) if is_binomial => format!("{above} choose {below}"),
        ("mfrac", [above, below]) => format!("{}/{}", operand(above), operand(below)),
        ("mroot", [base, index]) => format!("({base})^(1/{})", operand(index)),
        ("msup", [base, above]) if is_compound => format!("({base}){}", up(above)),
        ("msup" | "mover", [base, above]) => format!("{base}{}", up(above)),
        ("msub" | "munder", [base, below]) => format!("{base}{}", down(below)),
        (_, [base, below, above]) => format!("{base}{}{}", down(below), up(above)),
        _ => parts.join(" "),
    }
}

/// A base with pairs of indices after it, and then those before it, as in `¹⁴C`.
fn multiscripts(node: Node) -> String {
    let children: Vec<_> = node.elements().collect();
    let Some((&base, scripts)) = children.split_first() else { return String::new() };
    let mut sides = scripts.split(|script| script.name() == "mprescripts").map(|side| {
        let forms = [script::subscript, script::power].into_iter().cycle();
        side.iter().zip(forms).map(|(&index, form)| form(&linear(index))).collect::<String>()
    });
    let (after, before) = (sides.next().unwrap_or_default(), sides.next().unwrap_or_default());
    format!("{before}{}{after}", linear(base))
}

fn row(node: Node) -> String {
    let mut line = Line::default();
    let mut after_number = false;
    for child in node.children() {
        let text = linear(child);
        if text.is_empty() && child.characters().is_some() {
            continue;
        }
        // A fraction is set off: 3½ is not 31/2, and ½x is not 1/2x.
        let is_fraction = is_fraction(child);
        let is_word = child.name() == "mi" && text.len() > 1 && text.is_ascii();
        let around = if is_fraction || is_word { Gap::Space } else { Gap::None };
        // TeX's converters may cut one number into several `mn`, as before a power.
        let continues = after_number && matches!(child.name(), "mn" | "msup");
        if !continues && text.starts_with(|ch: char| ch.is_ascii_digit()) {
            line.gap(Gap::Edge);
        }
        line.gap(around);
        line.words(&text);
        line.gap(around);
        after_number = child.name() == "mn";
    }
    line.finish()
}

fn is_fraction(node: Node) -> bool {
    let mut children = node.elements();
    match (node.name(), children.next(), children.next()) {
        ("mrow" | "mstyle", Some(only), None) => is_fraction(only),
        (name, ..) => name == "mfrac",
    }
}
