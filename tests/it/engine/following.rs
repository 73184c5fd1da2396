//! What the engine does with followed lines: merging, late lines, settling, restarts and the hook.

use std::fs;

use super::{append, at, count, events, fault, imported, mounted, noise, serve, start, stop, text};
use crate::support::{Site, wait_for};

#[test]
fn two_sources_and_late_lines_give_the_events_of_one_sorted_log() {
    let (site, log) = (Site::new(), fault(0, "城东变", "滨河线124") + &fault(600, "城东变", "东山线131"));
    let (positions, protection): (String, String) = log.split_inclusive('\n').partition(|line| line.contains("开关"));
    let _service = serve(&site, &["positions.log", "protection.log"]);
    append(&site, "positions.log", &positions);
    let early = text(&site.json(&["events"])[0], "id").to_owned();
    append(&site, "protection.log", &protection);
    assert_eq!(events(&site), events(&imported(&log)));
    assert_eq!(count(&site, "unacknowledged"), 2);
    let labelled = site.json(&["label", &early, "line-reclosed"]);
    assert_eq!(labelled[0]["id"], site.json(&["events"])[0]["id"], "the earlier id still finds its event");
}

#[test]
fn a_wrong_far_future_time_closes_no_window_and_the_log_moving_on_does() {
    let site = Site::new();
    site.configure("[grouping]\nwindow_s = 600");
    let _service = serve(&site, &["a.log"]);
    append(&site, "a.log", &fault(0, "城东变", "滨河线124"));
    append(&site, "a.log", "2099-01-01 00:00:00 城东变 测控装置异常 动作\n");
    assert_eq!(site.json(&["events"])[0]["provisional"], true);
    append(&site, "a.log", &format!("{} 城东变 测控装置异常 复归\n", at(2_000_000)));
    assert_eq!(site.json(&["events"])[0]["provisional"], false);
}

#[test]
fn a_window_open_at_a_stop_is_finished_after_it_and_a_quiet_log_settles_on_the_clock() {
    let (site, log) = (Site::new(), fault(0, "城东变", "滨河线124"));
    site.configure("[grouping]\nwindow_s = 2");
    let lines: Vec<&str> = log.split_inclusive('\n').collect();
    let service = serve(&site, &["a.log"]);
    append(&site, "a.log", &lines[..2].concat());
    stop(service);
    site.append("a.log", lines[2..].concat());
    let _service = serve(&site, &["a.log"]);
    wait_for("the final verdict", || {
        site.json(&["events"]).iter().any(|event| event["type"] == "line-reclosed" && event["provisional"] == false)
    });
    assert_eq!((count(&site, "alarms"), count(&site, "events")), (4, 1));
}

#[test]
fn following_a_log_that_was_imported_stores_only_what_is_new() {
    let site = imported(&noise(0..50));
    site.append("a.log", noise(50..60));
    let _service = serve(&site, &["a.log"]);
    wait_for("the backlog", || count(&site, "alarms") == 60);
    append(&site, "a.log", &noise(59..60));
    site.run(&["import", "alarms", "a.log"]);
    assert_eq!(count(&site, "alarms"), 61);
}

#[test]
fn a_line_that_was_stored_unfinished_is_replaced() {
    let site = Site::new();
    let _service = serve(&site, &["a.log"]);
    append(&site, "a.log", &format!("{} 城东变 10kV滨河线124开关 分闸", at(0)));
    site.append("a.log", "(检修)\n");
    wait_for("the whole line", || site.run(&["search"]).contains("检修"));
    assert_eq!(count(&site, "alarms"), 1);
}

#[test]
fn the_hook_hears_of_a_live_fault_and_not_of_history() {
    let site = Site::new();
    site.configure(&format!("[hook]\non_event = 'cat >> {}'", site.path("paged").display()));
    site.write("old.log", fault(0, "北郊变", "东山线131"));
    site.write("a.log", fault(100, "望江变", "西湖线132"));
    let _service = serve(&site, &["a.log"]);
    site.run(&["import", "alarms", "old.log"]);
    wait_for("the backlog", || count(&site, "events") == 2);
    site.append("a.log", fault(200, "城东变", "滨河线124"));
    let paged = || fs::read_to_string(site.path("paged")).unwrap_or_default();
    wait_for("the page", || paged().contains("line-reclosed"));
    assert!(paged().lines().all(|json| json.contains("城东变")), "{}", paged());
}

#[test]
fn importing_a_followed_log_while_the_service_is_stopped_doubles_nothing() {
    let site = Site::new();
    let service = serve(&site, &["a.log"]);
    append(&site, "a.log", &noise(0..50));
    stop(service);
    site.append("a.log", noise(49..60));
    site.run(&["import", "alarms", "a.log"]);
    site.append("a.log", noise(59..61));
    let _service = serve(&site, &["a.log"]);
    wait_for("the last line", || site.run(&["search"]).contains("60号"));
    assert_eq!(count(&site, "alarms"), 63);
}

#[test]
fn a_spools_repeats_are_stored_as_often_as_they_were_written_however_it_is_read() {
    let spool = |site: &Site, files: std::ops::Range<i64>| {
        files.for_each(|nth| _ = site.write(&format!("spool/ALARM_{nth}.txt"), noise(nth / 3..nth / 3 + 1)));
    };
    let (followed, imported) = (Site::new(), Site::new());
    spool(&followed, 0..4);
    let service = serve(&followed, &["spool"]);
    spool(&followed, 4..8);
    wait_for("the files", || count(&followed, "alarms") >= 8);
    stop(service);
    spool(&imported, 0..8);
    for site in [&imported, &followed] {
        site.run(&["import", "alarms", "spool", "spool"]);
        site.run(&["rebuild"]);
        site.write("spool/ALARM_1.txt.bak", noise(0..1));
        let _service = serve(site, &["spool"]);
        site.write("spool/ALARM_8.txt", noise(2..3));
        site.write("spool/ALARM_9.txt", noise(9..10));
        wait_for("the last file", || site.run(&["search"]).contains("9号"));
        assert_eq!(count(site, "alarms"), 10);
    }
}

#[test]
fn a_share_that_hangs_says_so_and_holds_up_no_other_source() {
    let site = Site::new();
    // Nothing ever answers this file system's first request, so every call on it waits.
    let fuse = "exec 3<>/dev/fuse && mount -i -t fuse -o fd=3,rootmode=40000,user_id=0,group_id=0 hung";
    let Some((holder, share)) = mounted(fuse, site.path("share")) else { return };
    let _service = start(&site, &[share.join("a.log").to_str().unwrap(), "a.log"]);
    let sources = || site.json(&["status"])[0]["sources"].to_string();
    append(&site, "a.log", &fault(0, "城东变", "滨河线124"));
    wait_for("the share to be missed", || site.spawned_log().contains("does not answer"));
    append(&site, "a.log", &noise(100..101));
    drop(holder);
    wait_for("the call to come back", || !sources().contains("does not answer"));
}
