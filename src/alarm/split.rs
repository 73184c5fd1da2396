//! Tells the station, the text and the status apart in a line that has no header to say which is which.

use super::columns::PARTS;
use super::lexicon::{Lexicon, Part};
use super::scan::{Scan, Shape};
use super::tag::{Tag, Tags};
use super::{Point, station, status};

/// `content` is the line without its time. A station or status that is not empty is already known.
pub fn point(lexicon: &Lexicon, station: &str, content: &str, status: &str) -> Point {
    // A column named 状态 may say only whether someone has acknowledged.
    let status = if lexicon.is_named(Part::Handling, status) { "" } else { status };
    let (mut cells, is_spaced) = cells(without_receipt(content), !station.is_empty() && !status.is_empty());
    if content.contains(':') || content.contains('：') {
        drop_labels(lexicon, &mut cells);
    }
    let is_level = |cell: &str| lexicon.is_named(Part::Level, cell);
    let own_status = if status.is_empty() { status::take(lexicon, &mut cells, is_spaced) } else { String::new() };
    let is_serial = |cell: &str| cell.bytes().all(|b| b.is_ascii_digit() || b"<>[]#-:".contains(&b));
    let own_station = if station.is_empty() {
        while cells.len() > 1 && (is_level(cells[0]) || is_serial(cells[0]) && !is_kv(cells[1])) {
            cells.remove(0);
        }
        take_station(lexicon, &mut cells, is_spaced)
    } else {
        String::new()
    };
    let station = if station.is_empty() { &own_station } else { station };
    // In English prose "low" or "alarm" is a word of the text.
    let is_prose = |cell: &str| is_spaced && cell.bytes().all(|b| b.is_ascii_alphanumeric());
    while cells.len() > 1 && is_level(cells[0]) && !is_prose(cells[0]) {
        cells.remove(0);
    }
    drop_station(lexicon, &mut cells, station);
    lexicon.point(station, &cells.join(" "), if status.is_empty() { &own_status } else { status })
}

/// Whether a text ends in a status of its own.
pub fn has_status(lexicon: &Lexicon, text: &str) -> bool {
    let (mut cells, is_spaced) = cells(without_receipt(text), false);
    !status::take(lexicon, &mut cells, is_spaced).is_empty()
}

/// `分闸(SOE) (接收时间 2024-03-05 08:11:03)`
fn without_receipt(content: &str) -> &str {
    let remark = content.trim_end().strip_suffix([')', '）']).and_then(|rest| rest.rsplit_once(['(', '（']));
    let is_receipt = |remark: &str| remark.contains("时间") && super::wall_clock(remark, &mut Some(true)).is_some();
    remark.filter(|(_, remark)| is_receipt(remark)).map_or(content, |(before, _)| before)
}

/// `厂站：城东变 内容：124开关 状态：分闸`
fn drop_labels<'a>(lexicon: &Lexicon, cells: &mut Vec<&'a str>) {
    let is_label = |label: &str| PARTS.iter().any(|&part| lexicon.is_named(part, label));
    let value = |cell: &'a str| cell.split_once([':', '：']).filter(|(label, _)| !label.is_ascii() && is_label(label));
    if cells.iter().filter_map(|cell| value(cell)).count() > 1 {
        *cells = cells.iter().map(|cell| value(cell).map_or(*cell, |(_, value)| value)).collect();
        cells.retain(|cell| !cell.is_empty());
    }
}

fn is_kv(cell: &str) -> bool {
    cell.eq_ignore_ascii_case("kv")
}

/// The cells, and whether nothing but single spaces sets them apart.
fn cells(content: &str, is_text: bool) -> (Vec<&str>, bool) {
    let after_time = content.trim_start();
    let content = content.trim_start_matches(|c: char| c.is_whitespace() || ",;|]，^".contains(c));
    if is_text {
        return (content.split_whitespace().collect(), true);
    }
    // Most lines have none of a mark, and one look at their bytes says so sooner than a search for each.
    let mut bytes = [false; 256];
    content.bytes().for_each(|byte| bytes[usize::from(byte)] = true);
    let may_have = |mark: &str| bytes[usize::from(mark.as_bytes()[0])];
    let inner = |mark: &str| if may_have(mark) { content.matches(mark).take(2).count() } else { 0 };
    let mark = ["\t", "|", ";", ",", "，", "][", "^"]
        .into_iter()
        .find(|mark| inner(mark) >= if *mark == "\t" || after_time.starts_with(mark) { 1 } else { 2 });
    // In `城东变 保护动作，开关跳闸，重合成功` the commas are the text's.
    let is_prose = |mark: &&str| {
        *mark != "\t" && content.split(mark).next().is_some_and(|first| !first.is_ascii() && first.trim().contains(' '))
    };
    let mark = mark
        .filter(|mark| !is_prose(mark))
        .or_else(|| Some("  ").filter(|mark| content.is_ascii() && inner(mark) >= 2));
    let mut cells: Vec<&str> = match mark {
        Some(mark) => content.split(mark).collect(),
        None => content.split_whitespace().collect(),
    };
    let is_bare = mark.is_none() && !["\"", "'", "[", "]", "【"].into_iter().any(may_have);
    cells.retain_mut(|cell| {
        if !is_bare {
            *cell = cell.trim().trim_matches(|c| matches!(c, '"' | '\'' | '[' | ']' | '【' | '】')).trim();
        }
        !cell.is_empty() && *cell != "-"
    });
    (cells, mark.is_none())
}

/// Whether the cell is a station's name and no more. 站用变 and #1主变 end like one.
pub fn is_station(lexicon: &Lexicon, cell: &str) -> bool {
    station::is_chinese_name(cell) && !names_plant(cell, &lexicon.scan(station::plain_name(cell)))
}

/// 钢厂变, 长浦总变 and 中山路变 are stations, though 厂变, 总变 and 路 are equipment.
fn names_plant(text: &str, scan: &Scan) -> bool {
    let Some(at) = scan.pieces.iter().position(|piece| piece.tags.meets(Tags::EQUIPMENT)) else { return false };
    let is_numbered = scan.pieces.iter().any(|piece| !matches!(piece.shape, Shape::Word | Shape::Term));
    let is_unit = ["主变", "用变", "地变"].iter().any(|ending| text.ends_with(ending));
    at == 0 || at + 2 < scan.pieces.len() || is_numbered || is_unit || !station::is_chinese_name(text)
}

/// Whether words that end like a station's name are something in one: 2号主变.
fn is_plant(lexicon: &Lexicon, text: &str) -> bool {
    lexicon.memos.is_plant.get(text, || {
        let scan = lexicon.scan(station::plain_name(text));
        names_plant(text, &scan) || scan.tags().any(&[Tag::Protection, Tag::TripFlag]) || text.ends_with("全站")
    })
}

fn take_station(lexicon: &Lexicon, cells: &mut Vec<&str>, is_spaced: bool) -> String {
    for at in 0..cells.len().min(4) {
        let cell = cells[at];
        let Some(end) = station::chinese_name_end(cell) else { continue };
        // 钢厂线 is a line, and 站用变 no station.
        let is_whole = end == cell.len() || at == 0 && !cell[end..].starts_with(['线', '用', '压', '变', '位']);
        // A level such as 值变 ends like a station, but is too short for one where a longer name follows.
        let is_level = || {
            end <= "值变".len() && cells.get(at + 1).is_some_and(|next| next.len() > end && is_station(lexicon, next))
        };
        if is_whole && !is_level() && !is_plant(lexicon, &cell[..end]) {
            cells[at] = cell[end..].trim_start_matches(['/', '.', '_', '-', '>', ':', '：', ']', '】', ')', '）']);
            let mut index = 0..;
            // What stands before the station and says nothing of the grid is a region or a logger's prefix.
            cells.retain(|cell| !cell.is_empty() && (index.next() >= Some(at) || is_plant(lexicon, cell)));
            return cell[..end].trim_start_matches(['(', '（']).to_owned();
        }
    }
    let Some(&first) = cells.first() else { return String::new() };
    if let Some((station, rest)) =
        first.split_once('/').filter(|(station, _)| station.len() > 1 && !is_plant(lexicon, station))
    {
        cells[0] = rest;
        return station.to_owned();
    }
    let starts_with_number = first.starts_with(|c: char| c.is_ascii_digit() || c == '#');
    let words = if is_spaced && first.is_ascii() { english_name_words(lexicon, cells) } else { 1 };
    if cells.len() <= words || words == 1 && is_spaced && (is_plant(lexicon, first) || starts_with_number) {
        return String::new();
    }
    cells.drain(..words).collect::<Vec<_>>().join(" ")
}

/// How many of the first words are the station's name.
fn english_name_words(lexicon: &Lexicon, words: &[&str]) -> usize {
    let head = &words[..words.len().min(6)];
    let is_equipment = |word: &str| lexicon.scan(word).tags().meets(Tags::EQUIPMENT);
    let names_equipment =
        |at: usize| at + 1 < head.len() && is_equipment(&head[at..(at + 3).min(head.len())].join(" "));
    let is_plain = |word: &str| word.bytes().all(|b| b.is_ascii_alphabetic() || b"'.-".contains(&b));
    if let Some(at) = head.iter().position(|word| word.ends_with(':')) {
        return at + 1;
    }
    let ending = (1..head.len()).find(|&at| station::is_english_ending(head[at]));
    if let Some(at) = ending.filter(|&at| !head[1..at].iter().any(|word| is_equipment(word))) {
        let is_service = head[at].eq_ignore_ascii_case("station") && names_equipment(at) && at + 1 < head.len();
        if !is_service || !is_plain(head[at + 1]) {
            return at + 1;
        }
    }
    // Unknown words run up to a voltage or a known word, unless they are a feeder's name.
    let is_unknown = |word: &&&str| is_plain(word) && lexicon.scan(word).tags().is_empty();
    let count = 1 + head[1..].iter().take_while(is_unknown).count();
    let names_bay = head.get(count).is_none_or(|next| lexicon.scan(next).tags().any(&[Tag::Line, Tag::Breaker]));
    if count <= 3 && !names_bay { count } else { 1 }
}

/// A text often repeats its station, as in `东川.城东站 东川.城东站/35kV.302开关`.
fn drop_station(lexicon: &Lexicon, cells: &mut Vec<&str>, station: &str) {
    let name = station::plain_name(station);
    while let Some(&cell) = cells.first().filter(|_| !name.is_empty()) {
        let named = station::chinese_name_end(cell).filter(|&end| {
            cell[end..].starts_with('/') && !is_plant(lexicon, &cell[..end])
                || cell[..end].ends_with(name)
                || lexicon.station_key(&cell[..end]) == lexicon.station_key(name)
        });
        let spelt = cell.strip_prefix(name).filter(|rest| rest.starts_with('/'));
        let Some(rest) = named.map(|end| &cell[end..]).or(spelt) else { return };
        match rest.trim_start_matches(['/', '.', '_', '-', ' ']) {
            "" if cells.len() == 1 => return,
            "" => drop(cells.remove(0)),
            rest if rest.starts_with('线') => return,
            rest => cells[0] = rest,
        }
    }
}
