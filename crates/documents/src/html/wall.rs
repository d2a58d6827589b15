//! Recognises a page that has nothing to read: a title alone, an app's shell, or a check for robots.

use crate::Document;

/// A longer page that uses one of the phrases is writing about walls.
const MAX_WALL_BYTES: usize = 900;
/// What is left of a short page besides a notice, if it has content of its own.
const MIN_CONTENT_BYTES: usize = 200;
/// How the titles of such pages begin.
const TITLES: &[&str] = &[
    "access denied",
    "access to this page has been denied",
    "are you a robot",
    "attention required",
    "ddos-guard",
    "human verification",
    "just a moment",
    "making sure you're not a bot",
    "pardon our interruption",
    "robot check",
    "vercel security checkpoint",
    "安全验证",
    "百度安全验证",
    "请稍候",
];
const CHALLENGES: &[&str] = &[
    "are you a robot",
    "checking if the site connection is secure",
    "checking your browser",
    "complete the security check",
    "incapsula incident",
    "not a robot",
    "unusual traffic from your",
    "verify you are a human",
    "verify you are human",
    "verifying you are human",
    "完成验证后",
    "完成安全验证",
    "拖动滑块",
    "访问过于频繁",
];
const REQUESTS: &[&str] = &[
    "enable",
    "disabled",
    "required",
    "requires",
    "turn on",
    "not available",
    "启用",
    "开启",
    "禁用",
];

pub(super) fn has_no_content(document: &Document) -> bool {
    if document.text.len() > 2 * MAX_WALL_BYTES {
        return false;
    }
    let title = document.metadata.title.as_deref().unwrap_or("").to_lowercase();
    let text = document.text.to_lowercase();
    let is_wall_title = |wall: &&str| {
        title
            .strip_prefix(wall)
            .is_some_and(|rest| !rest.trim_start().starts_with(char::is_alphanumeric))
    };
    if TITLES.iter().any(is_wall_title) {
        return true;
    }
    if text.len() > MAX_WALL_BYTES {
        return false;
    }
    let asks_for_scripts = |line: &str| {
        (line.contains("javascript") || line.contains("enable js"))
            && REQUESTS.iter().any(|word| line.contains(word))
    };
    let is_filler = |line: &str| {
        let words = line.trim_matches(|ch: char| !ch.is_alphanumeric());
        title.contains(words)
            || matches!(words, "loading" | "redirecting" | "please wait" | "加载中" | "正在加载")
    };
    let rest: usize =
        text.lines().filter(|line| !is_filler(line) && !asks_for_scripts(line)).map(str::len).sum();
    let is_one_heading = document.structure.sections.len() == 1 && !text.contains('\n');
    rest == 0
        || is_one_heading
        || rest < MIN_CONTENT_BYTES && text.lines().any(asks_for_scripts)
        || CHALLENGES.iter().any(|phrase| text.contains(phrase))
}
