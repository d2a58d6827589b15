//! The macro that makes a type of the catalogue. The compiler checks that a sentence names only
//! arguments that its notice has.

use crate::Language;

/// One entry of the catalogue, for the plugin, which words notices too.
pub struct Template {
    /// The name of its variant.
    pub name: &'static str,
    /// Its kind of failure.
    pub code: &'static str,
    /// The HTTP status of that kind.
    pub status: u16,
    /// Its sentence in English and in Chinese, with each argument as `{name}`.
    pub sentences: [&'static str; 2],
}

/// What may stand in a sentence.
pub(super) trait Argument {
    fn text(&self, language: Language) -> String;
}

macro_rules! as_written {
    ($($type:ty),*) => {$(
        impl Argument for $type {
            fn text(&self, _: Language) -> String {
                self.to_string()
            }
        }
    )*};
}
as_written!(String, usize, u16, u32, u64);

impl Argument for Vec<String> {
    fn text(&self, language: Language) -> String {
        self.join(&crate::say!(language, ", ", "、"))
    }
}

macro_rules! catalogue {
    ($($code:ident $status:literal {
        $($name:ident { $($argument:ident: $type:ty),* } $english:literal $chinese:literal)*
    })*) => {
        /// An error or a notice. In JSON it is `{"noticeCode": "NoSuchTurn", "turn": 7}`, or a plain
        /// string where it only quotes another program.
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
        #[serde(tag = "noticeCode")]

        pub enum Notice {
            $($(#[doc = $english] $name { $(#[doc = "An argument."] $argument: $type),* },)*)*
            /// See [`Notice::quoting`]. Runs of format 1 stored all their notices like this.
            #[serde(untagged)]
            Quoted(String),
            /// One that a later Fathom has stored.
            #[serde(untagged)]
            Unknown {
                /// Its name, which is all that can be shown.
                #[serde(rename = "noticeCode")]
                name: String,
            },
        }

        /// Every entry.
        pub const TEMPLATES: &[Template] = &[$($(Template {
            name: stringify!($name),
            code: stringify!($code),
            status: $status,
            sentences: [$english, $chinese],
        },)*)*];

        impl Notice {
            /// Its sentence.
            pub fn text(&self, language: Language) -> String {
                match self {
                    $($(Self::$name { $($argument),* } => {
                        $(let $argument = Argument::text($argument, language);)*
                        crate::say!(language, $english, $chinese)
                    })*)*
                    Self::Quoted(words) | Self::Unknown { name: words } => words.clone(),
                }
            }

            pub(super) fn template(&self) -> Option<&'static Template> {
                let name = match self {
                    $($(Self::$name { .. } => stringify!($name),)*)*
                    Self::Quoted(_) | Self::Unknown { .. } => return None,
                };
                TEMPLATES.iter().find(|template| template.name == name)
            }
        }

        impl Argument for Box<Notice> {
            fn text(&self, language: Language) -> String {
                Notice::text(self, language)
            }
        }

        impl Argument for Vec<Notice> {
            fn text(&self, language: Language) -> String {
                let each: Vec<_> = self.iter().map(|notice| notice.text(language)).collect();
                each.join(&crate::say!(language, "; ", "；"))
            }
        }
    };
}
