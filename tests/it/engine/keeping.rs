//! Backups, retention and a full disk.

use std::fs;

use super::{count, events, fault, imported, mounted, noise, serve, stop, text};
use crate::support::{Site, wait_for};

pub fn labelled() -> Site {
    let site = imported(&(fault(0, "城东变", "滨河线124") + &noise(100..200)));
    site.run(&["label", text(&site.json(&["events"])[0], "id"), "other-trip"]);
    site
}

#[test]
fn a_backup_of_a_running_engine_restores_everything() {
    let site = labelled();
    let _service = serve(&site, &["live.log"]);
    site.append("live.log", fault(500, "北郊变", "东山线131"));
    wait_for("the live fault", || count(&site, "events") == 2);
    site.run(&["backup", "b.tar"]);
    let (other, archive) = (Site::new(), site.path("b.tar"));
    let archive = archive.to_str().unwrap();
    other.run(&["restore", archive]);
    assert_eq!((events(&other), other.run(&["search"])), (events(&site), site.run(&["search"])));
    assert_eq!((count(&other, "labels"), count(&other, "unacknowledged")), (1, 1));
    assert!(site.fail(&["restore", archive]).contains("in use"));
    assert!(other.fail(&["restore", archive]).contains("--replace"));
    other.run(&["restore", archive, "--replace"]);
    assert_eq!(events(&other), events(&site));
}

#[test]
fn a_damaged_backup_is_refused_before_the_store_is_touched() {
    let site = labelled();
    let before = events(&site);
    site.run(&["backup", "b.tar"]);
    let whole = fs::read(site.path("b.tar")).unwrap();
    let mut altered = whole.clone();
    altered[whole.windows(10).position(|bytes| bytes == b"other-trip").unwrap()] ^= 1;
    for bytes in [&altered[..], &whole[..whole.len() / 2], &whole[..1024], b"not an archive", b""] {
        site.write("bad.tar", bytes);
        assert!(site.fail(&["restore", "bad.tar", "--replace"]).contains("not a whole gridtail backup"));
    }
    assert_eq!(events(&site), before);
}

#[test]
fn a_newer_format_is_refused() {
    let site = labelled();
    site.write("data/format", "99\n");
    for command in ["status", "rebuild"] {
        assert!(site.fail(&[command]).contains("newer gridtail"));
    }
}

#[test]
fn retention_deletes_old_lines_and_keeps_events_and_labels() {
    let site = labelled();
    let before = events(&site);
    site.configure("retention_days = 30");
    site.write("live.log", format!("{} 城东变 测控装置异常 动作\n", chrono::Utc::now().format("%F %T")));
    let service = serve(&site, &["live.log"]);
    wait_for("the old lines to go", || count(&site, "alarms") == 5);
    stop(service);
    assert_eq!(count(&site, "alarms"), 5);
    site.run(&["rebuild"]);
    assert_eq!((events(&site), count(&site, "alarms"), count(&site, "labels")), (before, 5, 1));
}

#[test]
fn a_full_disk_is_shown_saves_nothing_and_resumes() {
    let site = Site::new();
    let Some((_holder, disk)) = mounted("mount -t tmpfs -o size=32m disk", site.path("disk")) else { return };
    fs::create_dir(disk.join("data")).unwrap();
    std::os::unix::fs::symlink(disk.join("data"), site.data_dir()).unwrap();
    let _service = serve(&site, &["a.log"]);
    site.append("a.log", fault(0, "城东变", "滨河线124"));
    wait_for("the fault", || count(&site, "alarms") == 4);
    let id = text(&site.json(&["events"])[0], "id").to_owned();

    fs::write(disk.join("filler"), vec![1; 26 << 20]).unwrap();
    site.append("a.log", noise(100..200));
    assert!(site.fail(&["label", &id, "other-trip"]).contains("is full"));
    assert!(text(&site.json(&["status"])[0], "trouble").contains("is full"));

    fs::remove_file(disk.join("filler")).unwrap();
    wait_for("the lines that waited", || {
        count(&site, "alarms") == 104 && site.json(&["status"])[0]["trouble"].is_null()
    });
    assert_eq!(count(&site, "labels"), 0);
    site.run(&["label", &id, "other-trip"]);
}

#[test]
fn a_backup_replaces_only_another_backup() {
    let (site, line) = (Site::new(), "2024-03-05 08:11:02 城东变 124开关 分闸\n");
    let log = site.write("a.log", line);
    site.run(&["import", "alarms", "a.log"]);
    assert!(site.fail(&["backup", "a.log"]).contains("is not a backup"));
    assert_eq!(std::fs::read_to_string(log).unwrap(), line);
    site.run(&["backup", "b.tar"]);
    site.run(&["backup", "b.tar"]);
}
