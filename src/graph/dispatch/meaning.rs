//! What a passage says: an order's states, an outage plan's particulars, or a fault's cause and handling.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::passage::{Field, Passage};
use super::{Fact, Named};
use crate::event::EventType;
use crate::extract::Entity;
use crate::graph::Kind;

const OPENINGS: &str = "拉开 断开 分开 切开 停电 停役 停运 退运 解环 解列 切除 试拉 隔离";
const OUT_OF_SERVICE: &str = "热备 冷备 检修 备用";
const OUTAGES: &str = "停电 停役 停运 陪停 检修";
const INTENTIONS: &str = "计划 申请 定于 拟于 将于 安排";
const TRIPS: &str = "跳闸 跳开 掉闸 重合成功 重合不 重合失败 保护动作 拒动";
const REMEDIES: &str = "清除 清理 更换 处理 抢修 修复 消缺 修剪 砍 紧固 恢复 试送 强送";
const NOT_DONE: &str = "不得 禁止 严禁 不要 不准 不许 无需 不需 暂不 暂缓 未执行 期间 取消 作废";

/// The first row whose words the text has gives a written fault's type.
const TYPES: [(&str, EventType); 8] = [
    ("拒动 失灵", EventType::BreakerFailure),
    ("有载重瓦斯 调压重瓦斯", EventType::TapChangerGas),
    ("重瓦斯", EventType::TransformerGas),
    ("母差 母线保护 母线差动", EventType::BusFault),
    ("重合不 重合失败 重合未成 重合闸不成 重合闸失败 重合复跳", EventType::LineRecloseFailed),
    ("重合成功 重合良好 重合闸成功 重合闸动作成功", EventType::LineReclosed),
    ("未重合 重合闸未 重合闸停用 重合闸退出", EventType::LineNoReclose),
    ("低频减载 低周减载 故障解列 稳控", EventType::SchemeTrip),
];

static SERIAL: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?:编号|单号|票号|计划|申请)为?\s*([A-Za-z][A-Za-z0-9-]{4,}|[0-9][0-9-]{5,})(?:[^年0-9 -]|$)|^([A-Za-z]{1,4}-?[0-9][0-9-]{3,})").expect("the pattern is fixed")
});

fn has_any(text: &str, words: &str) -> bool {
    words.split(' ').any(|word| text.contains(word))
}

/// Whether an order opens a breaker.
pub fn opens(operation: &str, from_state: &str, to_state: &str) -> bool {
    has_any(operation, OPENINGS) || has_any(to_state, OUT_OF_SERVICE) && !has_any(from_state, OUT_OF_SERVICE)
}

/// A passage with what the extractor found in it.
pub struct Tagged<'a> {
    pub passage: &'a Passage,
    pub entities: &'a [Entity],
    pub names: Vec<(usize, Named)>,
}

impl Tagged<'_> {
    /// Each fact, with the characters that name what it is about. A line of several orders has a fact for each.
    /// `text` is the passage without what it denies.
    pub fn facts(&self, text: &str) -> Vec<(Fact, Range<usize>)> {
        let passage = self.passage;
        let has = |fields: &[Field]| fields.iter().any(|&field| passage.has(field));
        let tripped = has_any(text, TRIPS) && !passage.has(Field::Opinion) || has(&[Field::Phenomena, Field::Handling]);
        let has_period = self.of("time", 0..passage.text.len()).count() > 1 && !passage.has(Field::Order);
        let planned = has(&[Field::Period, Field::Work, Field::Opinion])
            || has_any(text, OUTAGES) && (has_any(text, INTENTIONS) || has_period);
        let troubled = self.entities.iter().any(|entity| matches!(entity.kind.as_str(), "phenomenon" | "cause"))
            || passage.has(Field::Cause);
        let subject = |kinds: &[&str]| passage.range(Field::Equipment).unwrap_or_else(|| self.first_clause(kinds));
        if planned && !tripped {
            let fact = if has_any(text, "取消 作废") { Fact::Note } else { self.outage(text) };
            return vec![(fact, subject(&["operation", "state"]))];
        }
        if tripped || troubled {
            return vec![(self.fault(text), subject(&[]))];
        }
        let orders: Vec<_> = self.clauses().filter_map(|clause| Some((self.order(clause.clone())?, clause))).collect();
        if orders.is_empty() { vec![(Fact::Note, 0..passage.text.len())] } else { orders }
    }

    fn of(&self, kind: &str, range: Range<usize>) -> impl Iterator<Item = &Entity> {
        let from = self.entities.partition_point(|entity| entity.start < range.start);
        self.entities[from..]
            .iter()
            .take_while(move |entity| entity.start < range.end)
            .filter(move |entity| entity.kind == kind)
    }

    fn texts(&self, kind: &str) -> Vec<String> {
        self.of(kind, 0..self.passage.text.len()).map(|entity| entity.text.clone()).collect()
    }

    fn clauses(&self) -> impl Iterator<Item = Range<usize>> {
        let parts = self.passage.text.split_inclusive(|c| "，,；;。".contains(*c));
        parts.scan(0, |end, part| Some(std::mem::replace(end, *end + part.len())..*end))
    }

    fn has_name(&self, clause: &Range<usize>) -> bool {
        self.names.iter().any(|(at, _)| clause.contains(at))
    }

    /// The first clause with a name and an entity of one of those kinds, or else the first with a name.
    fn first_clause(&self, kinds: &[&str]) -> Range<usize> {
        let named = || self.clauses().filter(|clause| self.has_name(clause));
        let telling = named().find(|clause| kinds.iter().any(|kind| self.of(kind, clause.clone()).next().is_some()));
        telling.or_else(|| named().next()).unwrap_or_default()
    }

    fn field_or(&self, field: Field, otherwise: impl FnOnce() -> String) -> String {
        Some(self.passage.value(field)).filter(|value| !value.is_empty()).unwrap_or_else(otherwise)
    }

    fn joined(&self, clauses: impl Iterator<Item = Range<usize>>) -> String {
        clauses.map(|clause| self.passage.words(clause)).collect::<Vec<_>>().join("，")
    }

    fn order(&self, clause: Range<usize>) -> Option<Fact> {
        let operation = self.of("operation", clause.clone()).next().map(|entity| entity.text.clone());
        let mut states: Vec<String> =
            self.of("state", clause.clone()).take(2).map(|entity| entity.text.clone()).collect();
        // With the state that it was to reach denied, the one left is where it stays.
        let is_kept = states.len() == 1 && has_any(&self.passage.words(clause.clone()), "未转 不转 未改 不改");
        let is_order = !is_kept
            && (operation.is_some() || !states.is_empty())
            && self.has_name(&clause)
            && !has_any(&self.passage.words(clause), NOT_DONE);
        let (to_state, from_state) = (states.pop().unwrap_or_default(), states.pop().unwrap_or_default());
        is_order.then(|| Fact::Order { operation: operation.unwrap_or_default(), from_state, to_state })
    }

    fn outage(&self, text: &str) -> Fact {
        let serial =
            || SERIAL.captures(text).and_then(|found| Some(found.get(1).or(found.get(2))?.as_str().to_owned()));
        let protects = |clause: &Range<usize>| self.of("protection", clause.clone()).next().is_some();
        let is_bare = |clause: &Range<usize>| {
            self.passage.fields.is_empty()
                && !self.entities.iter().any(|entity| clause.contains(&entity.start) && entity.kind != "phenomenon")
        };
        let after_subject = self.clauses().skip_while(|clause| !self.has_name(clause));
        Fact::Outage {
            number: self.field_or(Field::Number, || serial().unwrap_or_default()),
            unit: self.field_or(Field::Unit, || self.texts("organisation").into_iter().next().unwrap_or_default()),
            work: self.field_or(Field::Work, || self.joined(after_subject.filter(is_bare))),
            opinion: self.field_or(Field::Opinion, || self.joined(self.clauses().filter(protects))),
        }
    }

    fn fault(&self, text: &str) -> Fact {
        let remedies = |clause: &Range<usize>| {
            self.of("operation", clause.clone()).next().is_some()
                || has_any(&self.passage.words(clause.clone()), REMEDIES)
        };
        let mut phenomena = self.texts("phenomenon");
        if phenomena.is_empty() && self.passage.has(Field::Phenomena) {
            phenomena.push(self.passage.value(Field::Phenomena));
        }
        let unlabelled = self.clauses().skip(1).filter(|clause| !self.passage.text[clause.clone()].contains(&'：'));
        Fact::Fault {
            kind: self.event_type(text),
            phenomena,
            cause: self.field_or(Field::Cause, || self.texts("cause").join("、")),
            handling: self.field_or(Field::Handling, || self.joined(unlabelled.filter(remedies))),
        }
    }

    fn event_type(&self, text: &str) -> Option<EventType> {
        let equipment = self
            .names
            .first()
            .and_then(|(_, named)| Kind::of_name(if named.bay.is_empty() { &named.name } else { &named.bay }));
        let by_words = || TYPES.into_iter().find(|(words, _)| has_any(text, words)).map(|(_, kind)| kind);
        let tripped = has_any(text, TRIPS)
            || has_any(text, "动作 出口") && !self.texts("protection").is_empty() && !has_any(text, "轻瓦斯 告警");
        if !tripped {
            let earthed = self.texts("phenomenon").iter().any(|seen| seen.contains("接地") && !seen.contains("直流"));
            let is_case = self.passage.has(Field::Cause) && !self.passage.has(Field::Phenomena);
            return if earthed { Some(EventType::EarthFault) } else { is_case.then_some(EventType::Unknown) };
        }
        Some(match equipment {
            _ if has_any(text, TYPES[0].0) => EventType::BreakerFailure,
            Some(Kind::Capacitor) => EventType::CapacitorFault,
            Some(Kind::Reactor) => EventType::ReactorFault,
            Some(Kind::StationTransformer) => EventType::StationTransformerFault,
            Some(Kind::Transformer) if text.contains("差动") => {
                by_words().unwrap_or(EventType::TransformerElectrical)
            }
            _ => by_words().unwrap_or(EventType::Unknown),
        })
    }
}
