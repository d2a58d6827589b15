//! Word's styles, from which a paragraph or a run inherits what it does not say itself.

use std::collections::HashMap;
use std::iter;

use roxmltree::Node;

use super::package::Xml;

/// Styles may be based on each other in a circle.
const MAX_ANCESTORS: usize = 16;

pub(super) struct Styles<'a>(HashMap<&'a str, Node<'a, 'a>>);

impl<'a> Styles<'a> {
    pub fn of(root: Node<'a, 'a>) -> Self {
        Styles(root.all("style").filter_map(|style| Some((style.get("styleId")?, style))).collect())
    }

    /// The style `id` and those that it is based on.
    pub fn chain(&self, id: Option<&str>) -> impl Iterator<Item = Node<'a, 'a>> {
        let first = id.and_then(|id| self.0.get(id).copied());
        iter::successors(first, |style| self.0.get(style.value("basedOn")?).copied())
            .take(MAX_ANCESTORS)
    }

    /// The properties of a paragraph or a run: its own, and then its styles'.
    pub fn properties<'b>(&'b self, node: Node<'b, 'b>) -> impl Iterator<Item = Node<'b, 'b>> {
        let (set, style) = if node.name() == "p" { ("pPr", "pStyle") } else { ("rPr", "rStyle") };
        let own = node.child(set);
        let inherited = self
            .chain(own.and_then(|own| own.value(style)))
            .filter_map(move |style| style.child(set));
        own.into_iter().chain(inherited)
    }

    pub fn heading_level(&self, paragraph: Node) -> Option<u8> {
        let outline =
            self.properties(paragraph).find_map(|set| set.value("outlineLvl")?.parse::<u8>().ok());
        let by_name = || {
            let style = paragraph.child("pPr")?.value("pStyle")?;
            // Ids are translated, and names are not.
            let name = self
                .chain(Some(style))
                .next()
                .and_then(|style| style.value("name"))
                .unwrap_or(style)
                .to_lowercase();
            if name == "title" {
                Some(1)
            } else {
                name.strip_prefix("heading")?.trim().parse().ok()
            }
        };
        // Level 9 is body text.
        outline.map_or_else(by_name, |level| (level < 9).then(|| level + 1))
    }
}
