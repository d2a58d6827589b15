//! Text to tokens, by a model's `tokenizer.json`.

use std::error::Error;

use kitoken::{Definition, InsertionPosition, Kitoken, Processing};

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

pub struct Tokenizer {
    inner: Kitoken,
    /// The tokens that open and close every text.
    markers: [u32; 2],
}

impl Tokenizer {
    pub fn new(json: &[u8]) -> Result<Self> {
        use InsertionPosition::{SequenceEnd, SequenceStart, SubSequenceEnd};
        let mut definition = Definition::from_tokenizers_slice(json)?;
        // The file may ask for padding and truncation, which are the model's business here.
        definition.config.processing.retain(|step| matches!(step, Processing::Collapse { .. }));
        let marker = |places: &[InsertionPosition]| {
            let templates = &definition.config.templates;
            let template = templates.iter().find(|template| places.contains(&template.position))?;
            let mut specials = definition.specials.iter();
            Some(specials.find(|special| special.bytes == template.content.as_bytes())?.id)
        };
        let markers = marker(&[SequenceStart]).zip(marker(&[SequenceEnd, SubSequenceEnd]));
        let markers = markers.ok_or("it names no tokens to open and close a text with")?.into();
        Ok(Self { inner: Kitoken::from_definition(definition)?, markers })
    }

    /// At most `most` tokens, the markers included. Text that spells a marker stays text.
    pub fn encode(&self, text: &str, most: usize) -> Result<Vec<u32>> {
        let [open, close] = self.markers;
        let own = self.inner.encode(text, false)?.into_iter().take(most - self.markers.len());
        Ok([open].into_iter().chain(own).chain([close]).collect())
    }
}
