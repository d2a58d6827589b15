//! The zip of an Office file: its parts, the links between them, and their XML.

use std::io::{Cursor, Read};

use roxmltree::Node;

use crate::{Error, Metadata, encoding};

/// The largest part, unpacked.
const MAX_PART_MIB: u64 = 200;

pub(super) struct Package<'a>(zip::ZipArchive<Cursor<&'a [u8]>>);

/// A link from one part to another.
pub(super) struct Link {
    pub id: String,
    /// The last word of its type, such as `footnotes`.
    pub kind: String,
    pub target: String,
}

impl<'a> Package<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self, Error> {
        zip::ZipArchive::new(Cursor::new(bytes)).map(Package).map_err(Error::damaged)
    }

    /// The names of its parts, in the order of the zip.
    pub fn names(&self) -> Vec<String> {
        self.0.file_names().map(|name| name.unwrap_or_default().into_owned()).collect()
    }

    /// A part's text. That of a missing part is an element with nothing in it.
    pub fn part(&mut self, name: &str) -> Result<String, Error> {
        let mut bytes = Vec::new();
        let index =
            self.0.index_for_name(name).or_else(|| self.0.index_for_name(&name.replace('/', "\\")));
        let Some(index) = index else { return Ok("<missing/>".into()) };
        let part = self.0.by_index(index).map_err(Error::damaged)?;
        part.take((MAX_PART_MIB << 20) + 1).read_to_end(&mut bytes).map_err(Error::damaged)?;
        if bytes.len() as u64 > MAX_PART_MIB << 20 {
            return Err(Error::TooLarge(MAX_PART_MIB));
        }
        Ok(encoding::decode(&bytes, None).into_owned())
    }

    /// The links of the part `name`, or with an empty name those of the package.
    pub fn links(&mut self, name: &str) -> Result<Vec<Link>, Error> {
        let (folder, file) = name.rsplit_once('/').unwrap_or(("", name));
        let xml = self.part(format!("{folder}/_rels/{file}.rels").trim_start_matches('/'))?;
        let link = |node: Node| {
            let target = node.attribute("Target")?;
            let mut path: Vec<_> = folder.split('/').filter(|_| !target.starts_with('/')).collect();
            for step in target.split('/') {
                match step {
                    ".." => _ = path.pop(),
                    _ => path.push(step),
                }
            }
            path.retain(|step| !matches!(*step, "" | "."));
            let kind = node.attribute("Type")?.rsplit('/').next()?.into();
            Some(Link { id: node.attribute("Id")?.into(), kind, target: path.join("/") })
        };
        Ok(parse(&xml)?.root_element().children().filter_map(link).collect())
    }

    /// The text of the first of `links` that is of this kind.
    pub fn linked(&mut self, links: &[Link], kind: &str) -> Result<String, Error> {
        self.part(links.iter().find(|link| link.kind == kind).map_or("", |link| &link.target))
    }

    /// The name of the part that holds the document or the list of slides.
    pub fn main_part(&mut self) -> Result<String, Error> {
        let main = self.links("")?.into_iter().find(|link| link.kind == "officeDocument");
        main.map(|link| link.target).ok_or(Error::Incomplete)
    }

    pub fn metadata(&mut self) -> Result<Metadata, Error> {
        let xml = self.part("docProps/core.xml")?;
        let tree = parse(&xml)?;
        let property = |name| {
            Some(tree.root_element().child(name)?.text()?.trim().to_owned())
                .filter(|text| !text.is_empty())
        };
        Ok(Metadata {
            title: property("title"),
            authors: property("creator").into_iter().collect(),
            ..Metadata::default()
        })
    }
}

pub(super) fn parse(xml: &str) -> Result<roxmltree::Document<'_>, Error> {
    roxmltree::Document::parse(xml).map_err(Error::damaged)
}

/// What is asked of an element. Names are compared without their namespaces, of which Office has two sets.
pub(super) trait Xml<'a>: Copy {
    fn name(self) -> &'a str;
    fn get(self, attribute: &str) -> Option<&'a str>;
    fn all(self, name: &'static str) -> impl Iterator<Item = Self>;
    /// The id of the link that it refers to.
    fn link(self) -> Option<&'a str>;

    fn child(self, name: &'static str) -> Option<Self> {
        self.all(name).next()
    }

    /// The `val` of a child.
    fn value(self, name: &'static str) -> Option<&'a str> {
        self.child(name)?.get("val")
    }

    /// Whether a child switches something on.
    fn has(self, name: &'static str) -> bool {
        self.child(name)
            .is_some_and(|switch| !matches!(switch.get("val"), Some("0" | "false" | "off")))
    }
}

impl<'a> Xml<'a> for Node<'a, 'a> {
    fn name(self) -> &'a str {
        self.tag_name().name()
    }

    fn get(self, attribute: &str) -> Option<&'a str> {
        self.attributes().find(|found| found.name() == attribute).map(|found| found.value())
    }

    fn all(self, name: &'static str) -> impl Iterator<Item = Self> {
        self.children().filter(move |child| child.name() == name)
    }

    fn link(self) -> Option<&'a str> {
        let is_link = |name: &str| name.ends_with("relationships");
        self.attributes()
            .find(|found| found.namespace().is_some_and(is_link))
            .map(|found| found.value())
    }
}
