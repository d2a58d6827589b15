//! Reads what a page says of itself, in `<meta>` tags, JSON-LD and its byline.

use serde_json::Value;

use super::content::Content;
use super::tree::{Element, Node, is_among};
use crate::builder::one_line;
use crate::{Metadata, date};

/// The names of tags, each list from the most trusted to the least.
const TITLES: &str = "citation_title og:title dc.title dcterms.title twitter:title articletitle";
const PUBLISHERS: &str =
    "citation_journal_title citation_conference_title prism.publicationname og:site_name";
const OTHER_PUBLISHERS: &str =
    "citation_publisher dc.publisher dcterms.publisher sitename publisher";
const DATES: &str = "citation_publication_date citation_date citation_online_date prism.publicationdate \
    article:published_time og:article:published_time og:published_time";
const OTHER_DATES: &str = "datepublished dcterms.issued dc.date.issued dc.date dcterms.date dcterms.created \
    pubdate publishdate publish_date publish-date publication_date firstpublishedtime parsely-pub-date sailthru.date date";
const AUTHORS: &str = "dc.creator dcterms.creator author article:author parsely-author";
const DOIS: &str = "citation_doi prism.doi dc.identifier.doi dc.identifier dcterms.identifier";
/// The tools that make documentation, as they name themselves in `<meta name="generator">`.
const GENERATORS: &str = "antora docfx docusaurus docutils doxygen exdoc gitbook javadoc mdbook mintlify mkdocs \
    pdoc rspress rustdoc sphinx starlight vitepress vuepress zensical";
/// Parts of the addresses of the scripts and styles of those that do not.
const ASSETS: &[&str] = &[
    "_static/doctools.js",
    "_static/documentation_options.js",
    "_static/pygments.css",
    "just-the-docs",
    "haddock-bundle",
];
/// A page that waits longer before it moves on is meant to be read.
const MAX_REFRESH_SECONDS: f32 = 10.0;

pub(super) struct Tags<'a> {
    page: Node<'a>,
    /// The name, in lower case, and the content of each `<meta>`.
    metas: Vec<(String, String)>,
    /// The things that JSON-LD describes.
    things: Vec<Value>,
    title: Option<String>,
    refresh: Option<Node<'a>>,
    has_documentation_markup: bool,
}

impl<'a> Tags<'a> {
    pub fn of(page: Node<'a>) -> Self {
        let mut tags = Tags {
            page,
            metas: Vec::new(),
            things: Vec::new(),
            title: None,
            refresh: None,
            has_documentation_markup: false,
        };
        for node in page.descendants() {
            match node.name() {
                "meta" if node.get("http-equiv").eq_ignore_ascii_case("refresh") => {
                    tags.refresh.get_or_insert(node);
                }
                "meta" => {
                    let content = one_line(node.get("content"));
                    let names = ["name", "property", "itemprop"]
                        .into_iter()
                        .flat_map(|key| node.get(key).split_whitespace());
                    let names = names.filter(|_| !content.is_empty()).take(4);
                    tags.metas.extend(names.map(|name| (name.to_lowercase(), content.clone())));
                }
                "script" if node.get("type") == "application/ld+json" => {
                    // Sites leave line ends in strings, which JSON forbids.
                    let json = node.raw_text().replace(char::is_control, " ");
                    tags.add_things(serde_json::from_str(&json).unwrap_or_default());
                }
                "script" | "link" => {
                    let address = node.attribute("src").unwrap_or(node.get("href"));
                    tags.has_documentation_markup |=
                        ASSETS.iter().any(|asset| address.contains(asset));
                }
                "title"
                    if tags.title.is_none()
                        && node.ancestors().all(|outer| outer.name() != "svg") =>
                {
                    tags.title = Some(one_line(&node.raw_text())).filter(|title| !title.is_empty());
                }
                "div" | "nav" => {
                    tags.has_documentation_markup |=
                        is_among(node.get("id"), "__docusaurus VPContent mdbook-body-container")
                            || node.has_class(&[
                                "sphinxsidebar",
                                "rst-content",
                                "sidebar-scrollbox",
                            ]);
                }
                _ => {}
            }
        }
        tags
    }

    fn add_things(&mut self, mut value: Value) {
        match value.get_mut("@graph").map(Value::take).unwrap_or(value) {
            Value::Array(values) => values.into_iter().for_each(|value| self.add_things(value)),
            thing => self.things.push(thing),
        }
    }

    /// Whether the page is one author's article, and not a discussion.
    pub fn is_article(&self) -> bool {
        let is_discussion =
            self.thing(&["DiscussionForumPosting", "QAPage", "SocialMediaPosting"]).is_some();
        !is_discussion
            && (self.thing(&["Article", "BlogPosting"]).is_some()
                || self.all("article:published_time").next().is_some())
    }

    pub fn metadata(&self, content: &Content) -> Metadata {
        let thing = self
            .thing(&["Article", "Posting", "Report", "Dataset"])
            .or_else(|| self.thing(&["Page"]));
        let thing = thing.unwrap_or(&Value::Null);
        let first = |names| self.all(names).next().map(String::from);
        let publisher = first(PUBLISHERS)
            .or_else(|| self.names(&thing["publisher"]).pop())
            .or_else(|| first(OTHER_PUBLISHERS))
            .filter(|name| !name.contains("://"));
        let heading = self
            .page
            .descendants()
            .find(|node| node.name() == "h1")
            .map(|h1| one_line(&h1.raw_text()))
            .filter(|text| !text.is_empty());
        let title = first(TITLES).or_else(|| self.title.clone()).or_else(|| heading.clone());
        let dates =
            self.all(DATES).chain(thing["datePublished"].as_str()).chain(self.all(OTHER_DATES));
        let is_tool = |generator: &str| {
            generator.split(|ch: char| !ch.is_alphabetic()).any(|word| is_among(word, GENERATORS))
        };
        Metadata {
            title: title.map(|title| without_site(title, publisher.as_deref(), heading.as_deref())),
            publisher,
            published: dates
                .filter_map(date::parse)
                .next()
                .or_else(|| super::byline::date(self.page, content)),
            authors: self.authors(thing),
            doi: self.all(DOIS).find_map(doi),
            pdf_url: first("citation_pdf_url"),
            is_documentation: self.has_documentation_markup || self.all("generator").any(is_tool),
            ..Metadata::default()
        }
    }

    /// Where a refresh leads, as the page gives it, unless that is the page's own `address`.
    pub fn redirect(&self, address: &str, is_empty: bool) -> Option<String> {
        let refresh = self.refresh?;
        let (seconds, target) = refresh.get("content").split_once([';', ','])?;
        let target = match target.split_once('=') {
            Some((key, target)) if key.trim().eq_ignore_ascii_case("url") => target,
            _ => target,
        };
        let target = target.trim().trim_matches(['\'', '"']);
        let is_meant =
            seconds.trim().parse().is_ok_and(|seconds: f32| seconds <= MAX_REFRESH_SECONDS)
                && refresh.ancestors().all(|outer| outer.name() != "noscript");
        let is_other = !target.is_empty() && !target.starts_with('#') && target != address;
        (is_other && (is_meant || is_empty)).then(|| target.into())
    }

    /// The contents of the tags with these names, in the order of the names.
    fn all(&self, names: &'static str) -> impl Iterator<Item = &str> {
        let named =
            |name| self.metas.iter().filter(move |meta| meta.0 == name).map(|meta| &*meta.1);
        names.split(' ').flat_map(named)
    }

    /// The first thing whose type ends in one of `kinds`.
    fn thing(&self, kinds: &[&str]) -> Option<&Value> {
        let is_kind = |name: &Value| {
            kinds.iter().any(|kind| name.as_str().is_some_and(|name| name.ends_with(kind)))
        };
        self.things.iter().find(|thing| each(&thing["@type"]).iter().any(is_kind))
    }

    /// The names of the people or organisations in `value`, which may refer to other things.
    fn names(&self, value: &Value) -> Vec<String> {
        let name = |one: &Value| {
            let referred = || {
                self.things
                    .iter()
                    .find(|thing| one["@id"].is_string() && thing["@id"] == one["@id"])
            };
            one.as_str()
                .or(one["name"].as_str())
                .or_else(|| referred()?["name"].as_str())
                .map(|name| one_line(&html_escape::decode_html_entities(name)))
        };
        each(value).iter().take(1000).filter_map(name).filter(|name| !name.is_empty()).collect()
    }

    fn authors(&self, thing: &Value) -> Vec<String> {
        let tagged = |name| self.all(name).map(String::from).collect::<Vec<_>>();
        let lists = [tagged("citation_author"), self.names(&thing["author"])];
        let lists = lists.into_iter().chain(AUTHORS.split(' ').map(tagged)).map(|mut names| {
            names.retain(|name| !name.contains("://"));
            names.dedup();
            names
        });
        lists.into_iter().find(|names| !names.is_empty()).unwrap_or_default()
    }
}

/// JSON-LD writes a list of one without brackets.
fn each(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

/// `Prices` for `Prices | Acme`, where the publisher or the heading shows which part is which.
fn without_site(title: String, publisher: Option<&str>, heading: Option<&str>) -> String {
    let cuts = [" | ", " - ", " – ", " — ", " · ", "_", "|"]
        .into_iter()
        .flat_map(|mark| title.rsplit_once(mark));
    let mut cuts = cuts.map(|(own, site)| (own.trim(), site.trim()));
    let found = cuts.find(|&(own, site)| {
        !own.is_empty()
            && Some(own) != publisher
            && (Some(site) == publisher || Some(own) == heading)
    });
    found.map_or(&*title, |(own, _)| own).to_owned()
}

fn doi(identifier: &str) -> Option<String> {
    let (before, doi) = identifier.split_at(identifier.find("10.")?);
    let (registrant, suffix) = doi[3..].split_once('/')?;
    let is_doi = (before.is_empty() || before.to_lowercase().contains("doi"))
        && registrant.len() >= 4
        && registrant.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.')
        && !suffix.is_empty();
    is_doi.then(|| doi.into())
}
