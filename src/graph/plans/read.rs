//! Reads a site's plans and signal guidance from a table or a written guide.

use anyhow::{Context, Result, bail, ensure};
use rustc_hash::FxHashMap;

use super::guide::{self, Entry, Part};
use super::{Book, Guidance, Plan, Scope};
use crate::assets::Assets;
use crate::event::EventType;
use crate::extract::{Rules, plain};
use crate::text::table::{self, Column, NoHeader, Row};
use crate::text::{Lang, Phrases, document, fold_name};

const COLUMNS: [Column; 9] = [
    Column::required(&[
        "steps",
        "step",
        "plan",
        "handling",
        "步骤",
        "处置步骤",
        "处理步骤",
        "处置方法",
        "处理方法",
        "处置措施",
        "处置",
        "处理",
        "预案",
        "预案内容",
    ]),
    Column::optional(&["type", "event type", "类型", "事件类型", "故障类型"]),
    Column::optional(&["station", "厂站", "变电站", "站名", "厂站名称"]),
    Column::optional(&["equipment", "设备", "设备名称", "线路"]),
    Column::optional(&["title", "name", "标题", "名称", "预案名称"]),
    Column::optional(&["signal", "信号", "信号名称", "信息名称", "告警信息"]),
    Column::optional(&["meaning", "释义", "含义", "信息释义", "信号含义"]),
    Column::optional(&["causes", "cause", "原因", "常见原因", "原因分析", "可能原因"]),
    Column::optional(&["risks", "后果", "危险点", "风险"]),
];
/// A title with one of these is a plan's, and may say what the plan is for.
const PLAN_WORDS: [&str; 3] = ["预案", "方案", "plan"];

/// `source` names the file. `site_types` are the types that the site has added.
pub fn read(source: &str, bytes: &[u8], assets: &Assets, site_types: &[EventType]) -> Result<Book> {
    let mut types = Vec::new();
    for lang in [Lang::Zh, Lang::En] {
        let phrases = Phrases::load(assets, lang)?;
        for kind in EventType::BUILT_IN.iter().chain(site_types) {
            // 永久性故障（重合不成功） is also known by each of its two parts.
            let name = kind.name(&phrases);
            let names = [kind.id(), name].into_iter().chain(name.split(['（', '）', '/']));
            types.extend(names.map(fold_name).filter(|name| !name.is_empty()).map(|name| (name, kind.clone())));
        }
    }
    let (book, rules) = (Book { source: source.to_owned(), ..Book::default() }, Rules::load(assets)?);
    let mut reader = Reader { book, types, rules, places: FxHashMap::default() };
    match table::read(source, bytes, &COLUMNS) {
        Ok(rows) if rows.iter().any(|row| row.cells[1..].iter().any(|cell| !cell.is_empty())) => reader.rows(rows)?,
        Err(error) if !error.is::<NoHeader>() && source.to_lowercase().ends_with(".csv") => return Err(error),
        _ => {
            for entry in guide::entries(&document::outline(source, bytes)?) {
                reader.entry(&entry).with_context(|| format!("{source}:{}", entry.line))?;
            }
        }
    }
    ensure!(
        !reader.book.plans.is_empty() || !reader.book.signals.is_empty(),
        "{source} has no plans: expected a table with a steps (处置步骤) column, or headings with numbered steps under them"
    );
    Ok(reader.book)
}

struct Reader {
    book: Book,
    /// Every name of every type, folded.
    types: Vec<(String, EventType)>,
    rules: Rules,
    /// Where in the book each scope's plan is.
    places: FxHashMap<Scope, usize>,
}

/// The items in a cell: one on each line, or between semicolons.
fn list(cell: &str) -> Vec<String> {
    let items = cell.split(['\n', ';', '；', '|']).map(str::trim);
    tidy(items.map(|text| guide::item(text).map_or(text, |(text, _)| text)))
}

fn tidy<'a>(items: impl Iterator<Item = &'a str>) -> Vec<String> {
    items
        .map(|item| item.trim_end_matches(['。', '；', ';', ' ']))
        .filter(|item| !matches!(*item, "" | "无"))
        .map(str::to_owned)
        .collect()
}

impl Reader {
    fn rows(&mut self, rows: Vec<Row<9>>) -> Result<()> {
        let mut above: [String; 4] = Default::default();
        for Row { cells: [steps, kind, station, equipment, title, signal, meaning, causes, risks], place } in rows {
            if !signal.is_empty() {
                let (causes, risks, steps) = (list(&causes), list(&risks), list(&steps));
                self.signal(Guidance { signal, meaning, causes, risks, steps, ..Guidance::default() });
                continue;
            }
            // Merged cells leave a plan's later rows with only their step.
            let heading = [kind, station, equipment, title];
            if heading.iter().any(|cell| !cell.is_empty()) {
                above = heading;
            }
            ensure!(!steps.is_empty(), "{place}: the plan has no steps");
            let [kind, station, equipment, title] = &above;
            let added =
                self.plan(title, [kind, station, equipment], list(&steps)).with_context(|| place.to_string())?;
            ensure!(added, "{place}: the plan names no type, station or equipment");
        }
        Ok(())
    }

    fn entry(&mut self, entry: &Entry) -> Result<()> {
        let sections = |part| entry.sections.iter().filter(move |section| section.part == part);
        let items = |part| tidy(sections(part).flat_map(|section| &section.items).map(String::as_str));
        let mut steps = Vec::new();
        for section in sections(Part::Steps) {
            let for_reader =
                |step| if section.reader.is_empty() { step } else { format!("{}：{step}", section.reader) };
            steps.extend(tidy(section.items.iter().map(String::as_str)).into_iter().map(for_reader));
        }
        let meaning: String = sections(Part::Meaning).flat_map(|section| section.items.clone()).collect();
        let [kind, station, equipment] = [Part::Type, Part::Station, Part::Equipment].map(|part| items(part).concat());
        if meaning.is_empty()
            && (steps.is_empty() || self.plan(&entry.title, [&kind, &station, &equipment], steps.clone())?)
        {
            return Ok(());
        }
        ensure!(!entry.title.is_empty(), "an entry has no heading");
        let (causes, risks) = (items(Part::Causes), items(Part::Risks));
        self.signal(Guidance { signal: entry.title.clone(), meaning, causes, risks, steps, ..Guidance::default() });
        Ok(())
    }

    fn signal(&mut self, guidance: Guidance) {
        self.book.signals.push(Guidance { source: self.book.source.clone(), ..guidance });
    }

    /// False if nothing says what it is a plan for. Steps for a scope that the file has met already join its plan.
    fn plan(&mut self, title: &str, [kind, station, equipment]: [&String; 3], steps: Vec<String>) -> Result<bool> {
        let named = |name: &String| {
            if matches!(name.as_str(), "*" | "-" | "全部" | "所有" | "all" | "any") {
                String::new()
            } else {
                name.clone()
            }
        };
        let mut scope = Scope { kind: None, station: named(station), equipment: named(equipment) };
        let mut kinds = self.types_named(|name| *name == fold_name(kind));
        if kinds.is_empty() && !named(kind).is_empty() {
            bail!("{kind:?} is not an event type; write its id or name, such as line-reclose-failed or 重合不成功");
        }
        if kinds.is_empty() && scope == Scope::default() {
            (scope, kinds) = self.scope_in(title);
        }
        let kinds: Vec<_> = match kinds.is_empty() {
            true if scope == Scope::default() => return Ok(false),
            true => vec![None],
            false => kinds.into_iter().map(Some).collect(),
        };
        let title = if title.is_empty() {
            format!("{station} {equipment} {kind}").split_whitespace().collect::<Vec<_>>().join(" ")
        } else {
            title.to_owned()
        };
        for scope in kinds.into_iter().map(|kind| Scope { kind, ..scope.clone() }) {
            let Book { plans, source, .. } = &mut self.book;
            let place = *self.places.entry(scope).or_insert_with_key(|scope| {
                plans.push((scope.clone(), Plan { title: title.clone(), source: source.clone(), ..Plan::default() }));
                plans.len() - 1
            });
            plans[place].1.steps.extend(steps.clone());
        }
        Ok(true)
    }

    /// What a title such as 城东变#1主变本体重瓦斯处置预案 names. The types are those whose name is longest.
    fn scope_in(&self, title: &str) -> (Scope, Vec<EventType>) {
        let folded = fold_name(title);
        if !PLAN_WORDS.iter().any(|word| folded.contains(word)) {
            return (Scope::default(), self.types_named(|name| *name == folded));
        }
        let text: Vec<char> = title.chars().collect();
        let spans = self.rules.guess(&plain(&text));
        let first = |kinds: &[&str]| {
            spans
                .iter()
                .find(|span| kinds.contains(&span.kind.as_str()))
                .map(|span| String::from_iter(&text[span.start..span.end]))
        };
        let scope = Scope {
            kind: None,
            station: first(&["station"]).unwrap_or_default(),
            equipment: first(&["line", "device"]).unwrap_or_default(),
        };
        let longest = self
            .types
            .iter()
            .map(|(name, _)| name)
            .filter(|name| name.chars().count() > 3 && folded.contains(*name))
            .max_by_key(|name| name.len());
        (scope, self.types_named(|name| Some(name) == longest))
    }

    fn types_named(&self, wanted: impl Fn(&String) -> bool) -> Vec<EventType> {
        let mut kinds: Vec<EventType> =
            self.types.iter().filter(|(name, _)| wanted(name)).map(|(_, kind)| kind.clone()).collect();
        kinds.sort();
        kinds.dedup();
        kinds
    }
}
