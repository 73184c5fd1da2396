//! One spelling for each name, so that Ⅰ母, I母 and 1母, or #1主变 and 1号主变, compare equal.

use unicode_normalization::UnicodeNormalization;

/// Lower case, half width and Arabic numerals, with `#1`, `1#` and `1号` all written `1#`, and PT, TV and 压变 as `pt`.
pub fn fold(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    fold_into(text, |c, _| folded.push(c));
    folded
}

/// A name as a key: folded, with no spaces or punctuation, and 断路器 as 开关.
pub fn fold_name(name: &str) -> String {
    let mut key = fold(name);
    // The first test spares most characters a search of Unicode's tables.
    key.retain(|c| matches!(c, '\u{4e00}'..='\u{9fff}' | '#') || c.is_alphanumeric());
    if key.contains("断路器") { key.replace("断路器", "开关") } else { key }
}

/// Gives each character of the folded text, with the byte offset in `text` of what it came from.
pub fn fold_into(text: &str, mut emit: impl FnMut(char, usize)) {
    let chars = plain_chars(text);
    let at = |i: usize| chars.get(i).map_or('\0', |&(c, _)| c);
    let run = |from: usize, test: fn(char) -> bool| (from..).find(|&i| !test(at(i))).unwrap_or(from);
    let mut i = 0;
    while let Some(&(c, offset)) = chars.get(i) {
        let before = at(i.wrapping_sub(1));
        let mut put = |text: &str| text.chars().for_each(|c| emit(c, offset));
        i = match c {
            'a'..='z' => {
                let end = run(i, |c| c.is_ascii_lowercase());
                let word: [u8; 5] = std::array::from_fn(|k| at(i + k) as u8);
                match &word[..word.len().min(end - i)] {
                    b"i" => put("1"),
                    b"ii" => put("2"),
                    b"iii" => put("3"),
                    b"iv" => put("4"),
                    b"tv" => put("pt"),
                    b"ta" => put("ct"),
                    b"kvi" | b"kvii" => {
                        put("kv");
                        let section = if end - i == 3 { '1' } else { '2' };
                        [' ', section].into_iter().for_each(|c| emit(c, chars[i + 2].1));
                    }
                    _ => chars[i..end].iter().for_each(|&(c, offset)| emit(c, offset)),
                }
                end
            }
            // In `2#3` the mark belongs to the 2.
            '#' if at(i + 1).is_ascii_digit() && (!before.is_ascii_digit() || number_before(&chars[..i]) > 2) => {
                let end = run(i + 1, |c| c.is_ascii_digit());
                if before.is_ascii_digit() {
                    put(" ");
                }
                // `#1101开关` is not unit 1101, but which digits are the unit's cannot be told here.
                chars[i + 1..end].iter().for_each(|&(c, _)| emit(c, offset));
                emit('#', offset);
                end + usize::from(at(end) == '号')
            }
            '号' if before.is_ascii_digit() || numeral(before).is_some() => {
                put("#");
                i + 1
            }
            '压' if at(i + 1) == '变' && !matches!(before, '调' | '升' | '降') => {
                put("pt");
                i + 2
            }
            _ => {
                let counts = matches!(at(i + 1), '段' | '号' | '母' | '回' | '线');
                emit(if counts { numeral(c).unwrap_or(c) } else { c }, offset);
                i + 1
            }
        };
    }
}

fn number_before(chars: &[(char, usize)]) -> usize {
    chars.iter().rev().take(3).take_while(|(c, _)| c.is_ascii_digit()).count()
}

fn numeral(c: char) -> Option<char> {
    let place = ['一', '二', '三', '四', '五', '六', '七', '八', '九'].iter().position(|&numeral| numeral == c)?;
    char::from_digit(place as u32 + 1, 10)
}

fn plain_chars(text: &str) -> Vec<(char, usize)> {
    let mut chars = Vec::with_capacity(text.len());
    for (offset, c) in text.char_indices() {
        match c {
            '\0'..='\x7f' => chars.push((c.to_ascii_lowercase(), offset)),
            '\u{4e00}'..='\u{9fff}' => chars.push((c, offset)),
            'Ⅰ'..='Ⅸ' => chars.extend(char::from_digit(c as u32 - 'Ⅰ' as u32 + 1, 10).map(|c| (c, offset))),
            'Ι' | 'І' => chars.push(('i', offset)),
            _ => chars.extend(c.nfkc().flat_map(char::to_lowercase).map(|c| (c, offset))),
        }
    }
    chars
}

pub fn capitalised(text: &str) -> String {
    let mut chars = text.chars();
    chars.next().into_iter().flat_map(char::to_uppercase).chain(chars).collect()
}

#[cfg(test)]
mod tests {
    use super::fold_name;

    #[test]
    fn a_section_after_kv_keeps_its_own_place() {
        let mut folded = Vec::new();
        super::fold_into("kVII母", |c, offset| folded.push((c, offset)));
        assert_eq!(folded[3..], [('2', 2), ('母', 4)]);
    }

    #[test]
    fn spellings_of_one_name_agree() {
        for spellings in [
            &["10kVⅠ段母线", "10KV I段母线", "10kVI段母线", "10kvΙ段母线", "１０kV一段母线", "10kV 1段母线"][..],
            &["#1主变", "1#主变", "1号主变", "一号主变", "＃１主变"],
            &["Ⅱ母PT断线", "II母TV断线", "2母压变断线"],
            &["锦绣花园#2环网柜03开关", "锦绣花园2＃环网柜03断路器"],
        ] {
            for spelling in spellings {
                assert_eq!(fold_name(spelling), fold_name(spellings[0]), "{spelling}");
            }
        }
        assert_ne!(fold_name("#1主变"), fold_name("#11主变"));
    }
}
