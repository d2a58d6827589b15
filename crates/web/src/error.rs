//! Why an address could not be read.

use serde::{Deserialize, Serialize};

/// Each message completes "URL cannot be read: …". None holds a key, a password or a part of an address but its host.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[serde(tag = "code", content = "detail", rename_all = "camelCase")]
pub enum Error {
    /// The address, or one that it redirects to, is malformed or has another scheme.
    #[error("it is not an http or https address, or it redirects to one that is not")]
    BadUrl,
    /// The guard refused this host, given as the user would allow it.
    #[error("{0} is a local or private address, and is not among the allowed hosts")]
    Private(String),
    /// This name has no address.
    #[error("the host {0} was not found")]
    NoSuchHost(String),
    /// The last reply had this status.
    #[error("the site answered HTTP {0}{reason}", reason = reason(*.0))]
    Status(u16),
    /// The deadline passed, or the server fell silent.
    #[error("the site did not answer in time")]
    Timeout,
    /// The redirects did not end.
    #[error("it redirects too many times")]
    TooManyRedirects,
    /// The body is larger than this many MiB.
    #[error("it is larger than the limit of {0} MiB")]
    TooLarge(u64),
    /// The certificate or the handshake was refused.
    #[error("no secure connection could be made ({0})")]
    Tls(String),
    /// The proxy is set wrongly, cannot be reached, or refused.
    #[error("the proxy cannot be used ({0})")]
    Proxy(String),
    /// The connection was refused or broke, or the reply is not HTTP.
    #[error("the connection failed ({0})")]
    Connection(String),
    /// The caller gave up.
    #[error("it was cancelled")]
    Cancelled,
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
