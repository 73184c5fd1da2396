//! The console as a controller uses it: the real binary, in a pseudo-terminal, following a real file.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use chrono::{FixedOffset, TimeDelta, Utc};

use crate::support::{Site, wait_for};
use crate::terminal::Terminal;

const FAILED_RECLOSE: [(i64, &str); 6] = [
    (0, "城东变 10kV滨河线124过流Ⅱ段保护 动作"),
    (60, "城东变 10kV滨河线124开关 分闸"),
    (1050, "城东变 10kV滨河线124重合闸 动作"),
    (1130, "城东变 10kV滨河线124开关 合闸"),
    (1200, "城东变 10kV滨河线124后加速 动作"),
    (1260, "城东变 10kV滨河线124开关 分闸"),
];

/// Appends lines, each that many milliseconds after a moment ago.
pub fn log(site: &Site, lines: &[(i64, &str)]) {
    let start = Utc::now().with_timezone(&FixedOffset::east_opt(8 * 3600).unwrap()) - TimeDelta::seconds(2);
    let line = |(millis, text): &(i64, &str)| {
        format!("{} {text}\n", (start + TimeDelta::milliseconds(*millis)).format("%F %T%.3f"))
    };
    site.append("alarms.log", lines.iter().map(line).collect::<String>());
}

/// A console that has read its log's first line, so that what is appended next is live.
pub fn watching(site: &Site, options: &[&str]) -> Terminal {
    log(site, &[(0, "北郊变 #1主变油温高 告警")]);
    let mut console = Terminal::open(&site.command(&[&["alarms.log"], options].concat()), 80, 24);
    console.shows("油温高");
    console
}

pub fn with_a_fault(site: &Site) -> Terminal {
    let mut console = watching(site, &[]);
    log(site, &FAILED_RECLOSE);
    console.shows("1 unacknowledged").shows("reclose failed").shows("lines: 6");
    console
}

pub fn labels(site: &Site) -> u64 {
    site.json(&["status"])[0]["labels"].as_u64().unwrap()
}

#[test]
fn a_fault_rings_is_acknowledged_corrected_and_restored() {
    let site = Site::new();
    let mut console = with_a_fault(&site);
    console.send("a").shows("SCADA is not told").shows("No unacknowledged faults");
    assert_eq!((labels(&site), console.seen().count("\x07")), (0, 1));

    console.send("W夜班\rc3").shows("Corrected to line fault, no reclose");
    let event = &site.json(&["events"])[0];
    assert_eq!((&event["type"], &event["decided_by"]), (&"line-no-reclose".into(), &"operator".into()));
    console.send("\r").shows("夜班 (").send("u").shows("Undone");
    assert_eq!(site.json(&["events"])[0]["type"], "line-reclose-failed");

    console.send("7").shows("Still out 1").shows("滨河线");
    log(&site, &[(30_000, "城东变 10kV滨河线124开关 合闸")]);
    console.shows("Nothing is out");
}

#[test]
fn a_verdict_is_provisional_until_its_station_moves_past_the_window() {
    let site = Site::new();
    // Longer than a test waits, so that the clock cannot settle it first.
    site.configure("[grouping]\nwindow_s = 120\n");
    let mut console = with_a_fault(&site);
    console.shows("provisional");
    log(&site, &[(900_000, "城东变 #1主变油温高 告警")]);
    console.hides("provisional").shows("reclose failed");
}

#[test]
fn a_verdict_verified_just_before_quitting_is_saved() {
    let site = Site::new();
    let mut console = with_a_fault(&site);
    assert!(console.send("vq").child.wait().unwrap().success());
    assert_eq!(labels(&site), 1);
}

#[test]
fn two_consoles_see_each_other_and_one_takes_over() {
    let site = Site::new();
    let mut first = with_a_fault(&site);
    let mut second = Terminal::open(&site.command(&["--lang", "zh"]), 200, 60);
    second.shows("1 个故障未确认").shows("重合不成功").send("a");
    first.shows("No unacknowledged faults").send("q").child.wait().unwrap();
    log(&site, &[(0, "望江变 #1主变本体重瓦斯出口 动作"), (50, "望江变 #1主变101开关 分闸")]);
    second.shows("1 个故障未确认 · 主变本体重瓦斯 · 望江变");
}

#[test]
fn history_finds_imported_lines_and_copies_an_event() {
    let site = Site::new();
    let old = FAILED_RECLOSE.map(|(millis, text)| format!("2024-03-05 08:11:{:06.3} {text}\n", millis as f64 / 1000.0));
    site.write("old.log", old.concat() + "2024-06-01 09:00:00.000 北郊变 #2电容器952开关 分闸\n");
    site.run(&["import", "alarms", "old.log"]);
    let mut console = Terminal::open(&site.command(&[]), 80, 24);
    console.shows("No unacknowledged faults").send("3").shows("2 found");
    console
        .send("p2024年3月\r")
        .shows("1 found")
        .hides("电容器")
        .send("\r")
        .shows("+1.260")
        .send("y")
        .shows("clipboard");
    let bytes = String::from_utf8_lossy(&console.seen().bytes).into_owned();
    let copied = bytes.split_once("\x1b]52;c;").unwrap().1.split_once('\x1b').unwrap().0;
    let summary = String::from_utf8(BASE64_STANDARD.decode(copied).unwrap()).unwrap();
    assert!(
        summary.starts_with("城东变 10kV滨河线 · line fault, reclose failed") && summary.contains("+1.200"),
        "{summary}"
    );
    console.send("3\t/II段\r").shows("1 found").shows("过流Ⅱ段").hides("后加速").send("\r").shows("后加速");
}

#[test]
fn a_shelved_signal_is_listed_and_its_trip_still_shows() {
    let site = Site::new();
    let mut console = watching(&site, &[]);
    log(&site, &[(0, "城东变 10kV滨河线124开关 合闸")]);
    console.shows("124开关").send("\ts1").shows("1 shelved");
    log(&site, &FAILED_RECLOSE);
    console.shows("1 unacknowledged").send("Z").shows("choose one to unshelve").send("1").shows("Unshelved");
}

#[test]
fn an_area_shows_only_its_own_stations_and_says_what_it_leaves_out() {
    let site = Site::new();
    let mut console = watching(&site, &["--station", "北郊站"]);
    log(&site, &FAILED_RECLOSE);
    console.shows("1 new elsewhere");
    assert!(!console.seen().text().contains("滨河线") && console.seen().count("\x07") == 0);
}

#[test]
fn keys_can_be_rebound() {
    let site = Site::new();
    site.configure("[console.keys]\nverify = [\"f9\"]\n");
    with_a_fault(&site).shows("F9 verify").send("\x1b[20~").shows("Verified");
    site.configure("[console.keys]\nverify = [\"q\"]\n");
    Terminal::open(&site.command(&[]), 120, 24).shows("q is the key of both verify and quit");
}

#[test]
fn an_empty_console_says_what_to_do_and_a_missing_file_is_picked_up() {
    let site = Site::new();
    Terminal::open(&site.command(&[]), 80, 24).shows("gridtail demo");
    let mut console = Terminal::open(&site.command(&["alarms.log"]), 80, 24);
    console.shows("source missing");
    log(&site, &FAILED_RECLOSE);
    console.shows("reclose failed").hides("source missing");
}

#[test]
fn without_a_terminal_or_with_a_misspelt_command_it_says_so() {
    let site = Site::new();
    assert!(site.fail(&["alarms.log"]).contains("needs a terminal"));
    assert!(site.fail(&["evnts"]).contains("did you mean `gridtail events`"));
    assert!(site.fail(&["--station", "城东变", "events"]).contains("after the command"));
    assert!(!site.data_dir().exists());
}

#[test]
fn a_suspended_console_gives_back_the_terminal_and_the_engine() {
    let site = Site::new();
    let mut console = with_a_fault(&site);
    let pid = nix::unistd::Pid::from_raw(console.child.process_id().unwrap() as i32);
    console.send("\x1a").until("the shell's screen", |seen| !seen.parser.screen().alternate_screen());
    wait_for("the stop", || std::fs::read_to_string(format!("/proc/{pid}/stat")).unwrap().contains(") T "));
    assert!(console.is_cooked());
    assert_eq!(site.json(&["events"]).len(), 1);
    nix::sys::signal::kill(pid, nix::sys::signal::SIGCONT).unwrap();
    log(&site, &[(0, "望江变 直流系统接地 告警")]);
    console.shows("直流系统接地").send("v").shows("Verified");
}
