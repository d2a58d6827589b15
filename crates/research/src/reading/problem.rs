//! Why a page or a file could not be read, in both languages.

use std::{fmt, io};

use fathom_documents::Error as Unreadable;
use fathom_evidence::{Language, Rejection};
use fathom_web::Error as Unreachable;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// The most scanned pages that are named.
const MAX_PAGES: usize = 8;

/// What went wrong. Each completes "NAME cannot be read: …".
#[derive(Debug, thiserror::Error)]
pub enum Problem {
    /// The address gave no page.
    Web(#[from] Unreachable),
    /// The bytes gave no text.
    Document(#[from] Unreadable),
    /// The text is no source.
    NoSource(#[from] Rejection),
    /// The file could not be opened.
    File(#[from] io::Error),
    /// The host's fetch failed, in these words.
    Provider(String),
    /// These pages of a PDF are pictures. The others were read.
    PartlyScanned(Vec<u32>),
    /// A path does not say where it starts.
    NotAbsolute,
    /// A path names a device or a pipe.
    NotAFile,
    /// The files before it used up the run's limits: this many entries, or MiB of text.
    OverLimit(usize, usize),
    /// The user has switched reference files off.
    SwitchedOff,
}

/// A cause, for people.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Reason {
    /// In English.
    pub english: String,
    /// In Chinese.
    pub chinese: String,
}

impl Reason {
    /// Its words in `language`.
    pub fn said_in(&self, language: Language) -> &str {
        match language {
            Language::English => &self.english,
            Language::Chinese => &self.chinese,
        }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.explain(Language::English))
    }
}

impl Problem {
    /// As it is stored and shown.
    pub fn reason(&self) -> Reason {
        Reason {
            english: self.explain(Language::English),
            chinese: self.explain(Language::Chinese),
        }
    }

    /// Whether it may be the network's fault, and not the page's.
    pub(crate) fn is_unanswered(&self) -> bool {
        use Unreachable::{Connection, NoSuchHost, Proxy, Timeout, Tls};
        matches!(self, Self::Web(NoSuchHost(_) | Timeout | Tls(_) | Proxy(_) | Connection(_)))
    }

    fn explain(&self, language: Language) -> String {
        let either =
            |english: &dyn fmt::Display, chinese: String| say!(language, "{english}", "{chinese}");
        match self {
            Self::Web(error) => either(error, unreachable_in_chinese(error)),
            Self::Document(error) => either(error, unreadable_in_chinese(error)),
            Self::NoSource(rejection) => either(rejection, rejection_in_chinese(rejection).into()),
            Self::File(error) => match error.kind() {
                io::ErrorKind::NotFound => say!(language, "there is no such file", "文件不存在"),
                io::ErrorKind::PermissionDenied => {
                    say!(language, "permission to open it was denied", "没有打开它的权限")
                }
                _ => say!(language, "it cannot be opened ({error})", "无法打开（{error}）"),
            },
            Self::Provider(words) => {
                say!(language, "the host's fetch failed ({words})", "宿主抓取失败（{words}）")
            }
            Self::PartlyScanned(pages) => {
                let named = pages.iter().take(MAX_PAGES).map(u32::to_string);
                let pages = named
                    .chain((pages.len() > MAX_PAGES).then(|| "…".into()))
                    .collect::<Vec<_>>()
                    .join(", ");
                say!(
                    language,
                    "it is partly scanned, with no text on p. {pages}; the other pages are used",
                    "第 {pages} 页是扫描图片，没有文字；其余各页照常使用"
                )
            }
            Self::NotAbsolute => say!(language, "it is not an absolute path", "不是绝对路径"),
            Self::NotAFile => say!(language, "it is not a file or a folder", "不是文件或目录"),
            Self::OverLimit(entries, mib) => say!(
                language,
                "it and the files after it are past the limit of {entries} files or {mib} MiB of text",
                "它和其后的文件超出了 {entries} 个文件或 {mib} MiB 文本的上限"
            ),
            Self::SwitchedOff => say!(
                language,
                "the setting referenceEnabled is off",
                "设置 referenceEnabled 已关闭"
            ),
        }
    }
}

fn unreachable_in_chinese(error: &Unreachable) -> String {
    match error {
        Unreachable::BadUrl => "它或它跳转到的地址不是 http 或 https 网址".into(),
        Unreachable::Private(host) => format!("{host} 是本机或内网地址，且不在允许访问的主机之列"),
        Unreachable::NoSuchHost(host) => format!("找不到主机 {host}"),
        Unreachable::Status(status) => format!("网站返回 HTTP {status}"),
        Unreachable::Timeout => "网站未能及时响应".into(),
        Unreachable::TooManyRedirects => "跳转次数过多".into(),
        Unreachable::TooLarge(mib) => format!("大小超过 {mib} MiB 的上限"),
        Unreachable::Tls(cause) => format!("无法建立安全连接（{cause}）"),
        Unreachable::Proxy(cause) => format!("代理无法使用（{cause}）"),
        Unreachable::Connection(cause) => format!("连接失败（{cause}）"),
        Unreachable::Cancelled => "已取消".into(),
    }
}

fn unreadable_in_chinese(error: &Unreadable) -> String {
    match error {
        Unreadable::Scanned => "这是扫描件，没有文字；请先做 OCR".into(),
        Unreadable::Password => "有密码保护；请另存一份不带密码的副本".into(),
        Unreadable::Empty => "没有文字".into(),
        Unreadable::Unsupported(kind) => {
            format!("不支持 {kind} 文件；请另存为 PDF、docx、xlsx、pptx、CSV 或文本")
        }
        Unreadable::Damaged(cause) => format!("文件已损坏（{cause}）"),
        Unreadable::TooLarge(mib) => format!("大小超过 {mib} MiB"),
        Unreadable::TooSlow(seconds) => format!("读取用时超过 {seconds} 秒"),
        Unreadable::OutOfMemory(mib) => format!("读取所需内存超过 {mib} MiB"),
        Unreadable::NotStarted(cause) => format!("读取程序无法启动（{cause}）"),
        Unreadable::Crashed(cause) => format!("读取程序崩溃（{cause}）"),
        Unreadable::Cancelled => "已取消".into(),
    }
}

fn rejection_in_chinese(rejection: &Rejection) -> &'static str {
    match rejection {
        Rejection::NotFound => "网站提示页面不存在",
        Rejection::Wall => "需要登录、付费或人机验证",
        Rejection::Empty => "没有文字",
        Rejection::OnlyTitle => "除标题外没有文字",
        Rejection::BadUrl => "网址不是 http 或 https，或长度超过 4,096 字节",
        Rejection::TooLarge => "文本过长",
    }
}
