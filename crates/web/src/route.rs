//! Where one request connects: to the addresses that the guard admitted, or to a proxy.

use std::env;
use std::net::SocketAddr;

use url::Url;

use crate::lookup::{look_up, look_up_briefly};
use crate::proxy::Proxy;
use crate::{Error, Guard, address};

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
