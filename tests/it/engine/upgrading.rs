//! What an earlier gridtail stored opens whole.
//!
//! `format-1.tar.gz` was made by gridtail 0.1.0: the fixtures' grid and log, a label and a closed case, then a backup,
//! then a live trip and a `kill -9`. It also has what that gridtail printed of the store.
//! `corrected-by-0.1.0.tar.gz` is its backup of one corrected event, on plant whose name is now read otherwise.

use std::fs::{self, File};

use serde_json::Value;

use super::{count, events, outline_of, text};
use crate::support::{Site, fixture_path};

fn of_format_1() -> Site {
    let (site, archive) = (Site::new(), File::open(fixture_path("format-1.tar.gz")).unwrap());
    tar::Archive::new(flate2::read::GzDecoder::new(archive)).unpack(site.root()).unwrap();
    site
}

fn stored_events(site: &Site) -> Vec<[Value; 4]> {
    let printed = fs::read_to_string(site.path("events.jsonl")).unwrap();
    printed.lines().map(|line| outline_of(&serde_json::from_str(line).unwrap())).collect()
}

fn assert_has_the_closed_case(site: &Site) {
    let labelled = site.json(&["events", "--type", "other-trip"]);
    assert!(site.run(&["case", text(&labelled[0], "id")]).contains("修剪树木"));
}

#[test]
fn a_store_of_format_1_opens_whole_and_takes_a_large_import() {
    for was_compacted in [false, true] {
        let site = of_format_1();
        if was_compacted {
            fs::rename(site.path("data/index/0"), site.path("data/index/3")).unwrap();
            site.write("data/index/current", "[3,524287]");
        }
        assert_eq!(site.run(&["search"]), fs::read_to_string(site.path("search.txt")).unwrap());
        assert_eq!(events(&site), stored_events(&site));
        assert_eq!(fs::read_to_string(site.path("data/format")).unwrap(), "2\n");

        site.run(&["simulate", "--start", "2025-01-01", "--faults", "200", "--background", "10", "-o", "a.log"]);
        site.run(&["import", "alarms", "a.log"]);
        assert!(fs::read_to_string(site.path("data/index/current")).unwrap().contains("slabs"));
        assert!(events(&site).starts_with(&stored_events(&site)));
        assert_eq!(["labels", "unacknowledged", "unparsed"].map(|what| count(&site, what)), [1; 3]);
        assert_has_the_closed_case(&site);
    }
}

#[test]
fn reading_a_store_of_format_1_again_keeps_what_people_did() {
    let site = of_format_1();
    site.write("a.log", "2025-01-01 08:00:00 北郊变 1号主变油温高 动作\n");
    site.run(&["import", "alarms", "a.log"]);
    assert_eq!(events(&site), stored_events(&site));
    assert_eq!(["labels", "unacknowledged"].map(|what| count(&site, what)), [1; 2]);
    assert_has_the_closed_case(&site);
}

#[test]
fn a_backup_of_format_1_is_restored() {
    let site = of_format_1();
    site.run(&["restore", "backup.tar", "--replace"]);
    let mut expected = stored_events(&site);
    expected.retain(|[_, time, ..]| !time.as_str().unwrap().contains("T23:10:00"));
    assert_eq!(events(&site), expected);
    assert_has_the_closed_case(&site);
}

#[test]
fn a_correction_made_under_an_earlier_reading_decides_the_next_event() {
    let (site, archive) = (Site::new(), File::open(fixture_path("corrected-by-0.1.0.tar.gz")).unwrap());
    std::io::copy(&mut flate2::read::GzDecoder::new(archive), &mut File::create(site.path("b.tar")).unwrap()).unwrap();
    site.run(&["restore", "b.tar"]);
    let lines = [
        "00.000,Westgate,11kV VAr Rig 2 CB 140 overcurrent trip,OPERATED",
        "00.060,Westgate,11kV VAr Rig 2 CB 140,OPEN",
    ];
    site.write("a.log", lines.map(|line| format!("2024-03-06 10:00:{line}\n")).concat());
    site.run(&["import", "alarms", "a.log"]);
    assert_eq!(site.json(&["events", "--station=Westgate"])[0]["decided_by"], "memory");
}
