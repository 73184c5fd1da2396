//! A site's dispatch log, which says what each fault was, and the events that its rows are about.

use anyhow::{Context, Result, bail};
use chrono::{NaiveDateTime, TimeDelta};
use regex::Regex;

use crate::alarm::{Bay, Lexicon, station_key, wall_clock};
use crate::assets::Assets;
use crate::event::{EventType, TypeNames};
use crate::text::table::{self, Column, Place, Row};
use crate::text::{Period, fold, fold_name};

/// A log is written by hand, to the minute, from another clock.
const SLACK: TimeDelta = TimeDelta::minutes(10);

const COLUMNS: [Column; 7] = [
    Column::required(&["time", "时间", "故障时间", "跳闸时间", "发生时间", "日期时间", "datetime", "date", "日期"]),
    Column::optional(&["date", "日期", "故障日期", "跳闸日期"]),
    Column::required(&["station", "substation", "厂站", "厂站名称", "变电站", "变电站名称", "站名"]),
    Column::optional(&[
        "equipment",
        "device",
        "line",
        "bay",
        "设备",
        "设备名称",
        "故障设备",
        "跳闸设备",
        "线路",
        "线路名称",
        "间隔",
    ]),
    Column::optional(&["type", "event type", "fault type", "类型", "故障类型", "事件类型", "故障性质"]),
    Column::optional(&[
        "description",
        "details",
        "描述",
        "故障描述",
        "情况",
        "故障情况",
        "事件经过",
        "内容",
        "记录",
        "简述",
    ]),
    Column::optional(&["remarks", "note", "notes", "备注"]),
];

pub struct Entry {
    pub place: Place,
    /// None where the words do not settle it.
    pub kind: Option<EventType>,
    period: Period,
    station_key: String,
    /// What names the equipment: its cell, or else the description.
    naming: String,
    has_equipment: bool,
}

/// A stored event, as far as finding its row needs.
pub struct Candidate<'a> {
    pub wall: NaiveDateTime,
    pub station_key: &'a str,
    pub equipment_key: &'a str,
    pub breakers: &'a [String],
    pub alerts: bool,
}

pub struct DispatchLog {
    names: TypeNames,
    patterns: Vec<(Regex, EventType)>,
    pub entries: Vec<Entry>,
}

impl DispatchLog {
    /// `types` are those that a row may name outright.
    pub fn new(assets: &Assets, types: &[EventType]) -> Result<Self> {
        let asset = assets.read("dispatch-types.tsv")?;
        let patterns = asset.rows().map(|(line, cells)| {
            let [kind, pattern] = cells[..] else {
                bail!("{}:{line}: expected a type, a tab and a pattern", asset.origin)
            };
            Ok((Regex::new(pattern).with_context(|| format!("{}:{line}", asset.origin))?, kind.into()))
        });
        Ok(Self {
            names: TypeNames::load(assets, types)?,
            patterns: patterns.collect::<Result<_>>()?,
            entries: Vec::new(),
        })
    }

    /// Adds the rows of a CSV or xlsx file. A date with no year is the latest such date before `now`.
    pub fn read(&mut self, origin: &str, bytes: &[u8], now: NaiveDateTime) -> Result<()> {
        let rows = table::read(origin, bytes, &COLUMNS)?;
        let order = table::DayOrder::of(rows.iter().flat_map(|row| &row.cells[..2]));
        for Row { cells: [clock, date, station, equipment, kind, description, remarks], place } in rows {
            let [clock, date] = [&clock, &date].map(|cell| order.year_first(cell));
            let is_dated = |clock: &str| Period::parse(clock, now) == Period::parse(clock, now - TimeDelta::days(1));
            let read = |time: &str| {
                Period::parse(time, now).or_else(|| wall_clock(time, &mut None).map(|from| Period { from, to: from }))
            };
            let time = if date == clock { clock.to_string() } else { format!("{date} {clock}") };
            // The time's column may have the date too.
            let period = read(time.trim()).or_else(|| read(&clock).filter(|_| is_dated(&clock)));
            let description = if description.is_empty() { remarks } else { description };
            self.entries.push(Entry {
                period: period.with_context(|| {
                    format!("{place}: cannot read the time {:?}; write it as 2024-03-05 08:11", time.trim())
                })?,
                kind: self.kind_of(&equipment, &kind, &description),
                station_key: station_key(&station),
                has_equipment: !fold_name(&equipment).is_empty(),
                naming: if fold_name(&equipment).is_empty() { description } else { equipment },
                place,
            });
        }
        Ok(())
    }

    fn kind_of(&self, equipment: &str, kind: &str, description: &str) -> Option<EventType> {
        let named = [kind, description].into_iter().find_map(|cell| self.names.find(cell).ok());
        let described = |text: String| self.patterns.iter().find(|(pattern, _)| pattern.is_match(&text));
        let described = || described(fold(&format!("{equipment} {kind} {description}"))).map(|(_, kind)| kind);
        named.or_else(described).cloned()
    }

    /// For each entry, the index of its event. An event goes to one entry at most, the nearest in time.
    pub fn pair(&self, events: &[Candidate], lexicon: &Lexicon) -> Vec<Option<usize>> {
        let mut sorted: Vec<_> =
            events.iter().zip(0..).map(|(event, index)| (event.station_key, event.wall, index)).collect();
        sorted.sort_unstable();
        let mut options = Vec::new();
        for (place, entry) in self.entries.iter().enumerate() {
            let before = |time| sorted.partition_point(|&(key, wall, _)| (key, wall) < (&entry.station_key, time));
            let near = sorted[before(entry.period.from - SLACK)..before(entry.period.to + SLACK)].iter();
            // Only a line's key is spelt as its name is, so the row is also read as an alarm would be.
            let bay = lexicon.point("", &entry.naming, "").signal.bay;
            let is_named = |event: &Candidate| entry.names(event) || event.is_in(&bay);
            let mut about: Vec<usize> =
                near.clone().map(|near| near.2).filter(|&index| is_named(&events[index])).collect();
            if about.is_empty() && !entry.has_equipment {
                about = near.map(|near| near.2).filter(|&index| events[index].alerts).collect();
                about.truncate(usize::from(about.len() == 1));
            }
            options.extend(about.into_iter().map(|index| {
                let Candidate { wall, alerts, .. } = events[index];
                let apart = (entry.period.from - wall).max(wall - entry.period.to).max(TimeDelta::zero());
                (alerts != entry.kind.as_ref().is_none_or(EventType::is_fault), apart, place, index)
            }));
        }
        options.sort_unstable();
        let (mut paired, mut taken) = (vec![None; self.entries.len()], vec![false; events.len()]);
        for (.., place, index) in options {
            if paired[place].is_none() && !std::mem::replace(&mut taken[index], true) {
                paired[place] = Some(index);
            }
        }
        paired
    }
}

impl Candidate<'_> {
    /// A bus's key ends in its voltage, which a row may leave out.
    fn is_in(&self, bay: &Bay) -> bool {
        let level = bay.kv.map_or_else(|| " ".to_owned(), |kv| format!(" {kv}kV"));
        let rest = self.equipment_key.strip_prefix(&bay.key).filter(|_| !bay.key.is_empty());
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(&level) && rest.ends_with("kV"))
    }
}

impl Entry {
    fn names(&self, event: &Candidate) -> bool {
        let text = fold_name(&self.naming);
        let names = event.breakers.iter().map(|breaker| fold_name(breaker)).chain([event.equipment_key.to_owned()]);
        names.filter(|name| !name.is_empty()).any(|name| {
            let digit = |c: char| c.is_ascii_digit();
            // 124 is not in 1124, nor 110 in 110kV.
            text.match_indices(&name).any(|(at, _)| {
                let (before, after) = (&text[..at], &text[at + name.len()..]);
                let runs_on = name.ends_with(digit) && (after.starts_with(digit) || after.starts_with("kv"));
                !(runs_on || name.starts_with(digit) && before.ends_with(digit))
            })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn log(csv: &str) -> DispatchLog {
        let mut log = DispatchLog::new(&Assets::default(), &EventType::BUILT_IN).unwrap();
        log.read("log.csv", csv.as_bytes(), "2025-01-01T00:00:00".parse().unwrap()).unwrap();
        log
    }

    #[test]
    fn a_type_is_named_or_described() {
        let cases = [
            ("Bus-Fault", "bus-fault"),
            ("永久性故障(未重合)", "line-no-reclose"),
            ("过流Ⅱ段动作，开关跳闸，重合不成功，清除后试送成功", "line-reclose-failed"),
            ("A相接地，保护动作，重合闸动作成功", "line-reclosed"),
            ("速断跳闸，重合闸未投", "line-no-reclose"),
            ("#2主变差动、有载调压重瓦斯动作", "tap-changer-gas"),
            ("tripped on overcurrent and auto-reclose was unsuccessful", "line-reclose-failed"),
            ("永久性故障", ""),
        ];
        for (words, kind) in cases {
            let entries = log(&format!("时间,厂站,故障描述\n2024-03-05 08:11,城东变,{words}\n")).entries;
            assert_eq!(entries[0].kind.as_ref().map_or("", EventType::id), kind, "{words}");
        }
    }

    #[test]
    fn other_rows_settle_the_order_of_a_date_and_remarks_do_not_hide_the_description() {
        let rows = "time,station,描述,remarks\n05/03/2024 08:11,A,重合成功,checked\n25/03/2024 09:00,A,,重合不成功\n";
        let read: Vec<_> =
            log(rows).entries.into_iter().map(|entry| (entry.period.from.to_string(), entry.kind)).collect();
        assert_eq!(read[0], ("2024-03-05 08:11:00".to_owned(), Some(EventType::LineReclosed)));
        assert_eq!(read[1].1, Some(EventType::LineRecloseFailed));
    }

    #[test]
    fn a_date_that_nothing_settles_is_refused_and_a_day_number_is_read() {
        let mut log = log("date,time,station\n45356,8:11,A\n");
        assert_eq!(log.entries[0].period.from.to_string(), "2024-03-05 08:11:00");
        let error = log.read("a", b"date,time,station\n05/03/2024,8:11,A\n", NaiveDateTime::default()).unwrap_err();
        assert!(error.to_string().starts_with("a:2: cannot read the time"), "{error}");
    }

    #[test]
    fn a_row_finds_its_own_equipment_at_the_nearest_time() {
        let log = log("date,time,station,equipment,type\n\
            2024/3/5,8:13,110kV城东变电站,1号主变,transformer-gas\n\
            2024/3/5,8:20,城东站,124开关,line-reclosed\n\
            2024/3/5,8:11,城东变,望江线,line-reclosed\n\
            2024/3/6,8:11,城东变,滨河线,line-reclosed\n");
        let (station, breakers) = (station_key("城东变"), ["124".to_owned()]);
        let event = |clock: &str, equipment_key, breakers| {
            let wall = format!("2024-03-05T{clock}").parse().unwrap();
            Candidate { wall, station_key: &station, equipment_key, breakers, alerts: true }
        };
        let events = [
            event("08:11:02", "滨河线", &breakers[..]),
            event("08:11:30", "transformer 1", &[]),
            event("08:13:00", "transformer 11", &[]),
            event("08:19:10", "滨河线", &breakers),
        ];
        let lexicon = Lexicon::load(&Assets::default()).unwrap();
        assert_eq!(log.pair(&events, &lexicon), [Some(1), Some(3), None, None]);
    }
}
