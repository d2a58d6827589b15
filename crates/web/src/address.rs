//! Addresses as people, models and servers write them.
//!
//! They are read as a browser reads them, so every spelling of an IP address (`0x7f.1`, `2130706433`, full-width digits)
//! is a plain one by the time the guard sees it.

use base64::Engine;
use percent_encoding::{CONTROLS, percent_decode_str, percent_encode};
use url::{Host, Url};

use crate::Error;

/// The http or https address that `text` means, without its fragment. `example.org/page` is taken as https.
pub fn parse_url(text: &str) -> Result<Url, Error> {
    let text = text.trim();
    let text = text.strip_prefix('<').and_then(|text| text.strip_suffix('>')).unwrap_or(text);
    let without_scheme = || {
        let url = Url::parse(&format!("https://{text}")).ok()?;
        let names_a_site = text.starts_with(char::is_alphanumeric)
            && url.username().is_empty()
            && url.host_str()?.contains('.');
        names_a_site.then_some(url)
    };
    Url::parse(text)
        .ok()
        .and_then(for_web)
        .or_else(|| for_web(without_scheme()?))
        .ok_or(Error::BadUrl)
}

/// Where a `Location` header leads. Servers put raw UTF-8 or GBK there, and expect the same bytes back.
pub(crate) fn follow(from: &Url, location: &[u8]) -> Result<Url, Error> {
    let location = percent_encode(location, CONTROLS).to_string();
    from.join(&location).ok().and_then(for_web).ok_or(Error::BadUrl)
}

fn for_web(mut url: Url) -> Option<Url> {
    url.set_fragment(None);
    matches!(url.scheme(), "http" | "https").then_some(url)
}

/// The host, in the one form that is compared: a name has no final dot.
pub(crate) fn host(url: &Url) -> Host<&str> {
    match url.host() {
        Some(Host::Domain(name)) => Host::Domain(name.trim_end_matches('.')),
        Some(literal) => literal,
        None => Host::Domain(""),
    }
}

pub(crate) fn port(url: &Url) -> u16 {
    url.port_or_known_default().unwrap_or_default()
}

/// The host, with the port unless it is the scheme's own.
pub(crate) fn authority(url: &Url) -> &str {
    &url[url::Position::BeforeHost..url::Position::AfterPort]
}

/// Whether `name` is `domain` or a name below it.
pub(crate) fn is_under(name: &str, domain: &str) -> bool {
    name.strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
}

/// The address as it may be shown.
pub fn without_credentials(url: &Url) -> Url {
    let mut url = url.clone();
    // These fail only for an address with no host, which has no credentials either.
    let _ = (url.set_password(None), url.set_username(""));
    url
}

/// The address's user and password, as the value of an `Authorization` header.
pub(crate) fn basic_credentials(url: &Url) -> Option<String> {
    (!url.username().is_empty() || url.password().is_some()).then(|| {
        let pair = format!("{}:{}", url.username(), url.password().unwrap_or_default());
        let pair: Vec<u8> = percent_decode_str(&pair).collect();
        format!("Basic {}", base64::prelude::BASE64_STANDARD.encode(pair))
    })
}
