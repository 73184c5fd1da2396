//! Bytes into text.

use std::borrow::Cow;

use anyhow::{Context, Result};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;

/// The detector reads a few megabytes a second, and has made up its mind long before this many bytes.
const EVIDENCE: usize = 32 * 1024;

/// The likeliest encoding of everything shown so far. One per source lets tiny files share their evidence.
pub struct EncodingGuess {
    detector: EncodingDetector,
    seen: usize,
    likeliest: &'static Encoding,
}

impl Default for EncodingGuess {
    fn default() -> Self {
        Self { detector: EncodingDetector::new(Iso2022JpDetection::Deny), seen: 0, likeliest: encoding_rs::UTF_8 }
    }
}

impl EncodingGuess {
    /// Takes whole lines or whole files. A byte order mark is the decoder's business, and outranks the guess.
    pub fn feed(&mut self, bytes: &[u8]) -> &'static Encoding {
        let text = &bytes[Encoding::ascii_valid_up_to(bytes)..];
        let sample = &text[..text.len().min(EVIDENCE - self.seen)];
        // Even with nothing to read, the detector takes longer than all the rest of a one-alarm file.
        if !sample.is_empty() {
            self.seen += sample.len();
            self.detector.feed(sample, false);
            self.likeliest = self.detector.guess(Some(b"cn"), Utf8Detection::Allow);
        }
        self.likeliest
    }
}

/// The encoding that a user names.
pub fn encoding_named(name: &str) -> Result<&'static Encoding> {
    let known = Encoding::for_label_no_replacement(name.as_bytes());
    known.with_context(|| format!("unknown encoding {name:?}; write utf-8, gbk or utf-16le"))
}

/// The text of a whole file.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    EncodingGuess::default().feed(bytes).decode(bytes).0
}
