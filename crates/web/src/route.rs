//! Where one request connects: to the addresses that the guard admitted, or to a proxy.

use std::env;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs};
use std::time::{Duration, Instant};

use url::{Host, Url};

use crate::address::{self, is_under};
use crate::proxy::Proxy;
use crate::wait::Wait;
use crate::{Error, Guard};

/// A network that is left only through a proxy may never answer for a public name.
const BRIEF_LOOKUP: Duration = Duration::from_secs(5);

pub(crate) struct Route {
    /// The proxy's addresses, or else the site's.
    pub addresses: Vec<SocketAddr>,
    pub proxy: Option<Proxy>,
}

impl Route {
    /// Looks up and judges `url`. It blocks for as long as the system's resolver does.
    pub fn to(url: &Url, guard: Option<&Guard>) -> Result<Route, Error> {
        let variable = |name: &str| Some(env::var_os(name)?.to_string_lossy().into_owned());
        let proxy = Proxy::for_url(url, variable)?;
        let (next, addresses) = match (&proxy, guard) {
            (None, None) => (url, look_up(url)),
            (None, Some(guard)) => (url, guard.admit(url, look_up)?),
            (Some(proxy), _) => {
                guard.map(|guard| guard.admit(url, look_up_briefly)).transpose()?;
                (&proxy.url, look_up(&proxy.url))
            }
        };
        let addresses: Vec<SocketAddr> =
            addresses.into_iter().map(|ip| (ip, address::port(next)).into()).collect();
        match proxy {
            Some(proxy) if addresses.is_empty() => Err(proxy.failed("its host was not found")),
            None if addresses.is_empty() => Err(Error::NoSuchHost(address::host(url).to_string())),
            proxy => Ok(Route { addresses, proxy }),
        }
    }
}

/// The host's addresses, if they come within a few seconds.
pub(crate) fn look_up_briefly(url: &Url) -> Vec<IpAddr> {
    let (url, wait) = (url.clone(), Wait::until(Instant::now() + BRIEF_LOOKUP));
    wait.run(move || Ok(look_up(&url))).unwrap_or_default()
}

/// The host's addresses, or none. Names that RFC 6761 reserves never reach the resolver.
fn look_up(url: &Url) -> Vec<IpAddr> {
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
