//! Replaces phrases, for `<person>`, `<normalize>` and their like.

use rustc_hash::FxHashMap;

use crate::text::capitalised;
use crate::text::is_han;

pub struct Substitutions {
    /// By first character in lower case, longest first.
    phrases: FxHashMap<char, Vec<(String, String)>>,
}

impl Substitutions {
    pub fn new(pairs: Vec<(&str, &str)>) -> Self {
        let mut phrases: FxHashMap<char, Vec<(String, String)>> = FxHashMap::default();
        for (from, to) in pairs {
            if let Some(first) = from.chars().next() {
                phrases.entry(first.to_ascii_lowercase()).or_default().push((from.to_owned(), to.to_owned()));
            }
        }
        phrases.values_mut().for_each(|list| list.sort_by_key(|(from, _)| std::cmp::Reverse(from.len())));
        Self { phrases }
    }

    /// One pass over whole words. A replacement takes the capitals of what it replaces.
    pub fn apply(&self, text: &str) -> String {
        let is_letter = |c: char| c.is_alphanumeric() && !is_han(c);
        let joins = |left: &str, right: &str| left.ends_with(is_letter) && right.starts_with(is_letter);
        let (mut replaced, mut rest) = (String::with_capacity(text.len()), text);
        while let Some(c) = rest.chars().next() {
            let starts_word = !joins(&text[..text.len() - rest.len()], rest);
            let candidates = self.phrases.get(&c.to_ascii_lowercase()).filter(|_| starts_word);
            let found = candidates.into_iter().flatten().find_map(|(from, to)| {
                let (head, tail) = rest.split_at_checked(from.len())?;
                (head.eq_ignore_ascii_case(from) && !joins(head, tail)).then_some((head, to))
            });
            let Some((head, to)) = found else {
                replaced.push(c);
                rest = &rest[c.len_utf8()..];
                continue;
            };
            if joins(&replaced, to) {
                replaced.push(' ');
            } else if head.starts_with(is_letter) && to.starts_with('.') {
                replaced.truncate(replaced.trim_end().len());
            }
            replaced += &match (c.is_uppercase(), head.contains(char::is_lowercase)) {
                (true, false) => to.to_uppercase(),
                (true, true) => capitalised(to),
                (false, _) => to.clone(),
            };
            rest = &rest[head.len()..];
        }
        replaced
    }
}
