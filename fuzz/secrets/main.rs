//! Any text, with secrets in place of its `{}`. No secret survives.

#![no_main]

const SECRET: &str = "a1Bc2De3Fg4Hi5Jk6Lm7No8Pq9Rs0TuVwXyZ";
/// What makes it one. Those known by their place need their own line.
const SETTINGS: [(&str, &str); 7] = [
    (" ghp_", ""),
    (" sk-proj-", ""),
    ("(AIza", ""),
    ("\nDB_PASSWORD=", "\n"),
    ("\nAuthorization: Bearer ", "\n"),
    ("\npostgres://app:", "@db/shop\n"),
    (concat!("\n-----BEGIN PRIVATE", " KEY-----\n"), "\n"),
];

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (before, after) = text.split_once("{}").unwrap_or((text, ""));
    // The fuzzer learns the secret from comparisons.
    for (lead, end) in SETTINGS.iter().filter(|_| !text.contains(&SECRET[8..16])) {
        let text = [before, lead, SECRET, end, after].concat();
        let masked = fathom_secrets::mask(&text);
        assert!(!masked.contains(&SECRET[8..16]), "{text:?} gives {masked:?}");
    }
});
