//! What a name and a `Content-Type` header say of some bytes.

use encoding_rs::Encoding;
use serde::{Deserialize, Serialize};

/// What is known of some bytes besides themselves. Any of it may be wrong.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Hints {
    /// The file's name, or the page's address.
    pub name: String,
    /// The `Content-Type` header, with any charset.
    pub content_type: Option<String>,
}

impl Hints {
    /// The name's extension in lower case, without any `.gz`. It is empty if there is none.
    pub(crate) fn extension(&self) -> String {
        let path = match self.name.split_once("://") {
            Some((_, address)) => {
                let address = address.split(['?', '#']).next().unwrap_or("");
                address.split_once('/').map_or("", |(_host, path)| path)
            }
            None => &self.name,
        };
        let file = path.rsplit(['/', '\\']).next().unwrap_or("").to_ascii_lowercase();
        let file = file.strip_suffix(".gz").unwrap_or(&file);
        file.rsplit_once('.').map_or("", |(_, extension)| extension).to_owned()
    }

    /// The content type in lower case, without parameters. It is empty if there is none.
    pub(crate) fn media_type(&self) -> String {
        let header = self.content_type.as_deref().unwrap_or("");
        header.split([';', ',']).next().unwrap_or("").trim().to_ascii_lowercase()
    }

    /// The encoding that the content type declares.
    pub(crate) fn charset(&self) -> Option<&'static Encoding> {
        let mut parameters = self.content_type.as_ref()?.split([';', ',']);
        let label = parameters.find_map(|parameter| {
            let (name, value) = parameter.split_once('=')?;
            name.trim().eq_ignore_ascii_case("charset").then_some(value)
        })?;
        Encoding::for_label_no_replacement(label.trim_matches(['"', '\'', ' ']).as_bytes())
    }
}
