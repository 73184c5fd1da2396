//! Cuts a written guide into entries: a heading, then parts under labels such as 释义, 原因 and 处置.

use std::sync::LazyLock;

use regex::Regex;

use crate::text::document::Line;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    Type,
    Station,
    Equipment,
    Meaning,
    Causes,
    Risks,
    Steps,
}

/// What each part's label ends with.
const LABELS: [(Part, &str); 7] = [
    (
        Part::Steps,
        "处置方法 处理方法 处置步骤 处理步骤 处置原则 处理原则 处置措施 处理措施 处置要点 处理要点 处理方式 处置 处理 步骤 措施 steps actions handling",
    ),
    (Part::Meaning, "释义 含义 meaning"),
    (Part::Causes, "原因分析 原因 causes cause"),
    (Part::Risks, "后果 危险点 风险 risks consequences"),
    (Part::Type, "类型 type"),
    (Part::Station, "厂站 变电站 站名 station"),
    (Part::Equipment, "设备 设备名称 equipment"),
];
/// Words that may stand before a label's ending, besides the name of whom it is for.
const QUALIFIERS: [&str; 16] = [
    "信息", "信号", "常见", "可能", "一般", "主要", "适用", "事件", "故障", "造成", "的", "应急", "possible", "event",
    "first", "likely",
];

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is fixed")
}

static HEADING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(?:#+\s+|[0-9]+(?:\.[0-9]+)+\.?\s+|[0-9]+(?:\.[0-9]+){2,}\.?|[一二三四五六七八九十]+、|第[^\s]{1,4}[章节条]\s)([^。；]+)$|^【(.+)】$",
    )
});
static ITEM: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?:[(（]?([0-9]{1,2})\s?[)）、．]|[-*•·]\s|[①-⑳])\s*"));
static NUMBERED: LazyLock<Regex> = LazyLock::new(|| pattern(r"^([0-9]{1,2})\.([^0-9].*)$"));
/// Page numbers and the lines of a table of contents.
static FURNITURE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^[-—\s]*(?:[0-9]+|[IVX]+|第\s*[0-9]+\s*页.*)?[-—\s]*$|\.{6}|…{3}"));

#[derive(Debug)]
pub struct Section {
    pub part: Part,
    /// Whom it is for, if its label says: 监控人员.
    pub reader: String,
    pub items: Vec<String>,
}

#[derive(Debug, Default)]
pub struct Entry {
    pub line: u64,
    pub title: String,
    pub sections: Vec<Section>,
}

/// The section that a line opens, and any text after its colon.
fn label(text: &str) -> Option<(Section, &str)> {
    let (name, rest) = text.split_once([':', '：', '\t']).unwrap_or((text, ""));
    let name = name.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase();
    LABELS.iter().find_map(|&(part, endings)| {
        let before = endings.split(' ').find_map(|ending| name.strip_suffix(ending))?;
        let reader = QUALIFIERS.iter().fold(before.to_owned(), |rest, word| rest.replace(word, "")).trim().to_owned();
        let is_reader =
            part == Part::Steps && reader.ends_with('员') && reader.chars().count() <= 5 && !reader.starts_with("通知");
        (reader.is_empty() || is_reader).then(|| (Section { part, reader, items: Vec::new() }, rest.trim()))
    })
}

/// A list item's text, and whether it is a list's first.
pub fn item(text: &str) -> Option<(&str, bool)> {
    if let Some(found) = NUMBERED.captures(text) {
        return Some((found.get(2)?.as_str().trim(), &found[1] == "1"));
    }
    let found = ITEM.captures(text)?;
    Some((
        &text[found.get(0)?.end()..],
        found.get(1).is_some_and(|number| number.as_str() == "1") || text.starts_with('①'),
    ))
}

fn is_finished(text: &str) -> bool {
    text.ends_with(['。', '；', ';', '.', '！'])
}

#[derive(Default)]
struct Reader {
    entries: Vec<Entry>,
    /// The section being filled. Any after it are the other columns of a table, whose labels came in one row.
    filling: usize,
    /// Whether the guide marks its headings, so that none need be guessed.
    marked: bool,
}

pub fn entries(lines: &[Line]) -> Vec<Entry> {
    let lines: Vec<(u64, &str)> = lines.iter().map(|line| (line.number, line.text.trim())).collect();
    let lines: Vec<_> = lines.into_iter().filter(|(_, text)| !FURNITURE.is_match(text)).collect();
    let mut reader = Reader::default();
    for (at, &(line, text)) in lines.iter().enumerate() {
        let heading = HEADING.captures(text).and_then(|found| Some(found.get(1).or(found.get(2))?.as_str().trim()));
        let next = lines.get(at + 1).map_or("", |&(_, text)| text);
        if let Some((section, rest)) = label(heading.unwrap_or(text)) {
            reader.open(section, rest);
        } else if heading.is_some() || !reader.marked && reader.is_title(text, next) {
            reader.marked |= heading.is_some() && label(next).is_some();
            let title = heading.or(item(text).map(|(title, _)| title)).unwrap_or(text).to_owned();
            reader.entries.push(Entry { line, title, sections: Vec::new() });
        } else {
            reader.add(text);
        }
    }
    reader.entries
}

impl Reader {
    /// A line with no heading's marks is a title if what follows it can only begin a new entry.
    fn is_title(&self, text: &str, next: &str) -> bool {
        let sections = self.entries.last().map_or(&[][..], |entry| &entry.sections);
        let has_steps = sections.last().is_some_and(|last| last.part == Part::Steps && !last.items.is_empty());
        let begins_entry = match label(next) {
            Some((next, _)) if has_steps => {
                next.part <= Part::Meaning || next.part == sections[0].part && item(text).is_none()
            }
            Some((next, _)) => sections
                .first()
                .map_or(item(text).is_none() || self.entries.is_empty(), |first| first.part == next.part),
            None => {
                (has_steps || sections.is_empty()) && item(text).is_none() && item(next).is_some_and(|(_, first)| first)
            }
        };
        begins_entry && !is_finished(text)
    }

    fn open(&mut self, section: Section, text: &str) {
        if self.entries.is_empty() {
            self.entries.push(Entry::default());
        }
        let Some(Entry { sections, .. }) = self.entries.last_mut() else { return };
        if sections.last().is_none_or(|last| !last.items.is_empty())
            || sections[self.filling].part != section.part
            || !text.is_empty()
        {
            self.filling = sections.len();
        }
        sections.push(section);
        if !text.is_empty() {
            self.add(text);
        }
    }

    fn add(&mut self, text: &str) {
        let Some(Entry { sections, .. }) = self.entries.last_mut() else { return };
        let listed = item(text);
        // A list straight under a heading, or under the lines that say what it is for, is its steps.
        if listed.is_some() && sections.last().is_none_or(|last| last.part <= Part::Equipment) {
            self.filling = sections.len();
            sections.push(Section { part: Part::Steps, reader: String::new(), items: Vec::new() });
        }
        let restarts = listed.is_some_and(|(_, first)| first);
        if restarts && self.filling + 1 < sections.len() && !sections[self.filling].items.is_empty() {
            self.filling += 1;
        }
        let Some(Section { items, .. }) = sections.get_mut(self.filling) else { return };
        match items.last_mut().filter(|last| listed.is_none() && !is_finished(last)) {
            // A line that the page's width broke.
            Some(last) if last.ends_with(|c: char| c.is_ascii()) && text.starts_with(|c: char| c.is_ascii()) => {
                *last += &format!(" {text}")
            }
            Some(last) => *last += text,
            None => items.push(listed.map_or(text, |(text, _)| text).to_owned()),
        }
    }
}
