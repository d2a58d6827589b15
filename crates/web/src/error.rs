//! Why an address could not be read.

use fathom_base::Notice;
use serde::{Deserialize, Serialize};

/// Each message completes "URL cannot be read: …". None holds a key, a password or a part of an address but its host.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[serde(tag = "code", content = "detail", rename_all = "camelCase")]
#[error("{}", Notice::from(self))]
pub enum Error {
    /// The address, or one that it redirects to, is malformed or has another scheme.
    BadUrl,
    /// The guard refused this host, given as the user would allow it.
    Private(String),
    /// This name has no address.
    NoSuchHost(String),
    /// The last reply had this status.
    Status(u16),
    /// The deadline passed, or the server fell silent.
    Timeout,
    /// The redirects did not end.
    TooManyRedirects,
    /// The body is larger than this many MiB.
    TooLarge(u64),
    /// The certificate or the handshake was refused.
    Tls(String),
    /// The proxy is set wrongly, cannot be reached, or refused.
    Proxy(String),
    /// The connection was refused or broke, or the reply is not HTTP.
    Connection(String),
    /// The caller gave up.
    Cancelled,
}

impl From<&Error> for Notice {
    fn from(error: &Error) -> Self {
        match error.clone() {
            Error::BadUrl => Self::BadUrl {},
            Error::Private(host) => Self::PrivateAddress { host },
            Error::NoSuchHost(host) => Self::NoSuchHost { host },
            Error::Status(status) => {
                Self::HttpStatus { status: format!("{status}{}", reason(status)) }
            }
            Error::Timeout => Self::SiteTimedOut {},
            Error::TooManyRedirects => Self::TooManyRedirects {},
            Error::TooLarge(mib) => Self::BodyTooLarge { mib },
            Error::Tls(detail) => Self::TlsFailed { detail },
            Error::Proxy(detail) => Self::ProxyFailed { detail },
            Error::Connection(detail) => Self::ConnectionFailed { detail },
            Error::Cancelled => Self::ReadingCancelled {},
        }
    }
}

fn reason(status: u16) -> String {
    let status = ureq::http::StatusCode::from_u16(status).ok();
    status.and_then(|status| status.canonical_reason()).map_or(String::new(), |r| format!(" {r}"))
}

impl Error {
    /// The library's failure in our terms. Its messages that repeat the address are dropped.
    pub(crate) fn of(error: ureq::Error) -> Error {
        match error {
            ureq::Error::BadUri(_) | ureq::Error::Http(_) => Error::BadUrl,
            ureq::Error::Timeout(_) => Error::Timeout,
            ureq::Error::ConnectProxyFailed(cause) => Error::Proxy(cause),
            ureq::Error::Tls(cause) => Error::Tls(cause.to_owned()),
            ureq::Error::Rustls(cause) => Error::Tls(cause.to_string()),
            ureq::Error::Io(cause) => match cause.downcast::<rustls::Error>() {
                Ok(cause) => Error::Tls(cause.to_string()),
                Err(cause) => Error::Connection(cause.to_string()),
            },
            other => Error::Connection(other.to_string()),
        }
    }
}
