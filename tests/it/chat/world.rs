//! A small grid with a year and more of planted faults, for questions whose answers are known.

use std::fmt::Write as _;
use std::process::{Command, Stdio};

use chrono::{Datelike, Months, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta, Timelike, Utc};
use serde_json::Value;

use crate::support::Site;

#[derive(Clone, Copy)]
pub struct Bay {
    pub station: &'static str,
    pub name: &'static str,
    pub kv: u32,
    breakers: &'static [&'static str],
}

const fn bay(station: &'static str, name: &'static str, kv: u32, breakers: &'static [&'static str]) -> Bay {
    Bay { station, name, kv, breakers }
}

const BINHE: Bay = bay("城东变", "滨河线", 10, &["124"]);
const XUEFU: Bay = bay("城东变", "学府线", 10, &["125"]);
const BEIYUAN: Bay = bay("北郊变", "北苑线", 10, &["131"]);
const WANGDONG: Bay = bay("望江变", "望东线", 110, &["711"]);
const RIVER: Bay = bay("Eastgate", "River feeder", 11, &["224"]);
const HARBOUR: Bay = bay("Eastgate", "Harbour feeder", 11, &["225"]);
const CAPACITOR: Bay = bay("北郊变", "#2电容器", 10, &["162"]);
const CHENGDONG_1: Bay = bay("城东变", "#1主变", 110, &["501", "101"]);
const BEIJIAO_1: Bay = bay("北郊变", "#1主变", 110, &["702", "101"]);

/// Days ago, and the hour.
type When = (i64, u32);

const PLANTED: &[(Bay, &str, &[When])] = &[
    (BINHE, "line-reclosed", &[(0, 3), (2, 15), (9, 10), (20, 4), (33, 17), (48, 9), (130, 14), (185, 16), (400, 8)]),
    (BINHE, "line-reclose-failed", &[(1, 23), (26, 13), (170, 19)]),
    (XUEFU, "line-reclosed", &[(1, 9), (12, 2), (95, 11), (420, 20)]),
    (XUEFU, "line-no-reclose", &[(40, 6)]),
    (BEIYUAN, "line-reclosed", &[(6, 21), (175, 12)]),
    (BEIYUAN, "line-reclose-failed", &[(3, 7), (36, 22), (250, 5)]),
    (WANGDONG, "line-reclosed", &[(15, 18), (300, 1)]),
    (RIVER, "line-reclosed", &[(1, 14), (8, 3), (29, 11), (180, 7)]),
    (RIVER, "line-reclose-failed", &[(4, 16), (60, 10)]),
    (HARBOUR, "line-reclosed", &[(22, 20)]),
    (CAPACITOR, "capacitor-fault", &[(5, 11), (45, 15)]),
    (CHENGDONG_1, "transformer-gas", &[(18, 14)]),
    (BEIJIAO_1, "transformer-electrical", &[(70, 3)]),
];

pub struct Fault {
    pub time: NaiveDateTime,
    pub bay: Bay,
    pub kind: &'static str,
}

pub struct World {
    pub site: Site,
    /// Newest first.
    pub faults: Vec<Fault>,
    pub now: NaiveDateTime,
    /// Hours east of UTC, chosen to make it about noon, so that no test runs over midnight.
    offset: i64,
}

impl Fault {
    /// Each line, after how many milliseconds. What stays open is closed again two hours later.
    fn lines(&self) -> Vec<(i64, String)> {
        let Bay { name, kv, breakers, .. } = self.bay;
        let english = name.is_ascii();
        let signal = |zh: &str, en: &str| match breakers {
            _ if english => format!("{kv}kV {name} {en} OPERATED"),
            [only] => format!("{kv}kV{name}{only}{zh} 动作"),
            _ => format!("{name}{zh} 动作"),
        };
        let position = |at: i64, open: bool| {
            breakers.iter().map(move |number| match (english, open) {
                (true, _) => (at, format!("{kv}kV {name} CB{number} {}", if open { "OPEN" } else { "CLOSED" })),
                (_, true) => (at, format!("{name}{number}开关 分闸")),
                (_, false) => (at, format!("{name}{number}开关 合闸")),
            })
        };
        let mut lines = vec![match self.kind {
            "transformer-gas" => (0, signal("本体重瓦斯出口", "")),
            "transformer-electrical" => (0, signal("差动保护出口", "")),
            "capacitor-fault" => (0, signal("不平衡电压保护出口", "")),
            _ if kv > 35 => (0, signal("接地距离Ⅰ段保护出口", "")),
            _ => (0, signal("过流Ⅱ段保护出口", "overcurrent trip")),
        }];
        lines.extend(position(60, true));
        if matches!(self.kind, "line-reclosed" | "line-reclose-failed") {
            lines.push((1100, signal("重合闸出口", "auto reclose")));
            lines.extend(position(1200, false));
        }
        if self.kind == "line-reclose-failed" {
            lines.push((1300, signal("过流加速保护出口", "overcurrent trip")));
            lines.extend(position(1360, true));
        }
        if self.kind == "transformer-gas" {
            lines.push((-3 * 86_400_000, format!("{name}本体轻瓦斯告警 动作")));
        }
        if self.kind != "line-reclosed" {
            lines.extend(position(7_200_000, false));
        }
        lines
    }
}

impl World {
    pub fn new() -> Self {
        let offset = 12 - i64::from(Utc::now().hour());
        let now = Utc::now().naive_utc() + TimeDelta::hours(offset);
        let planted = PLANTED.iter().flat_map(|&(bay, kind, times)| times.iter().map(move |&time| (bay, kind, time)));
        let mut faults: Vec<Fault> = planted
            .map(|(bay, kind, (days, hour))| Fault {
                time: (now.date() - TimeDelta::days(days)).and_hms_opt(hour, 11, 2).unwrap(),
                bay,
                kind,
            })
            .collect();
        faults.sort_by_key(|fault| std::cmp::Reverse(fault.time));
        let mut lines: Vec<(NaiveDateTime, &str, String)> = Vec::new();
        for fault in &faults {
            let at = |millis| fault.time + TimeDelta::milliseconds(millis);
            lines.extend(fault.lines().into_iter().map(|(millis, text)| (at(millis), fault.bay.station, text)));
        }
        lines.sort();
        let mut log = String::new();
        for (time, station, text) in lines {
            let (text, status) = text.rsplit_once(' ').unwrap();
            writeln!(log, "{}\t{station}\t{text}\t{status}", time.format("%F %T%.3f")).unwrap();
        }
        let world = Self { site: Site::new(), faults, now, offset };
        world.load(&log);
        world
    }

    fn load(&self, log: &str) {
        let fixture = |name| format!("{}/fixtures/{name}", env!("CARGO_MANIFEST_DIR"));
        self.run(&["import", "grid", &fixture("grid.csv"), &fixture("questions/grid-en.csv")], "");
        self.run(&["import", "alarms", "-"], log);
        let events = self.json(&["events", "--faults", "--newest-first"], "");
        let types: Vec<&str> = events.iter().map(|event| event["type"].as_str().unwrap()).collect();
        assert_eq!(types, self.faults.iter().map(|fault| fault.kind).collect::<Vec<_>>());
        for (event, fault) in events.iter().zip(&self.faults) {
            let id = event["id"].as_str().unwrap();
            if fault.kind == "transformer-gas" || fault.time == self.faults[0].time {
                self.run(&["label", id, fault.kind, "--operator", "night-shift"], "");
            }
            let (cause, handling) = match (fault.bay.name, fault.kind) {
                ("滨河线", "line-reclose-failed") => ("树障", "清除树枝后试送成功"),
                ("滨河线", _) if fault.time == self.faults[0].time => ("雷击", "巡线未见异常"),
                ("River feeder", "line-reclose-failed") => ("tree contact", "branch removed"),
                _ => continue,
            };
            self.run(&["case", id, "--cause", cause, "--handling", handling], "");
        }
        let tomorrow = self.now.date() + TimeDelta::days(1);
        let plan = format!(
            "编号,厂站,停电设备,开始时间,结束时间,工作内容\nJ-7,城东变,#2主变,{tomorrow} 08:00,{tomorrow} 18:00,预试\n"
        );
        self.run(&["import", "text", self.site.write("plan.csv", plan).to_str().unwrap()], "");
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.site.command(args);
        command.env("TZ", format!("NOON{:+}", -self.offset));
        command
    }

    #[track_caller]
    pub fn run(&self, args: &[&str], input: &str) -> String {
        let stdin = std::fs::File::open(self.site.write("input", input)).unwrap();
        let output = self.command(args).stdin(stdin).stderr(Stdio::inherit()).output().unwrap();
        assert!(output.status.success(), "{args:?} failed on {input}");
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn json(&self, args: &[&str], input: &str) -> Vec<Value> {
        let output = self.run(&[args, &["--json"]].concat(), input);
        output.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// The period that a question file calls by this name. It is worked out apart from the code under test.
    pub fn period(&self, name: &str) -> std::ops::Range<NaiveDateTime> {
        let (today, days) = (self.now.date(), TimeDelta::days);
        let between = |from: NaiveDate, to: NaiveDate| from.and_time(NaiveTime::MIN)..to.and_time(NaiveTime::MIN);
        let (monday, first) = (today - days(today.weekday().num_days_from_monday().into()), today.with_day(1).unwrap());
        let (new_year, months) = (first.with_month(1).unwrap(), Months::new);
        match name {
            "today" => between(today, today + days(1)),
            "yesterday" => between(today - days(1), today),
            "2-days-ago" => between(today - days(2), today - days(1)),
            "last-night" => (today - days(1)).and_hms_opt(18, 0, 0).unwrap()..today.and_hms_opt(6, 0, 0).unwrap(),
            "this-week" => between(monday, monday + days(7)),
            "last-week" => between(monday - days(7), monday),
            "this-month" => between(first, first + months(1)),
            "last-month" => between(first - months(1), first),
            "this-year" => between(new_year, new_year + months(12)),
            "last-year" => between(new_year - months(12), new_year),
            "last-years-july" => between(new_year - months(6), new_year - months(5)),
            "last-years-q4" => between(new_year - months(3), new_year),
            _ => match (name.strip_suffix('d'), name.strip_suffix('m')) {
                (Some(count), _) => self.now - days(count.parse().unwrap())..self.now,
                (_, count) => self.now - months(count.unwrap().parse().unwrap())..self.now,
            },
        }
    }
}
