//! Where a file's lines end, and what their bytes say.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use crate::text::EncodingGuess;

/// A word or two of GBK can be valid UTF-8 by chance, as 失压 is. This many bytes of it cannot.
const PROOF_OF_UTF8: usize = 18;
/// No text has this many NUL bytes in a row, even in UTF-16.
const HOLE: [u8; 4] = [0; 4];

/// How one file is encoded, if its byte order mark or the config says.
#[derive(Clone, Copy)]
pub struct Script(Option<&'static Encoding>);

impl Script {
    pub fn of(head: &[u8], configured: Option<&'static Encoding>) -> Self {
        Self(Encoding::for_bom(head).map(|(encoding, _)| encoding).or(configured))
    }

    /// The bytes in one code unit.
    fn width(self) -> usize {
        if self.0 == Some(UTF_16LE) || self.0 == Some(UTF_16BE) { 2 } else { 1 }
    }

    /// The length of the whole lines that `bytes` begin with.
    pub fn whole_lines(self, bytes: &[u8]) -> usize {
        let after_last = |end: u8, bytes: &[u8]| {
            if self.width() == 1 {
                return memchr::memrchr(end, bytes).map(|at| at + 1);
            }
            let unit = if self.0 == Some(UTF_16LE) { [end, 0] } else { [0, end] };
            bytes.as_chunks().0.iter().rposition(|&pair| pair == unit).map(|at| at * 2 + 2)
        };
        // A return in the last place may be half of a CRLF.
        let before_last = &bytes[..bytes.len().saturating_sub(self.width())];
        after_last(b'\n', bytes).or_else(|| after_last(b'\r', before_last)).unwrap_or_default()
    }

    /// Where a run of NUL bytes begins. NFS shows one in place of text that has not reached the server yet.
    pub fn hole(self, bytes: &[u8]) -> Option<usize> {
        let short_run = || (self.width() == 1 && bytes.ends_with(&[0])).then(|| bytes.len() - 1);
        memchr::memmem::find(bytes, &HOLE).map(|at| at.next_multiple_of(self.width())).or_else(short_run)
    }

    /// `utf8` remembers a file that has proved to be that. The others go by their source's shared guess.
    pub fn encoding(self, bytes: &[u8], utf8: &mut bool, guess: &mut EncodingGuess) -> &'static Encoding {
        // A line with no end may stop in half a character, which would mislead the guess for good.
        let whole = match str::from_utf8(bytes) {
            Ok(_) => bytes.len(),
            // No byte below a digit is part of a wider character, in UTF-8 or GB18030.
            Err(_) => bytes.iter().rposition(|&byte| byte < b'0').map_or(0, |last| last + 1),
        };
        let evidence = &bytes[..whole];
        let is_ample = || evidence.iter().filter(|byte| !byte.is_ascii()).nth(PROOF_OF_UTF8).is_some();
        *utf8 = *utf8 || is_ample() && str::from_utf8(evidence).is_ok();
        self.0.or(utf8.then_some(UTF_8)).unwrap_or_else(|| guess.feed(evidence))
    }
}

/// Without its runs of NUL bytes.
pub fn decode<'a>(bytes: &'a [u8], encoding: &'static Encoding) -> Cow<'a, str> {
    let text = encoding.decode_without_bom_handling(bytes).0;
    if memchr::memmem::find(bytes, &HOLE).is_some() { text.replace('\0', "").into() } else { text }
}
