//! Labelled sentences in files: a character and its BIO or BMES tag on each line, or `[kind:words]` in running text.

use std::io::Write;

use anyhow::{Context, Result, bail, ensure};

use super::{Sentence, Span, Tags};

/// `origin` names the file in errors.
pub fn read_labelled(text: &str, origin: &str) -> Result<Vec<Sentence>> {
    let lines = || text.lines().zip(1..).filter(|(line, _)| !line.starts_with("-DOCSTART-"));
    let first = lines().find(|(line, _)| !line.trim().is_empty());
    let sentences = if first.is_some_and(|(line, _)| line.contains('[') && line.contains(':')) {
        let read = |(line, number)| Sentence::from_marked(line).with_context(|| format!("{origin}:{number}"));
        lines().filter(|(line, _)| !line.trim().is_empty()).map(read).collect::<Result<_>>()?
    } else {
        let mut columns = Columns::default();
        for (line, number) in lines() {
            columns.push(line).with_context(|| format!("{origin}:{number}"))?;
        }
        columns.end_sentence();
        columns.sentences
    };
    ensure!(!sentences.is_empty(), "{origin} has no sentences");
    Ok(sentences)
}

#[derive(Default)]
struct Columns {
    sentences: Vec<Sentence>,
    current: Sentence,
    /// Whether the last span may go on.
    open: bool,
}

impl Columns {
    fn push(&mut self, line: &str) -> Result<()> {
        let cells: Vec<&str> = line.split_whitespace().collect();
        let (word, tag) = match cells[..] {
            [] => {
                self.end_sentence();
                return Ok(());
            }
            [tag] if line.starts_with(char::is_whitespace) => (" ", tag),
            [word, .., tag] => (word, tag),
            [_] => bail!("expected a character, a space and a tag such as B-station, and found {line:?}"),
        };
        let Sentence { text, spans } = &mut self.current;
        let start = text.len();
        text.extend(word.chars());
        let (place, kind) = tag.split_once(['-', '_']).unwrap_or((tag, ""));
        let place = place.to_ascii_uppercase();
        match (place.as_str(), spans.last_mut()) {
            ("O", _) if kind.is_empty() => {}
            ("I" | "M" | "E" | "L", Some(last)) if self.open && last.kind == kind => last.end = text.len(),
            // In IOB1 an entity begins with I.
            ("B" | "S" | "U" | "I" | "M" | "E" | "L", _) if !kind.is_empty() => {
                spans.push(Span { kind: kind.to_owned(), start, end: text.len() });
            }
            _ => bail!("{tag:?} is not a BIO or BMES tag such as O, B-station or I-station"),
        }
        self.open = matches!(place.as_str(), "B" | "I" | "M");
        Ok(())
    }

    fn end_sentence(&mut self) {
        if !self.current.text.is_empty() {
            self.sentences.push(std::mem::take(&mut self.current));
        }
    }
}

pub fn write_bmes(sentence: &Sentence, out: &mut impl Write) -> std::io::Result<()> {
    let kinds: Vec<&str> = sentence.spans.iter().map(|span| span.kind.as_str()).collect();
    let tags = Tags(&kinds);
    for (c, tag) in sentence.text.iter().zip(tags.encode(&sentence.spans, sentence.text.len())) {
        writeln!(out, "{c} {}", tags.name(tag))?;
    }
    writeln!(out)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_scheme_reads_alike() {
        let marked = read_labelled("[s:城东][s:北] 分\n", "a").unwrap();
        let mut bmes = Vec::new();
        write_bmes(&marked[0], &mut bmes).unwrap();
        for text in [
            str::from_utf8(&bmes).unwrap(),
            "城\tB-s\r\n东\tI-s\r\n北\tB-s\r\n \tO\r\n分\tO",
            "城东 n b_s\n北 n s_s\n  O\n分 v O",
        ] {
            assert_eq!(read_labelled(text, "a").unwrap(), marked, "{text}");
        }
    }

    #[test]
    fn a_bad_line_is_named() {
        for text in ["城 O\n东 X-s", "城 O\n东", "[s:城]\n[s东]"] {
            assert!(format!("{:#}", read_labelled(text, "a.bio").unwrap_err()).starts_with("a.bio:2"), "{text}");
        }
    }
}
