//! Cuts a file into passages. A table's row and a form become `label：value` text, so all three read alike.

use std::ops::Range;

use anyhow::Result;

use crate::text::document::{self, Line};
use crate::text::{decode, fold_name, table};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    Number,
    Unit,
    Station,
    Equipment,
    Time,
    /// Of an outage, or its start.
    Period,
    End,
    Work,
    Opinion,
    Order,
    Phenomena,
    Cause,
    Handling,
    /// A label that we know for one, and have no use for.
    Other,
}

const LABELS: [(Field, &str); 14] = [
    (
        Field::Number,
        "编号 计划编号 申请编号 计划号 申请单号 申请书编号 检修单号 单号 票号 工作票号 工作票编号 操作票号 停电编号 number plannumber",
    ),
    (Field::Unit, "申请单位 工作单位 施工单位 检修单位 责任单位 申报单位 单位 班组 工作班组 申请部门 unit applicant"),
    (Field::Station, "厂站 厂站名称 变电站 变电站名称 站名 所属厂站 所属变电站 工作地点 地点 station substation"),
    (
        Field::Equipment,
        "设备 设备名称 停电设备 检修设备 故障设备 跳闸设备 操作设备 停役设备 线路 线路名称 停电线路 故障线路 停电范围 equipment line",
    ),
    (
        Field::Time,
        "时间 日期 故障时间 故障日期 跳闸时间 发生时间 操作时间 操作日期 发令时间 下令时间 执行时间 time date",
    ),
    (
        Field::Period,
        "停电时间 停电日期 计划时间 计划日期 工作时间 检修时间 计划工作时间 计划停电时间 批准时间 工期 开始时间 开始日期 起始时间 开工时间 计划开始 计划开始时间 停电开始时间 停役时间 period start from",
    ),
    (
        Field::End,
        "结束时间 结束日期 终止时间 完工时间 竣工时间 计划结束 计划结束时间 停电结束时间 送电时间 复电时间 复役时间 恢复时间 计划送电时间 end to",
    ),
    (Field::Work, "工作内容 工作任务 检修内容 停电原因 停电事由 work"),
    (Field::Opinion, "保护意见 继保意见 继电保护意见 保护专业意见 opinion protectionopinion"),
    (Field::Order, "操作任务 操作内容 操作指令 指令内容 调度指令 操作项目 order"),
    (Field::Phenomena, "现象 故障现象 故障情况 故障描述 故障简述 故障经过 保护动作 保护动作情况 重合闸情况 phenomena"),
    (Field::Cause, "原因 故障原因 跳闸原因 原因分析 cause"),
    (Field::Handling, "处理 处理情况 处理措施 处理过程 处理结果 处理经过 处理方法 处置 处置情况 处置措施 handling"),
    (
        Field::Other,
        "序号 备注 内容 状态 电压等级 申请人 负责人 工作负责人 联系人 发令人 受令人 操作人 监护人 方式意见 调度意见 text remarks",
    ),
];
/// In characters.
const LONGEST_LABEL: usize = 20;

fn field(label: &str) -> Option<Field> {
    let label = label.split(['(', '（']).next().filter(|label| label.chars().nth(LONGEST_LABEL).is_none())?;
    let key = fold_name(label).replace('#', "号");
    LABELS.iter().find(|(_, labels)| labels.split(' ').any(|known| known == key)).map(|&(field, _)| field)
}

pub struct Passage {
    pub line: u64,
    pub text: Vec<char>,
    /// Each label's field, and the characters of its value.
    pub fields: Vec<(Field, Range<usize>)>,
}

impl Passage {
    fn new(line: u64, text: &str) -> Self {
        let text: Vec<char> = text.trim().chars().collect();
        let is_gap = |c: &char| c.is_whitespace() || "，,；;。".contains(*c);
        let mut fields: Vec<(Field, Range<usize>)> = Vec::new();
        for colon in (0..text.len()).filter(|&at| matches!(text[at], ':' | '：')) {
            let start = colon - text[..colon].iter().rev().take(LONGEST_LABEL + 1).take_while(|c| !is_gap(c)).count();
            let label = String::from_iter(&text[start..colon]);
            let after_semicolon = start > 0 && text[start - 1] == '；' && !label.contains(|c: char| c.is_numeric());
            if let Some(field) = field(&label).or(after_semicolon.then_some(Field::Other)) {
                if let Some((_, before)) = fields.last_mut() {
                    before.end = start.max(before.start);
                }
                fields.push((field, colon + 1..text.len()));
            }
        }
        Self { line, text, fields }
    }

    pub fn has(&self, field: Field) -> bool {
        self.range(field).is_some()
    }

    pub fn range(&self, wanted: Field) -> Option<Range<usize>> {
        self.fields.iter().find(|(field, _)| *field == wanted).map(|(_, range)| range.clone())
    }

    /// Every value of that field, joined by spaces: a date and its time may have a column each.
    pub fn value(&self, wanted: Field) -> String {
        let values =
            self.fields.iter().filter(|(field, _)| *field == wanted).map(|(_, range)| self.words(range.clone()));
        values.collect::<Vec<_>>().join(" ")
    }

    /// Without the punctuation around it.
    pub fn words(&self, range: Range<usize>) -> String {
        String::from_iter(&self.text[range])
            .trim_matches(|c: char| c.is_whitespace() || "，,；;。".contains(c))
            .to_owned()
    }

    fn begins_with_label(&self) -> bool {
        self.fields.first().is_some_and(|(_, value)| !self.text[..value.start].iter().any(|c| "，,；;。".contains(*c)))
    }

    /// Whether `next` is another line of the same form.
    fn goes_on_in(&self, next: &Self) -> bool {
        let repeats = next.fields.iter().any(|&(field, _)| field != Field::Other && self.has(field));
        let adds = next.fields.first().is_some_and(|(field, _)| {
            matches!(field, Field::Opinion | Field::Phenomena | Field::Cause | Field::Handling)
        });
        next.begins_with_label() && !repeats && (adds || self.begins_with_label()) && self.fields.len() < 100
    }
}

/// `origin` names the file in errors.
pub fn passages(origin: &str, bytes: &[u8]) -> Result<Vec<Passage>> {
    let mut lines = document::lines(origin, bytes)?;
    if !table::is_zip(bytes) && !table::is_workbook(bytes) {
        let is_header = |cells: &[String]| is_header(&cells.iter().map(String::as_str).collect::<Vec<_>>());
        if let Some(rows) = table::delimited(origin, &decode(bytes), is_header)? {
            lines = rows.into_iter().map(|(number, cells)| Line::of_cells(number, cells)).collect();
        }
    }
    let mut passages: Vec<Passage> = Vec::new();
    let (mut header, mut in_form) = (Vec::new(), false);
    for Line { number, text } in &lines {
        let cells: Vec<&str> = text.split('\t').map(str::trim).collect();
        if is_header(&cells) {
            header = cells;
        } else if cells.len() > 1 && !header.is_empty() {
            let labels = header.iter().copied().chain(std::iter::repeat(""));
            passages.push(Passage::new(*number, &labelled(labels.zip(cells))));
            in_form = false;
        } else {
            let next = match cells[..] {
                [label, _, ..] if field(label).is_some() => {
                    Passage::new(*number, &labelled(cells.chunks(2).map(|pair| (pair[0], *pair.get(1).unwrap_or(&"")))))
                }
                _ => Passage::new(*number, text),
            };
            match passages.last_mut().filter(|last| in_form && last.goes_on_in(&next)) {
                Some(last) => {
                    *last = Passage::new(
                        last.line,
                        &format!("{}；{}", last.words(0..last.text.len()), String::from_iter(next.text)),
                    )
                }
                None => passages.push(next),
            }
            in_form = true;
        }
    }
    Ok(passages)
}

/// A form's rows have labels too, but never two side by side.
fn is_header(cells: &[&str]) -> bool {
    let labels: Vec<bool> = cells.iter().map(|cell| field(cell).is_some()).collect();
    labels.windows(2).any(|pair| pair[0] && pair[1])
        || labels.iter().skip(1).step_by(2).any(|&is| is) && labels.iter().filter(|&&is| is).count() > 1
}

fn labelled<'a>(cells: impl Iterator<Item = (&'a str, &'a str)>) -> String {
    let cell = |(label, value): (&str, &str)| {
        let label: String = label.trim_end_matches([':', '：']).split_whitespace().collect();
        if label.is_empty() { value.to_owned() } else { format!("{label}：{value}") }
    };
    // A row's number changes when a table is sorted, and the row is the same.
    cells.filter(|(label, value)| !value.is_empty() && *label != "序号").map(cell).collect::<Vec<_>>().join("；")
}
