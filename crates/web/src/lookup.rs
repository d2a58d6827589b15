//! From a host's name to its addresses.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, ToSocketAddrs};
use std::time::{Duration, Instant};

use url::{Host, Url};

use crate::address::{self, is_under};
use crate::wait::Wait;

/// A network that is left only through a proxy may never answer for a public name.
const BRIEF_LOOKUP: Duration = Duration::from_secs(5);

/// The host's addresses, if they come within a few seconds.
pub(crate) fn look_up_briefly(url: &Url) -> Vec<IpAddr> {
    let (url, wait) = (url.clone(), Wait::until(Instant::now() + BRIEF_LOOKUP));
    wait.run(move || Ok(look_up(&url))).unwrap_or_default()
}

/// The host's addresses, or none. Names that RFC 6761 reserves never reach the resolver.
pub(crate) fn look_up(url: &Url) -> Vec<IpAddr> {
    match address::host(url) {
        Host::Ipv4(ip) => vec![ip.into()],
        Host::Ipv6(ip) => vec![ip.into()],
        Host::Domain(name) if is_under(name, "example") || is_under(name, "invalid") => Vec::new(),
        Host::Domain(name) if is_under(name, "localhost") => {
            vec![Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into()]
        }
        Host::Domain(name) => {
            (name, 0).to_socket_addrs().into_iter().flatten().map(|found| found.ip()).collect()
        }
    }
}
