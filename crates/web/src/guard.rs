//! Keeps agents, and the pages that steer them, away from the user's machine and network.

use std::net::{IpAddr, Ipv6Addr};

use fathom_base::Notice;
use url::{Host, Url};

use crate::address::{self, parse_url};
use crate::{Error, lookup, ranges};

/// Refuses local and private addresses, except on the hosts that the user named. By default there are none.
#[derive(Debug, Clone, Default)]
pub struct Guard {
    /// A host without a port is allowed on all of them.
    allowed: Vec<(Host, Option<u16>)>,
}

impl Guard {
    /// A guard that lets these through: each is `host`, `host:port` or a URL. Blank entries are skipped.
    pub fn allowing(hosts: &[impl AsRef<str>]) -> Result<Guard, Notice> {
        let entries = hosts.iter().map(|host| host.as_ref().trim()).filter(|host| !host.is_empty());
        let allowed = entries
            .map(|entry| host_and_port(entry).ok_or(Notice::BadHost { entry: entry.to_owned() }));
        Ok(Guard { allowed: allowed.collect::<Result<_, _>>()? })
    }

    /// The guard of the setting `allowedHosts`, whose entries are parted by spaces, commas or semicolons.
    pub fn of_setting(hosts: &str) -> Result<Guard, Notice> {
        let hosts = hosts.split(|ch: char| ch.is_whitespace() || ",;，；".contains(ch));
        Self::allowing(&Vec::from_iter(hosts))
            .map_err(|error| Notice::InSetting { key: "allowedHosts".into(), cause: error.into() })
    }

    /// Judges an address that something else will fetch, or has fetched. A name is looked up, for a few seconds at most.
    ///
    /// A name that has no address here passes, since the other fetcher may have a proxy.
    pub fn check(&self, url: &str) -> Result<(), Error> {
        self.admit(&parse_url(url)?, lookup::look_up_briefly).map(drop)
    }

    /// The addresses that `url` may be connected at, out of those that `look_up` gives.
    pub(crate) fn admit(
        &self,
        url: &Url,
        look_up: impl FnOnce(&Url) -> Vec<IpAddr>,
    ) -> Result<Vec<IpAddr>, Error> {
        let admitted = match address::host(url) {
            _ if self.allows(url) => Some(look_up(url)),
            Host::Domain(name) if ranges::is_local_name(name) => None,
            Host::Domain(_) => ranges::public_answers(look_up(url)),
            // A fake IP passes only as a name's answer: as a literal, it could stand for any name.
            Host::Ipv4(ip) => ranges::is_public(ip.into()).then(|| vec![ip.into()]),
            Host::Ipv6(ip) => ranges::is_public(ip.into()).then(|| vec![ip.into()]),
        };
        admitted.ok_or_else(|| Error::Private(address::authority(url).to_owned()))
    }

    fn allows(&self, url: &Url) -> bool {
        self.allowed.iter().any(|(host, port)| {
            *host == address::host(url) && port.is_none_or(|port| port == address::port(url))
        })
    }
}

/// Reads `host`, `host:port` or a URL. A pattern or a range is refused, so that it is not taken for a single host.
pub(crate) fn host_and_port(entry: &str) -> Option<(Host, Option<u16>)> {
    if let Ok(address) = entry.parse::<Ipv6Addr>() {
        return Some((Host::Ipv6(address), None));
    }
    let rest = match entry.split_once("://") {
        Some((scheme, rest)) if ["http", "https"].contains(&&*scheme.to_lowercase()) => rest,
        None if entry.parse::<ipnet::IpNet>().is_err() => entry,
        _ => return None,
    };
    // Each scheme hides its own port, so it takes both to tell `host:80` from `host`.
    let [http, https] = ["http", "https"].map(|scheme| Url::parse(&format!("{scheme}://{rest}")));
    let (http, https) = (http.ok()?, https.ok()?);
    let is_name = |name: &str| {
        !name.starts_with('.')
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "-._".contains(c))
    };
    let host = address::host(&http).to_owned();
    http.domain().is_none_or(is_name).then_some((host, http.port().or(https.port())))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Judges `url` as if its name had these addresses. Nothing is looked up or connected to.
    fn admits(guard: &Guard, url: &str, answers: &[&str]) -> bool {
        let answers = answers.iter().map(|answer| answer.parse().unwrap()).collect();
        guard.admit(&parse_url(url).unwrap(), |_| answers).is_ok()
    }

    #[test]
    fn no_spelling_of_a_private_address_passes() {
        let hosts = "127.0.0.1 0x7f.1 2130706433 １２７.０.０.１ 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.0.1 \
            100.64.0.1 198.18.0.1 [::1] [::] [::ffff:10.0.0.1] [64:ff9b::a00:1] [2002:a00:1::] [fe80::1] [fd00::1] \
            localhost LOCALHOST. app.localhost printer.local nas.lan wiki public.example@10.0.0.1";
        for host in hosts.split(' ') {
            assert!(
                !admits(&Guard::default(), &format!("http://{host}/"), &["93.184.216.34"]),
                "{host}"
            );
        }
    }

    #[test]
    fn a_name_passes_only_if_all_its_answers_are_public_or_a_proxy_s_fakes() {
        let site = |answers| admits(&Guard::default(), "https://site.example/", answers);
        assert!(site(&["93.184.216.34", "2606:2800::1"]));
        assert!(site(&["198.18.0.7"]) && site(&["198.19.0.7", "fd12::7"]));
        assert!(!site(&["93.184.216.34", "10.0.0.1"]) && !site(&["::1"]) && !site(&["fc00::1"]));
    }

    #[test]
    fn a_named_host_passes_and_its_neighbours_do_not() {
        let guard = Guard::allowing(&["Wiki.Corp", " http://10.0.0.1:8080/home ", ""]).unwrap();
        let passes = |url| admits(&guard, url, &["10.0.0.9"]);
        assert!(passes("https://wiki.corp./a") && passes("http://10.0.0.1:8080/"));
        assert!(!passes("https://a.wiki.corp/") && !passes("http://10.0.0.1:8081/"));
        for entry in ["*.corp", "10.0.0.0/8", "ftp://a.corp"] {
            assert_eq!(
                Guard::allowing(&[entry]).unwrap_err(),
                Notice::BadHost { entry: entry.into() }
            );
        }
    }
}
