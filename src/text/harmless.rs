//! Keeps text from a log from acting on the terminal that shows it.

use std::borrow::Cow;

fn is_active(c: char) -> bool {
    c.is_control() || matches!(c, '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// One line of plain text: white space becomes a space, and any other control code its `^[` spelling or `?`.
pub fn harmless(text: &str) -> Cow<'_, str> {
    if !text.contains(is_active) {
        return text.into();
    }
    let mut plain = String::with_capacity(text.len() + 4);
    for c in text.chars() {
        match c {
            '\t' | '\n' | '\r' => plain.push(' '),
            '\0'..='\x1f' | '\x7f' => plain.extend(['^', char::from(c as u8 ^ 0x40)]),
            _ if is_active(c) => plain.push('?'),
            _ => plain.push(c),
        }
    }
    plain.into()
}

#[cfg(test)]
mod tests {
    #[test]
    fn control_codes_become_text() {
        assert_eq!(super::harmless("a\tb\x1b[2J\0\u{9b}\u{202e}开关"), "a b^[[2J^@??开关");
    }
}
