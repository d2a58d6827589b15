//! `fathom extract`, which also runs the reader in its child process.

use std::process::Command;
use std::{fs, thread};

use serde_json::Value;
use tiny_http::{Header, Response, Server};

/// The exit status, standard output and standard error. No proxy is set but those in `env`.
fn extract(args: &[&str], env: &[(&str, &str)]) -> (i32, String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_fathom"));
    command.env("LC_ALL", "C");
    for name in ["http_proxy", "all_proxy", "no_proxy"] {
        command.env_remove(name).env_remove(name.to_uppercase());
    }
    let output = command.arg("extract").args(args).envs(env.iter().copied()).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

/// A server whose page says what it was asked for. It also serves as a proxy.
fn serve() -> String {
    let server = Server::http("127.0.0.1:0").unwrap();
    let host = server.server_addr().to_string();
    thread::spawn(move || {
        for request in server.incoming_requests() {
            let page =
                format!("<title>Echo</title><p>Asked for {} 10<sup>6</sup> times.", request.url());
            let header = Header::from_bytes("content-type", "text/html").unwrap();
            request.respond(Response::from_data(page).with_header(header)).unwrap();
        }
    });
    host
}

#[test]
fn a_file_is_printed_or_refused_with_its_name_and_the_cause() {
    let dir = tempfile::tempdir().unwrap();
    let path = |name: &str| dir.path().join(name).to_str().unwrap().to_owned();
    fs::write(path("a.csv"), b"tier;price \x80\r\nhot;0,02\r\n").unwrap();
    fs::write(path("b.pdf"), "%PDF-1.7").unwrap();
    assert_eq!(
        extract(&[&path("a.csv")], &[]),
        (0, "tier | price €\ntier: hot | price €: 0,02\n".into(), "".into())
    );
    for (name, cause) in [("b.pdf", "damaged"), ("c.docx", "no such file")] {
        let (status, text, error) = extract(&[&path(name)], &[]);
        assert!(
            status == 2 && text.is_empty() && error.contains(name) && error.contains(cause),
            "{error}"
        );
    }
}

#[test]
fn an_address_passes_the_guard_only_when_its_host_is_named() {
    let host = serve();
    let url = format!("http://{host}/a");
    let (status, _, error) = extract(&[&url], &[]);
    assert!(status == 2 && error.contains(&format!("--allow-host {host}")), "{error}");
    let (_, json, _) = extract(&[&url, "--allow-host", "127.0.0.1", "--json"], &[]);
    let json: Value = serde_json::from_str(&json).unwrap();
    assert_eq!(
        [&json["url"], &json["title"], &json["text"]],
        [&url, "Echo", "Asked for /a 10⁶ times."]
    );
}

#[test]
fn the_proxy_of_a_scheme_is_used_beside_one_for_all() {
    let proxy = serve();
    let env = [("http_proxy", &*proxy), ("all_proxy", &format!("socks5://{proxy}"))];
    assert_eq!(
        extract(&["http://news.example/a"], &env).1,
        "Asked for http://news.example/a 10⁶ times.\n"
    );
}
