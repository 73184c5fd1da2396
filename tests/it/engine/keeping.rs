//! Backups, damage, retention and a full disk.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use super::{count, events, fault, imported, noise, serve, text};
use crate::support::{Running, Site, wait_for};

fn labelled() -> Site {
    let site = imported(&(fault(0, "城东变", "滨河线124") + &noise(100..200)));
    site.run(&["label", text(&site.json(&["events"])[0], "id"), "other-trip"]);
    site
}

fn blocks(site: &Site) -> Vec<PathBuf> {
    site.data_dir().join("blocks").read_dir().unwrap().map(|entry| entry.unwrap().path()).collect()
}

fn damage(path: &PathBuf) {
    let mut bytes = fs::read(path).unwrap();
    bytes[20] ^= 1;
    fs::write(path, bytes).unwrap();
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
    for bytes in [&whole[..whole.len() / 2], &whole[..1024], b"not an archive", b""] {
        site.write("bad.tar", bytes);
        assert!(site.fail(&["restore", "bad.tar", "--replace"]).contains("not a whole gridtail backup"));
    }
    assert_eq!(events(&site), before);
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
    drop(service);
    assert_eq!(count(&site, "alarms"), 5);
    site.run(&["rebuild"]);
    assert_eq!((events(&site), count(&site, "alarms"), count(&site, "labels")), (before, 5, 1));
}

/// A 32 MB disk at `path`, seen through the process that it lasts as long as.
fn small_disk(path: PathBuf) -> Option<(Running, PathBuf)> {
    fs::create_dir(&path).unwrap();
    let mut mount = Command::new("unshare");
    mount.args(["-Urm", "sh", "-c", "mount -t tmpfs -o size=32m disk \"$0\" && echo && cat"]).arg(&path);
    let mut holder = Running(mount.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().ok()?);
    BufReader::new(holder.stdout.take()?).lines().next()?.ok()?;
    let seen = format!("/proc/{}/root{}", holder.id(), path.display());
    Some((holder, seen.into()))
}

#[test]
fn a_full_disk_is_shown_saves_nothing_and_resumes() {
    let site = Site::new();
    let Some((_holder, disk)) = small_disk(site.path("disk")) else {
        return std::io::stderr().write_all(b"skipped: cannot mount a small disk in a user namespace\n").unwrap();
    };
    fs::create_dir(disk.join("data")).unwrap();
    std::os::unix::fs::symlink(disk.join("data"), site.data_dir()).unwrap();
    let _service = serve(&site, &["a.log"]);
    site.append("a.log", fault(0, "城东变", "滨河线124"));
    wait_for("the fault", || count(&site, "alarms") == 4);
    let id = text(&site.json(&["events"])[0], "id").to_owned();

    assert!(fs::write(disk.join("filler"), vec![1; 32 << 20]).is_err());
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
