//! Which IP addresses and names belong to the public internet, by IANA's registries of special addresses and names.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use crate::address::is_under;

/// Domains that only a local network answers for.
const LOCAL_DOMAINS: [&str; 8] =
    ["localhost", "localdomain", "local", "internal", "home.arpa", "lan", "home", "corp"];

/// Whether a name is local whatever it resolves to here. A proxy would resolve it on its own network.
pub(crate) fn is_local_name(name: &str) -> bool {
    !name.contains('.') || LOCAL_DOMAINS.iter().any(|domain| is_under(name, domain))
}

pub(crate) fn is_public(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => is_public_v4(address),
        IpAddr::V6(address) => match (embedded_v4(address), address.segments()) {
            (Some(inner), _) => is_public_v4(inner),
            // Teredo, benchmarks and other protocols' own; then the two ranges for documentation.
            (None, [0x2001, 0..0x200 | 0xdb8, ..] | [0x3fff, 0..0x1000, ..]) => false,
            (None, [first, ..]) => (0x2000..0x4000).contains(&first),
        },
    }
}

fn is_public_v4(address: Ipv4Addr) -> bool {
    let is_special = matches!(
        address.octets(),
        // "This network", carrier-grade NAT, protocols' own, benchmarks, and multicast and above.
        [0, ..] | [100, 64..128, ..] | [192, 0, 0, _] | [198, 18 | 19, ..] | [224..=255, ..]
    );
    !(is_special
        || address.is_loopback()
        || address.is_private()
        || address.is_link_local()
        || address.is_documentation())
}

/// The IPv4 address that a mapped, NAT64 or 6to4 address leads to.
fn embedded_v4(address: Ipv6Addr) -> Option<Ipv4Addr> {
    match address.segments() {
        [0, 0, 0, 0, 0, 0xffff, high, low]
        | [0x64, 0xff9b, 0, 0, 0, 0, high, low]
        | [0x2002, high, low, ..] => Some((u32::from(high) << 16 | u32::from(low)).into()),
        _ => None,
    }
}

/// Whether a fake-IP proxy, such as Clash, mihomo or sing-box, gives out this address for a name.
fn is_fake(address: IpAddr) -> bool {
    matches!(address, IpAddr::V4(address) if matches!(address.octets(), [198, 18 | 19, ..]))
}

/// Those of a name's addresses that may be connected to, or `None` if the name leads somewhere private.
pub(crate) fn public_answers(mut addresses: Vec<IpAddr>) -> Option<Vec<IpAddr>> {
    // Such a proxy's IPv6 answers look like those of a local network. Its IPv4 answer serves as well.
    if addresses.iter().any(|address| is_fake(*address)) {
        addresses.retain(IpAddr::is_ipv4);
    }
    addresses.iter().all(|&address| is_public(address) || is_fake(address)).then_some(addresses)
}
