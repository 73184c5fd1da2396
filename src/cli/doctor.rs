//! `gridtail doctor`: how a log was understood, and the config that would mend the rest.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::sync::Arc;

use anyhow::{Result, ensure};
use serde::Serialize;

use super::logs::Log;
use super::{Context, output};
use crate::alarm::{Alarms, Lexicon, Parser, Point, Purpose, Role, Row, Time, Why};
use crate::text::Phrases;

pub use super::logs::Args;

const BATCH_LINES: usize = 1 << 20;
const MOST_SHOWN: usize = 20;
const MOST_WORDINGS: usize = 50_000;

#[derive(Default, Serialize)]
struct Findings {
    path: String,
    format: &'static str,
    encoding: &'static str,
    zone: String,
    alarms: u64,
    #[serde(skip)]
    span: Option<(Time, Time)>,
    first: Option<String>,
    last: Option<String>,
    stations: BTreeSet<String>,
    without_station: u64,
    openings: u64,
    trips: u64,
    /// The first line of each role.
    samples: BTreeMap<Role, [String; 4]>,
    unread: BTreeMap<Why, Example>,
    unknown: Vec<Example>,
    config: Vec<String>,
}

#[derive(Serialize)]
struct Example {
    count: u64,
    text: String,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let (lexicon, _) = context.understanding()?;
    let (lexicon, phrases, mut out) = (Arc::new(lexicon), context.phrases()?, context.output());
    let mut alarms = 0;
    for log in args.open(context)? {
        let findings = examine(&log, &lexicon)?;
        alarms += findings.alarms;
        out.row(&findings, || describe(&findings, phrases))?;
    }
    out.finish()?;
    ensure!(alarms > 0, phrases.get("doctor.nothing").to_owned());
    Ok(())
}

fn examine(log: &Log, lexicon: &Arc<Lexicon>) -> Result<Findings> {
    let mut found = Findings { path: log.source.path.display().to_string(), ..Findings::default() };
    let mut parser = Parser::meant_for(Purpose::Storing, lexicon.clone(), &log.source.format())?;
    let mut unknown = BTreeMap::new();
    log.each_member(|member| {
        let path = member.path;
        let encoding = member.read(&mut parser, |parser, unread| {
            for line in unread.drain(..) {
                let text = || format!("{}:{}: {:.100}", path.display(), line.number, line.text);
                found.unread.entry(line.why).or_insert_with(|| Example { count: 0, text: text() }).count += 1;
            }
            if parser.has_gathered(BATCH_LINES) {
                found.take_in(&parser.take_alarms(), &mut unknown);
            }
            Ok(())
        })?;
        found.encoding = encoding.name();
        Ok(())
    })?;
    found.take_in(&parser.take_alarms(), &mut unknown);
    found.format = parser.family();
    found.zone = log.source.zone.to_string();
    (found.first, found.last) = found.span.map_or((None, None), |(first, last)| (first.rfc3339(), last.rfc3339()));
    found.unknown = unknown.into_values().collect();
    found.unknown.sort_by_key(|wording| std::cmp::Reverse(wording.count));
    found.unknown.truncate(MOST_SHOWN);
    found.config = found.advice();
    Ok(found)
}

impl Findings {
    fn take_in(&mut self, alarms: &Alarms, unknown: &mut BTreeMap<String, Example>) {
        for time in alarms.rows.iter().map(Row::time) {
            self.span = Some(self.span.map_or((time, time), |(first, last)| (first.min(time), last.max(time))));
        }
        for (at, lines) in alarms.latest() {
            self.count(&alarms.alarm(&alarms.rows[at]).point, lines, unknown);
        }
    }

    fn count(&mut self, point: &Point, lines: u64, unknown: &mut BTreeMap<String, Example>) {
        let signal = &point.signal;
        self.alarms += lines;
        self.openings += lines * u64::from(signal.is_opening());
        self.trips += lines * u64::from(signal.is_trip());
        self.without_station += lines * u64::from(point.station.is_empty());
        if !self.stations.contains(&point.station) {
            self.stations.insert(point.station.clone());
        }
        let bay = || format!("{} {}", signal.bay.name, signal.bay.breaker).trim().to_owned();
        self.samples
            .entry(signal.role)
            .or_insert_with(|| [point.station.clone(), bay(), point.text.clone(), point.status.clone()]);
        if signal.role == Role::Unknown && (unknown.len() < MOST_WORDINGS || unknown.contains_key(&signal.wording)) {
            let first = || Example { count: 0, text: format!("{} {}", point.text, point.status) };
            unknown.entry(signal.wording.clone()).or_insert_with(first).count += lines;
        }
    }

    fn advice(&self) -> Vec<String> {
        let unread = |why: Why| self.unread.get(&why).map_or(0, |example| example.count);
        let layout = r"layout = { pattern = '^(?<time>\S+ \S+) (?<station>\S+) (?<text>.+) (?<status>\S+)$', time_format = '%F %T%.f' }";
        let keys = [
            (self.zone == "local", r#"zone = "Asia/Shanghai""#),
            // One broken character makes UTF-8 pass for GBK.
            (
                self.encoding != "UTF-8" && self.samples.keys().all(|&role| role == Role::Unknown),
                r#"encoding = "utf-8""#,
            ),
            (unread(Why::AmbiguousDate) > 0, "day_first = true"),
            (2 * self.without_station > self.alarms, r#"station = "城东变""#),
            (unread(Why::NoTime) + unread(Why::NotLayout) > self.alarms, layout),
        ];
        let head = ["[[source]]".to_owned(), format!("path = {}", toml::Value::from(self.path.as_str()))];
        head.into_iter().chain(keys.into_iter().filter(|(helps, _)| *helps).map(|(_, key)| key.to_owned())).collect()
    }
}

fn describe(found: &Findings, phrases: &Phrases) -> String {
    let values: [(&str, &dyn Display); 10] = [
        ("path", &found.path),
        ("format", &phrases.get(&format!("format.{}", found.format)).to_owned()),
        ("encoding", &found.encoding),
        ("zone", &found.zone),
        ("alarms", &found.alarms),
        ("first", &found.first.as_deref().unwrap_or("-")),
        ("last", &found.last.as_deref().unwrap_or("-")),
        ("stations", &found.stations.len()),
        ("openings", &found.openings),
        ("trips", &found.trips),
    ];
    let mut text = phrases.fill("doctor.summary", &values);
    let mut section = |title: &str, rows: Vec<Vec<String>>| {
        if !rows.is_empty() {
            text += &format!("\n\n{}\n  {}", phrases.get(title), output::columns(&rows).join("\n  "));
        }
    };
    let sample = |(role, cells): (&Role, &[String; 4])| [&[role.name(phrases).to_owned()][..], cells].concat();
    section("doctor.samples", found.samples.iter().map(sample).collect());
    section(
        "doctor.unread",
        found
            .unread
            .iter()
            .map(|(why, line)| vec![line.count.to_string(), why.describe(phrases), line.text.clone()])
            .collect(),
    );
    section(
        "doctor.unknown",
        found.unknown.iter().map(|line| vec![line.count.to_string(), line.text.clone()]).collect(),
    );
    section("doctor.config", found.config.iter().map(|line| vec![line.clone()]).collect());
    text
}
