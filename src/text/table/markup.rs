//! The HTML and Excel 2003 XML tables that web systems export under the name `.xls`.

use std::sync::LazyLock;

use anyhow::Result;
use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::{BytesStart, Event};
use regex::Regex;

use super::sheet::{Filling, Sheet};
use crate::text::decode;

/// A page's styles come before its table.
const HEAD: usize = 64 * 1024;

pub(super) fn is_markup(bytes: &[u8]) -> bool {
    static TABLE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?s)<(?i:(ss:)?table)[\s>].*?<(?i:tr|(ss:)?row)[\s>]").expect("the pattern is fixed")
    });
    // Tags are ASCII in any encoding, but for UTF-16's NULs. Guessing it would cost a CIM/E spool most of its time.
    let opens = bytes.iter().find(|byte| byte.is_ascii_graphic()) == Some(&b'<');
    opens && TABLE.is_match(&String::from_utf8_lossy(&bytes[..bytes.len().min(HEAD)]).replace('\0', ""))
}

/// All the tables as one sheet. HTML may leave out end tags, so only start tags are trusted.
pub(super) fn read(bytes: &[u8]) -> Result<Vec<Sheet>> {
    let text = decode(bytes);
    let mut reader = quick_xml::Reader::from_str(&text);
    let config = reader.config_mut();
    (config.check_end_names, config.allow_unmatched_ends, config.allow_dangling_amp) = (false, true, true);
    config.expand_empty_elements = true;
    let (mut filling, mut row, mut next) = (Filling::default(), 0, 0);
    // The cell being read, and for each column the last row that a cell above reaches down to.
    let (mut cell, mut reaches) = (None::<(usize, String)>, Vec::<u64>::new());
    loop {
        let event = reader.read_event()?;
        let name = match &event {
            Event::Start(tag) => tag.local_name().into_inner().to_ascii_lowercase(),
            Event::End(tag) => tag.local_name().into_inner().to_ascii_lowercase(),
            _ => String::new(),
        };
        let (is_row, is_cell) = (matches!(&*name, "tr" | "row"), matches!(&*name, "td" | "th" | "cell"));
        if let Some((column, words)) = cell.take_if(|_| is_row || is_cell || name == "table" || event == Event::Eof) {
            filling.put(row, column, &words.split_whitespace().collect::<Vec<_>>().join(" "))?;
        }
        match (event, &mut cell) {
            (Event::Eof, _) => return Ok(vec![filling.take("table".to_owned())]),
            (Event::Start(_), _) if is_row => (row, next) = (row + 1, 0),
            (Event::Start(tag), _) if is_cell => {
                let free = (next..).find(|&column| reaches.get(column).is_none_or(|&last| last < row)).unwrap_or(next);
                let column = number(&tag, "index").map_or(free, |index| index.saturating_sub(1));
                next =
                    column + number(&tag, "colspan").or(number(&tag, "mergeacross").map(|more| more + 1)).unwrap_or(1);
                if let Some(rows) = number(&tag, "rowspan").filter(|_| column <= u8::MAX.into()) {
                    reaches.resize(reaches.len().max(column + 1), 0);
                    reaches[column] = (row + rows as u64).saturating_sub(1);
                }
                cell = Some((column, String::new()));
            }
            (Event::Start(_), Some((_, words))) if matches!(&*name, "br" | "p" | "div") => words.push(' '),
            (Event::Text(text), Some((_, words))) => words.push_str(&text),
            (Event::CData(text), Some((_, words))) => words.push_str(&text),
            (Event::GeneralRef(name), Some((_, words))) => match name.resolve_char_ref()? {
                Some(c) => words.push(c),
                // Of HTML's own entities, tables have little but `&nbsp;`.
                None => words.push_str(resolve_xml_entity(&name).unwrap_or(" ")),
            },
            _ => {}
        }
    }
}

fn number(tag: &BytesStart, name: &str) -> Option<usize> {
    let mut attributes = tag.html_attributes();
    let found =
        attributes.with_checks(false).flatten().find(|it| it.key.local_name().into_inner().eq_ignore_ascii_case(name));
    found?.value.parse::<u16>().ok().map(usize::from)
}
