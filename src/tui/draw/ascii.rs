//! Stand-ins for the characters that Chinese terminals draw two cells wide and others one.

use unicode_normalization::UnicodeNormalization;

/// One ASCII character for one narrow character, so that nothing in its row moves.
pub(super) fn stand_in(c: char) -> char {
    match c {
        '─' | '━' | '═' | '╌' | '┄' | '┈' | '—' | '–' | '▔' => '-',
        '│' | '║' | '╎' | '┆' | '┊' | '▏' | '▕' => '|',
        '╱' => '/',
        '╲' => '\\',
        '╳' | '×' | '✗' | '✕' => 'x',
        '▁' => '_',
        '▂' | '░' | '·' => '.',
        '▃' | '▄' | '▒' => ':',
        '▅' | '▆' | '≠' => '=',
        '\u{2580}'..='\u{259f}' | '■' | '┃' => '#',
        '\u{2500}'..='\u{257f}' | '±' => '+',
        '●' | '•' | '◆' | '★' => '*',
        '○' | '□' | '◇' | '◯' | '°' => 'o',
        '✓' | '√' | '↓' | '▼' | '▾' => 'v',
        '↑' | '▲' | '▴' => '^',
        '→' | '▶' | '▸' | '›' | '»' | '↳' | '≥' => '>',
        '←' | '◀' | '◂' | '‹' | '«' | '≤' => '<',
        '\u{a0}' => ' ',
        '…' | '≈' => '~',
        '“' | '”' => '"',
        '‘' | '’' => '\'',
        'Ι' | 'І' => 'I',
        'Ⅰ'..='Ⅸ' => char::from_digit(c as u32 - 'Ⅰ' as u32 + 1, 10).unwrap_or('?'),
        _ => c.nfkd().find(char::is_ascii_graphic).unwrap_or('?'),
    }
}
