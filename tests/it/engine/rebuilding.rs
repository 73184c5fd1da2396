//! An index that is damaged, behind or gone.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use super::keeping::labelled;
use super::{append, count, events, fault, imported, noise, serve, stop, text};
use crate::support::{Site, wait_for};

fn blocks(site: &Site) -> Vec<PathBuf> {
    site.data_dir().join("blocks").read_dir().unwrap().map(|entry| entry.unwrap().path()).collect()
}

fn damage(path: &PathBuf) {
    let mut bytes = fs::read(path).unwrap();
    bytes[20] ^= 1;
    fs::write(path, bytes).unwrap();
}

#[test]
fn an_index_that_will_not_open_is_left_alone_until_it_is_rebuilt() {
    let site = labelled();
    let before = events(&site);
    let snapshot = site.write("data/index/0/snap.FFFFFFFFFFFFFFFF", "damaged beyond reading");
    assert!(site.fail(&["status"]).contains("gridtail rebuild") && snapshot.exists());
    let rebuilt = &site.json(&["rebuild"])[0];
    assert!(PathBuf::from(text(rebuilt, "set_aside")).join("index/0/snap.FFFFFFFFFFFFFFFF").exists());
    assert_eq!((events(&site), count(&site, "alarms"), count(&site, "labels")), (before, 104, 1));
}

#[test]
fn a_label_outlives_its_lines_and_a_rebuild_says_what_was_lost() {
    let site = labelled();
    let before = events(&site);
    site.run(&["label", before[0][0].as_str().unwrap(), "other-trip"]);
    damage(&blocks(&site)[0]);
    damage(&site.data_dir().join("journal"));
    assert!(site.fail(&["search"]).contains("gridtail rebuild"));
    let rebuilt = &site.json(&["rebuild"])[0];
    assert_eq!((&rebuilt["lost_lines"], rebuilt["lost_acts"].as_array().unwrap().len()), (&104.into(), 1));
    assert_eq!(events(&site), before);
    site.run(&["import", "alarms", "a.log"]);
    assert_eq!((events(&site), count(&site, "alarms")), (before, 104));
}

#[test]
fn an_index_that_is_behind_catches_up_from_the_journal_and_the_blocks() {
    let site = imported(&fault(0, "城东变", "滨河线124"));
    assert!(Command::new("cp").arg("-r").args([site.path("data/index"), site.path("old")]).status().unwrap().success());
    site.write("b.log", fault(500, "北郊变", "东山线131"));
    site.run(&["import", "alarms", "b.log"]);
    site.run(&["label", text(&site.json(&["events"])[1], "id"), "other-trip"]);
    let before = events(&site);
    fs::remove_dir_all(site.path("data/index")).unwrap();
    fs::rename(site.path("old"), site.path("data/index")).unwrap();
    // What a process leaves that is killed while sled writes a snapshot.
    site.write("data/index/0/snap.FFFFFFFFFFFFFFFF.generating", "");
    assert_eq!((events(&site), count(&site, "labels")), (before, 1));
}

#[test]
fn a_rebuild_after_a_crash_keeps_what_only_following_could_know() {
    let (site, log) = (Site::new(), fault(1000, "城东变", "滨河线124"));
    let (positions, protection): (String, String) = log.split_inclusive('\n').partition(|line| line.contains("开关"));
    site.write("a.log", fault(0, "北郊变", "东山线131"));
    let service = serve(&site, &["a.log"]);
    append(&site, "a.log", &positions);
    let early = text(&site.json(&["events"])[1], "id").to_owned();
    site.append("a.log", "rubbish\n");
    append(&site, "a.log", &(protection + &noise(2000..2010)));
    let kept = || (events(&site), site.run(&["search"]), site.run(&["status", "--unparsed"]));
    let before = kept();
    assert!(before.0[1][0] != early && before.2.contains("rubbish"));
    drop(service);
    fs::remove_file(site.path("a.log")).unwrap();

    site.run(&["rebuild"]);
    assert_eq!((kept(), count(&site, "unacknowledged")), (before.clone(), 1));
    assert_eq!(site.json(&["label", &early, "line-reclosed"])[0]["id"], before.0[1][0]);
    site.write("a.log", fault(3000, "望江变", "西湖线132"));
    let _service = serve(&site, &["a.log"]);
    wait_for("the fault that came meanwhile", || count(&site, "events") == 3);
    let new = site.json(&["events"]).iter().skip(1).filter(|event| event["acknowledged"].is_null()).count();
    assert_eq!(count(&site, "unacknowledged"), new as u64);
}

#[test]
fn a_page_that_is_owed_outlives_a_backup_and_the_index() {
    let site = Site::new();
    site.configure("[hook]\non_event = 'while kill -0 $PPID; do sleep 0.1; done; exit 1'\ntimeout_s = 600");
    let service = serve(&site, &["a.log"]);
    append(&site, "a.log", &fault(0, "城东变", "滨河线124"));
    site.run(&["backup", "b.tar"]);
    stop(service);
    site.run(&["restore", "b.tar", "--replace"]);
    fs::remove_dir_all(site.path("data/index")).unwrap();
    site.configure("[hook]\non_event = 'touch paged'");
    let _service = serve(&site, &["a.log"]);
    wait_for("the page", || site.path("paged").exists());
    assert_eq!((count(&site, "alarms"), count(&site, "unacknowledged")), (4, 1));
}
