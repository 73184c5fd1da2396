//! What a log holds besides alarms and their headers.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

/// Fixed-width records are padded with NULs, and a console's log has its colour codes.
pub fn without_padding_or_colour(line: &str) -> Cow<'_, str> {
    static NOISE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\x1b\[[0-9;]*m|\x00+").expect("the pattern is fixed"));
    if memchr::memchr2(0, 0x1b, line.as_bytes()).is_none() {
        return line.into();
    }
    NOISE.replace_all(line, |noise: &Captures| if noise[0].starts_with('\0') { " " } else { "" })
}

/// An empty row, a rule, a comment, or a CIM/E tag.
pub fn is_frame(line: &str) -> bool {
    let line = line.trim_ascii();
    match line.as_bytes() {
        [b'/', b'/', ..] | [b's', b'e', b'p', b'=', _] => true,
        [b'<', .., b'/', b'>'] if line.contains('=') => false,
        [b'<', second, .., b'>'] => !second.is_ascii_digit(),
        [b'0'..=b'9', ..] => false,
        _ => !line.contains(char::is_alphanumeric),
    }
}
