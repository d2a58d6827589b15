//! Decides whether what a tool returned is a source at all, and how far its origin can be trusted.
//!
//! A grade says where a text comes from, never whether it is right.

use fathom_base::Notice;
use fathom_documents::{Document, MAX_TEXT_BYTES};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::address;
use crate::capture::{Capture, SourceKind};
use crate::text::{one_line, weight};

/// A page with more text than this has content of its own, even if it also asks the reader to sign in.
const NOTICE_WEIGHT: usize = 800;
/// The same for a page whose title is that of an error or a login form, which may come with long menus.
const TITLED_NOTICE_WEIGHT: usize = 6000;

/// How far a source's origin can be trusted. The best sorts first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Quality {
    /// A published paper, a project's own documentation, or the site of a government, university, standards body or journal.
    High,
    /// Any other page, a preprint, or a local file.
    Medium,
    /// A forum, social or self-publishing site, or a paper that was retracted or questioned.
    Low,
    /// Only a search result's snippet was seen.
    Snippet,
}

/// Why something a tool returned is not a source.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("{}", Notice::from(self))]
pub enum Rejection {
    /// An error page sent with a success status.
    NotFound,
    /// A login form, paywall or robot check.
    Wall,
    /// There is nothing to quote.
    Empty,
    /// Nothing of it arrived but its title.
    OnlyTitle,
    /// It could not be linked to safely.
    BadUrl,
    /// It is over the size limit.
    TooLarge,
}

impl From<&Rejection> for Notice {
    fn from(error: &Rejection) -> Self {
        match error.clone() {
            Rejection::NotFound => Self::NotFoundPage {},
            Rejection::Wall => Self::Wall {},
            Rejection::Empty => Self::NoText {},
            Rejection::OnlyTitle => Self::OnlyTitle {},
            Rejection::BadUrl => Self::UnlinkableUrl {},
            Rejection::TooLarge => Self::TextTooLarge { mib: MAX_TEXT_BYTES >> 20 },
        }
    }
}

impl Capture {
    /// Fails unless it would be stored as a source.
    pub fn check(&self) -> Result<(), Rejection> {
        grade(self).map(drop)
    }
}

const NOT_FOUND_PHRASES: &str = "page not found|404 not found|error 404|404 error|page does not exist|page doesn't exist|\
    page could not be found|page cannot be found|page can't be found|page you requested|page you are looking for|\
    page you're looking for|页面不存在|页面未找到|找不到页面|找不到该页|网页不存在|内容已被删除|内容已被发布者删除";
const NOT_FOUND_TITLES: &str =
    "404|not found|page not found|404 not found|error 404|页面不存在|页面未找到";
const WALL_PHRASES: &str = "sign in to continue|log in to continue|login to continue|sign in to read|log in to read|\
    sign in to view|log in to view|please sign in|please log in|please login|must be logged in|must log in|login required|\
    subscribe to continue|subscribe to read|for subscribers only|forgot password|forgot your password|\
    verify you are human|are you a robot|checking your browser|please enable javascript|enable javascript and cookies|\
    请登录|请先登录|登录后查看|登录后可|登录后继续|登录以继续|扫码登录|忘记密码|订阅后阅读|请完成验证|请完成安全验证|请输入验证码";
const WALL_TITLES: &str = "sign in|log in|login|sign up|access denied|403 forbidden|just a moment...|attention required!|\
    登录|用户登录|安全验证";

const HIGH_SITES: &str = "gov edu mil int gov.cn edu.cn ac.cn gov.uk ac.uk nhs.uk gov.au edu.au gc.ca go.jp ac.jp gov.hk \
    edu.hk edu.tw gov.sg europa.eu un.org oecd.org imf.org worldbank.org w3.org ietf.org rfc-editor.org iso.org unicode.org \
    ieee.org acm.org aclanthology.org nature.com science.org cell.com nejm.org thelancet.com bmj.com jamanetwork.com \
    pnas.org plos.org sciencedirect.com springer.com wiley.com cochranelibrary.com";
const LOW_SITES: &str = "reddit.com quora.com medium.com substack.com blogspot.com wordpress.com tumblr.com x.com twitter.com \
    facebook.com instagram.com tiktok.com youtube.com linkedin.com pinterest.com news.ycombinator.com dev.to zhihu.com \
    weibo.com csdn.net jianshu.com douban.com xiaohongshu.com bilibili.com toutiao.com mp.weixin.qq.com \
    baijiahao.baidu.com zhidao.baidu.com tieba.baidu.com wenku.baidu.com";

/// The first label of a host, or first folder of a path, under which projects keep their manuals.
const DOCUMENTATION_NAMES: &str = "docs documentation manual";
const DOCUMENTATION_SITES: &str = "readthedocs.io readthedocs.org pkg.go.dev doc.rust-lang.org learn.microsoft.com \
    developer.apple.com developer.android.com developers.google.com help.aliyun.com";
/// Hosts that are named like documentation, where anyone may put a document.
const SHARED_DOCUMENT_SITES: &str = "docs.google.com docs.qq.com";

/// Grades a capture, or says why it is no source.
pub(crate) fn grade(capture: &Capture) -> Result<Quality, Rejection> {
    let text = &capture.document.text;
    if text.len() > MAX_TEXT_BYTES {
        return Err(Rejection::TooLarge);
    }
    if !text.contains(char::is_alphanumeric) {
        return Err(Rejection::Empty);
    }
    match capture.kind {
        SourceKind::File => return Ok(Quality::Medium),
        SourceKind::Conversation => return Ok(Quality::Low),
        _ => {}
    }
    address::parse(&capture.url).ok_or(Rejection::BadUrl)?;
    if capture.kind != SourceKind::Abstract {
        reject_notice(&capture.document)?;
    }
    if capture.kind == SourceKind::Page && is_only_title(&capture.document) {
        return Err(Rejection::OnlyTitle);
    }
    let among = |sites| is_among(&capture.url, sites);
    let work = &capture.work;
    // 10.48550 is arXiv's own DOI prefix, which every preprint has.
    let published =
        work.pmid.is_some() || work.doi.as_ref().is_some_and(|doi| !doi.starts_with("10.48550/"));
    Ok(match capture.kind {
        SourceKind::Snippet => Quality::Snippet,
        _ if work.retracted || work.concern || among(LOW_SITES) => Quality::Low,
        _ if published || among(HIGH_SITES) || is_documentation(capture) => Quality::High,
        _ => Quality::Medium,
    })
}

/// Whether it is a project's own documentation, by the tool that made it or by its address.
pub(crate) fn is_documentation(capture: &Capture) -> bool {
    let Some(url) = address::parse(&capture.url) else { return false };
    let host = url.host_str().and_then(|host| host.split('.').next());
    let folder = url.path_segments().and_then(|mut folders| folders.next());
    let is_named = |name: &str| DOCUMENTATION_NAMES.split(' ').any(|known| known == name);
    capture.kind == SourceKind::Page
        && !is_among(&capture.url, LOW_SITES)
        && !is_among(&capture.url, SHARED_DOCUMENT_SITES)
        && (capture.document.metadata.is_documentation
            || is_among(&capture.url, DOCUMENTATION_SITES)
            || host.is_some_and(is_named)
            || folder.is_some_and(is_named))
}

fn is_among(address: &str, sites: &str) -> bool {
    let url = address::parse(address);
    let host = format!(".{}", url.as_ref().and_then(|url| url.host_str()).unwrap_or(""));
    sites.split(' ').any(|site| host.strip_suffix(site).is_some_and(|rest| rest.ends_with('.')))
}

fn is_only_title(Document { metadata, structure, text }: &Document) -> bool {
    let title = metadata.title.as_deref().map(one_line).unwrap_or_default();
    let is_heading = |line: &str| {
        structure.sections.first().is_some_and(|section| section.heading(text) == line)
    };
    text.lines().map(str::trim).all(|line| title.contains(line) || is_heading(line))
}

fn reject_notice(document: &Document) -> Result<(), Rejection> {
    if document.text.len() > 2 * TITLED_NOTICE_WEIGHT {
        return Ok(());
    }
    let text = one_line(&document.text).to_lowercase().replace('’', "'");
    let length = weight(&text);
    let title = document.metadata.title.as_deref().unwrap_or("").to_lowercase().replace(" - ", "|");
    let is = |phrases: &str, titles: &str| {
        let titled = |part: &str| titles.split('|').any(|title| title == part.trim());
        (length < NOTICE_WEIGHT && phrases.split('|').any(|phrase| text.contains(phrase)))
            || (length < TITLED_NOTICE_WEIGHT && title.split(['|', '·', '–', '—']).any(titled))
    };
    if is(NOT_FOUND_PHRASES, NOT_FOUND_TITLES) {
        Err(Rejection::NotFound)
    } else if is(WALL_PHRASES, WALL_TITLES) {
        Err(Rejection::Wall)
    } else {
        Ok(())
    }
}
