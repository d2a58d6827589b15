//! Turns bytes into text, in the encodings that servers, Windows and Excel use.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

/// How many bytes, from the first that is not ASCII, are looked at to guess an encoding.
const SAMPLE_BYTES: usize = 64 << 10;

/// Decodes by the byte order mark, else as UTF-8 where the bytes are that, else as `declared`,
/// else by a guess. Servers often declare a default, which the bytes then contradict.
pub(crate) fn decode<'a>(bytes: &'a [u8], declared: Option<&'static Encoding>) -> Cow<'a, str> {
    let encoding = utf16(bytes).unwrap_or_else(|| match declared {
        Some(declared) if !declared.is_ascii_compatible() && !is_unicode(declared) => declared,
        _ if is_mostly_utf8(bytes) => UTF_8,
        Some(declared) if declared != UTF_8 => declared,
        _ => guess(bytes),
    });
    encoding.decode(bytes).0
}

fn is_unicode(encoding: &'static Encoding) -> bool {
    encoding.output_encoding() == UTF_8
}

/// UTF-16 shows by its zero bytes: spaces, digits and line ends have one each, on the same side.
fn utf16(bytes: &[u8]) -> Option<&'static Encoding> {
    let units = || bytes.chunks_exact(2).take(2048);
    let is_text = |byte: u8| byte.is_ascii_graphic() || byte.is_ascii_whitespace();
    let little = units().filter(|unit| is_text(unit[0]) && unit[1] == 0).count();
    let big = units().filter(|unit| unit[0] == 0 && is_text(unit[1])).count();
    let enough = (units().count() / 16).max(2);
    [(little, big, UTF_16LE), (big, little, UTF_16BE)].into_iter().find_map(
        |(ours, other, encoding)| (ours >= enough && ours > 2 * other).then_some(encoding),
    )
}

/// A few broken characters, as where a text was cut, do not make it another encoding.
fn is_mostly_utf8(bytes: &[u8]) -> bool {
    if str::from_utf8(bytes).is_ok() {
        return true;
    }
    let (mut whole, mut broken) = (0, 0);
    for chunk in bytes.utf8_chunks() {
        whole += chunk.valid().chars().filter(|ch| !ch.is_ascii()).count();
        broken += usize::from(!chunk.invalid().is_empty());
    }
    whole >= 4 * broken
}

fn guess(bytes: &[u8]) -> &'static Encoding {
    let end = Encoding::ascii_valid_up_to(bytes) + SAMPLE_BYTES;
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&bytes[..end.min(bytes.len())], end >= bytes.len());
    detector.guess(None, Utf8Detection::Deny)
}
