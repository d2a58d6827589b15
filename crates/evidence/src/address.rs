//! Web addresses: which are acceptable, which name the same page, and which name the same work.

use std::sync::LazyLock;

use regex::Regex;
use url::Url;

const MAX_BYTES: usize = 4096;

/// An `http` or `https` address, without credentials.
pub(crate) fn parse(address: &str) -> Option<Url> {
    let mut url = Url::parse(address.trim()).ok()?;
    url.set_username("").ok()?;
    url.set_password(None).ok()?;
    (matches!(url.scheme(), "http" | "https") && url.as_str().len() <= MAX_BYTES).then_some(url)
}

/// Equal for spellings of one page: scheme, `www.`, a last slash, anchors and tracking parameters aside.
/// Anything that is not a web address, such as a file's path, is its own key.
pub(crate) fn page_key(address: &str) -> String {
    let address = address.trim().trim_start_matches('<').trim_end_matches('>');
    let Some(url) = parse(address) else { return address.replace('\\', "/") };
    let host = url.host_str().unwrap_or("").trim_start_matches("www.");
    let port = url.port().map(|port| format!(":{port}")).unwrap_or_default();
    let mut key = format!("{host}{port}{}", url.path().trim_end_matches('/'));
    for (name, value) in url.query_pairs() {
        if !name.starts_with("utm_") && !["fbclid", "gclid", "spm"].contains(&&*name) {
            key += &format!("&{name}={value}");
        }
    }
    // Single-page sites route by fragment.
    key.extend(url.fragment().filter(|fragment| fragment.starts_with(['/', '!'])));
    key
}

/// Equal for addresses of one work: its archived, mobile and translated pages, and the forms of a DOI, PMID or arXiv id.
pub(crate) fn work_key(address: &str) -> String {
    static REWRITES: LazyLock<Vec<(Regex, &str)>> = LazyLock::new(|| {
        [
            (r"^web\.archive\.org/web/[^/]+/(?:https?://)?(?:www\.)?", ""),
            (r"^(?:[a-z0-9]+\.)*(?:arxiv|alphaxiv)\.org/(?:abs|pdf|html)/(.+?)(?:v[0-9]+)?(?:\.pdf)?$", "arxiv:$1"),
            (r"^(?:(?:dx\.)?doi\.org|[^/]+/doi(?:/abs|/full|/pdf)?)/(10\..+)$", "doi:$1"),
            (r"^pubmed\.ncbi\.nlm\.nih\.gov/([0-9]+)$", "pmid:$1"),
            (r"^(?:m|amp|mobile)\.|/amp$|/index\.html?$", ""),
            (r"/(?:en|zh|ja|ko|de|fr|es|pt|ru)(?:[-_][a-z]{2,4})?(/|$)", "$1"),
        ]
        .map(|(pattern, with)| (Regex::new(pattern).expect("a valid pattern"), with))
        .into()
    });
    let key = page_key(address).to_lowercase();
    REWRITES.iter().fold(key, |key, (pattern, with)| pattern.replace_all(&key, *with).into_owned())
}

/// The domain that its owner registered, such as `bbc.co.uk`. An archived page has its original's.
pub(crate) fn site(address: &str) -> Option<String> {
    let url = parse(address)?;
    let archived = url.path().strip_prefix("/web/").and_then(|rest| parse(rest.split_once('/')?.1));
    let url = archived.filter(|_| url.host_str() == Some("web.archive.org")).unwrap_or(url);
    let host = url.host_str()?;
    let site = url.domain().and_then(|_| psl::domain_str(host)).unwrap_or(host);
    // On these, each account is a publisher.
    let is_shared = ["github.com", "gitlab.com", "gitee.com", "docs.rs"].contains(&site);
    let account = url.path_segments()?.next().filter(|account| is_shared && !account.is_empty());
    Some(account.map_or_else(|| site.to_owned(), |account| format!("{site}/{account}")))
}

/// The address as the target of a Markdown link, which no character in it can end early.
pub(crate) fn link_target(address: &str) -> String {
    let mut target = String::with_capacity(address.len());
    for ch in address.chars() {
        if ch.is_ascii_control() || " ()<>\\`\"|".contains(ch) {
            target += &format!("%{:02X}", ch as u32);
        } else {
            target.push(ch);
        }
    }
    target
}
