//! The proxy for an address, from the variables that curl and the host read.
//!
//! The HTTP library's own reading takes one proxy for every scheme, and skips one that it cannot parse.

use std::net::IpAddr;

use ipnet::IpNet;
use url::{Host, Url};

use crate::guard::host_and_port;
use crate::{Error, address};

/// A proxy, and the variable that named it.
#[derive(Debug)]
pub(crate) struct Proxy {
    /// Its scheme is `http`, `https`, `socks4a` or `socks5h`: names are always left to the proxy.
    pub url: Url,
    variable: String,
}

impl Proxy {
    /// The proxy that `url` goes through, if any. `env` gives a variable's value.
    pub fn for_url(
        url: &Url,
        env: impl Fn(&str) -> Option<String>,
    ) -> Result<Option<Proxy>, Error> {
        let read = |name: &str| {
            [name.to_owned(), name.to_uppercase()].into_iter().find_map(|name| {
                // `set https_proxy="…"` on Windows keeps the quotation marks.
                let value = env(&name)?.trim().trim_matches(['"', '\'']).to_owned();
                (!value.is_empty()).then_some((name, value))
            })
        };
        if is_loopback(url) || read("no_proxy").is_some_and(|(_, list)| is_exempt(url, &list)) {
            return Ok(None);
        }
        let names: &[&str] = match url.scheme() {
            "https" => &["https_proxy", "all_proxy", "http_proxy"],
            _ => &["http_proxy", "all_proxy"],
        };
        let Some((variable, value)) = names.iter().find_map(|name| read(name)) else {
            return Ok(None);
        };
        match parse(&value) {
            Some(url) => Ok(Some(Proxy { url, variable })),
            // The value is not shown: there is no telling which part of it is a password.
            None => Err(Error::Proxy(format!("{variable} is not an http, https or socks address"))),
        }
    }

    /// Whether a request for `url` is handed to it whole, and not sent through a tunnel.
    pub fn forwards(&self, url: &Url) -> bool {
        url.scheme() == "http" && self.url.scheme().starts_with("http")
    }

    /// The error for a failure of this proxy.
    pub fn failed(&self, cause: &str) -> Error {
        Error::Proxy(format!("{} in {}: {cause}", address::authority(&self.url), self.variable))
    }
}

fn parse(value: &str) -> Option<Url> {
    let (scheme, rest) = value.split_once("://").unwrap_or(("http", value));
    let scheme = match &*scheme.to_lowercase() {
        "http" => "http",
        "https" => "https",
        "socks4" | "socks4a" => "socks4a",
        "socks" | "socks5" | "socks5h" => "socks5h",
        _ => return None,
    };
    // People leave `#`, `/` and `@` unescaped in a password, so the host is what follows the last `@`.
    let (credentials, place) = rest.rsplit_once('@').unwrap_or(("", rest));
    let (user, password) = credentials.split_once(':').unwrap_or((credentials, ""));
    let (host, port) = host_and_port(place)?;
    let mut url = Url::parse(&format!("{scheme}://{host}")).ok()?;
    url.set_port(port.or(scheme.starts_with("socks").then_some(1080))).ok()?;
    url.set_username(user).ok()?;
    url.set_password(Some(password).filter(|password| !password.is_empty())).ok()?;
    Some(url)
}

fn is_loopback(url: &Url) -> bool {
    match address::host(url) {
        Host::Domain(name) => address::is_under(name, "localhost"),
        Host::Ipv4(ip) => ip.is_loopback() || ip.is_unspecified(),
        Host::Ipv6(ip) => ip.to_canonical().is_loopback() || ip.is_unspecified(),
    }
}

/// Whether `no_proxy` lists the address: by `*`, a domain, an IP address, a range or `10.*`.
fn is_exempt(url: &Url, list: &str) -> bool {
    let host = address::host(url);
    let ip: Option<IpAddr> = match host {
        Host::Domain(_) => None,
        Host::Ipv4(ip) => Some(ip.into()),
        Host::Ipv6(ip) => Some(ip.into()),
    };
    list.split([',', ';', ' ']).any(|entry| {
        if let Ok(range) = entry.parse::<IpNet>() {
            return ip.is_some_and(|ip| range.contains(&ip));
        }
        if let Some(start) = entry.strip_suffix('*') {
            return start.is_empty() || ip.is_some_and(|ip| ip.to_string().starts_with(start));
        }
        host_and_port(entry.trim_start_matches(['*', '.'])).is_some_and(|(listed, port)| {
            let is_listed = match (&host, &listed) {
                (Host::Domain(name), Host::Domain(domain)) => address::is_under(name, domain),
                _ => listed == host,
            };
            is_listed && port.is_none_or(|port| port == address::port(url))
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(url: &str, variables: &str) -> Result<Option<String>, Error> {
        let env = |name: &str| {
            Some(
                variables
                    .split(' ')
                    .find_map(|set| set.strip_prefix(name)?.strip_prefix('='))?
                    .to_owned(),
            )
        };
        Ok(Proxy::for_url(&url.parse().unwrap(), env)?.map(|proxy| proxy.url.into()))
    }

    #[test]
    fn variables_are_read_as_users_set_them() {
        let clash = "https_proxy=http://127.0.0.1:7890 all_proxy=socks5://127.0.0.1:7891";
        for (url, variables, proxy) in [
            ("https://a.example/", clash, Some("http://127.0.0.1:7890/")),
            ("http://a.example/", clash, Some("socks5h://127.0.0.1:7891")),
            ("http://127.0.0.1:1/", clash, None),
            ("https://a.example/", "HTTPS_PROXY=p.example:3128", Some("http://p.example:3128/")),
            (
                "https://a.example/",
                "https_proxy=http://me:p#ss@p.example:1",
                Some("http://me:p%23ss@p.example:1/"),
            ),
            ("http://a.example/", "https_proxy=p.example:1", None),
            ("https://b.a.example/", "https_proxy=p.example:1 NO_PROXY=x,.a.example", None),
            (
                "https://ba.example/",
                "https_proxy=p.example:1 no_proxy=a.example",
                Some("http://p.example:1/"),
            ),
            ("https://10.1.2.3/", "https_proxy=p.example:1 no_proxy=10.0.0.0/8", None),
        ] {
            assert_eq!(
                chosen(url, variables),
                Ok(proxy.map(String::from)),
                "{url} with {variables}"
            );
        }
    }

    #[test]
    fn a_proxy_that_cannot_be_used_is_not_passed_by() {
        let error = chosen("https://a.example/", "https_proxy=ftp://me:secret@p.example")
            .unwrap_err()
            .to_string();
        assert!(error.contains("https_proxy") && !error.contains("secret"), "{error}");
    }
}
