//! What `import alarms` keeps of awkward files, and that `classify` agrees.

use std::io::Write;

use serde_json::Value;

use super::{at, count, fault, imported, noise, text};
use crate::support::{Site, zipped};

/// Each event's id and lines.
fn outline(events: Vec<Value>) -> Vec<(Value, Value)> {
    events.into_iter().map(|event| (event["id"].clone(), event["alarms"].clone())).collect()
}

#[test]
fn overlapping_files_and_members_give_the_events_of_one_log() {
    let (site, trip) = (Site::new(), |second| fault(second, "城东变", "滨河线124"));
    let repeat = format!("{} 城东变 124弹簧未储能 动作\n", at(1_002_000)).repeat(2);
    let parts = [trip(0), trip(1000) + &repeat, trip(2000), trip(3000)];
    site.write("whole.log", parts.concat());
    let whole = outline(site.json(&["classify", "whole.log"]));
    // The first pair overlaps by a moment, and the second by so much that it is read twice.
    for (nth, (first, second)) in [(2, 1), (4, 0)].into_iter().enumerate() {
        let (first, second) = (parts[..first].concat(), parts[second..].concat());
        site.write("two/a.log", &first);
        site.write("two/b.log", &second);
        site.write("two.zip", zipped(&[("a.log", &first), ("b.log", &second)]));
        assert_eq!(outline(site.json(&["classify", "two"])), whole, "{nth}");
        assert_eq!(outline(site.json(&["classify", "two.zip"])), whole, "{nth}");
        site.run(&["import", "alarms", "two.zip"]);
        assert_eq!(outline(site.json(&["events"])), whole, "{nth}");
    }
}

#[test]
fn one_members_header_is_not_anothers() {
    let site = Site::new();
    let table = format!("状态 内容 厂站 时间\n动作 油温高 北郊变 {}\n", at(0).replace(' ', "T")).replace(' ', "\t");
    let plain = format!("{}\t城东变\t滨河线124开关\t分闸\n", at(0));
    site.write("a.zip", zipped(&[("1.tsv", &table), ("2.log", &plain)]));
    assert_eq!(site.json(&["classify", "a.zip"])[0]["station"], "城东变");
}

#[test]
fn a_cut_gzip_gives_every_whole_line_before_its_error() {
    for lines in [100, 3000] {
        let (site, mut gzip) = (Site::new(), flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast()));
        gzip.write_all((noise(0..lines) + &at(0)).as_bytes()).and_then(|()| gzip.flush()).unwrap();
        site.write("a.gz", gzip.get_ref());
        assert!(site.fail(&["import", "alarms", "a.gz"]).contains("a.gz"));
        assert_eq!((count(&site, "alarms"), count(&site, "unparsed")), (lines as u64, 0));
    }
}

#[test]
fn a_trip_after_a_hole_of_nuls_is_kept() {
    let trip = fault(100, "城东变", "滨河线124");
    let site = imported(&(noise(0..3) + &"\0".repeat(200_000) + &trip));
    assert_eq!(count(&site, "alarms"), 3 + trip.lines().count() as u64);
}

#[test]
fn lines_in_another_encoding_than_the_rest_are_named() {
    let (site, trip) = (Site::new(), fault(5000, "城东变", "滨河线124"));
    site.write("a.log", [noise(0..2000).as_bytes(), &encoding_rs::GBK.encode(&trip).0].concat());
    let unread = &site.json(&["import", "alarms", "a.log"])[0]["unread"][0];
    assert_eq!((&unread["number"], text(unread, "why")), (&2001.into(), "garbled"));
}

#[test]
fn each_line_keeps_its_own_readings() {
    let said = ["油温85.0 越上限(85.0)", "油温85.0 越上限(95.5)", "电流401.7 动作", "电流12.25 动作", "电流401.7 动作"];
    let log: String = said.iter().zip(0..).map(|(said, nth)| format!("{} 城东变 #1主变{said}\n", at(nth))).collect();
    let stored = imported(&log).json(&["search"]);
    let stored: Vec<_> = stored.iter().map(|line| format!("{} {}", text(line, "text"), text(line, "status"))).collect();
    assert_eq!(stored, said.map(|said| format!("#1主变{said}")));
}

#[test]
fn lines_of_one_instant_keep_their_order_across_blocks_when_history_is_regrouped() {
    let (site, line) = (Site::new(), |said| format!("{} 城东变 10kV滨河线124{said}\n", at(0)));
    site.write("a.log", ["过流Ⅰ段保护 动作", "开关 分闸"].map(line).concat());
    site.write("b.log", ["重合闸 动作", "开关 合闸"].map(line).concat());
    for log in ["a.log", "b.log"] {
        site.run(&["import", "alarms", log]);
    }
    let before = outline(site.json(&["events"]));
    site.run(&["teach", "某某怪信号", "abnormal"]);
    assert_eq!(outline(site.json(&["events"])), before);
}

#[test]
fn a_standing_alarm_dates_from_its_first_line_after_its_last_reset() {
    let line = |(status, hour): (&str, i64)| format!("{} 城东变 #1主变油温高告警 {status}\n", at(hour * 3_600_000));
    let log: String = ["动作", "复归", "动作", "动作", "动作"].into_iter().zip(0..).map(line).collect();
    let report = imported(&log).run(&["report"]);
    let row = report.lines().rfind(|row| row.contains("油温高")).unwrap_or(&report);
    assert!(row.contains(&at(2 * 3_600_000)[11..16]), "{row}");
}
