//! `kill -9` at random moments, while lines are written, logs rotate and events are labelled.

use std::collections::BTreeSet;
use std::fs;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::thread::{scope, sleep};
use std::time::{Duration, Instant};

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use serde_json::Value;

use super::{count, fault, imported, noise, serve, start, text};
use crate::support::{Site, wait_for};

const KILLS: usize = 200;

/// Stops the other threads, even when the test fails.
struct Ending<'a>(&'a AtomicBool);

impl Drop for Ending<'_> {
    fn drop(&mut self) {
        self.0.store(true, Ordering::SeqCst);
    }
}

/// Labels each fault once, and gives the ids that the command confirmed.
fn label_until(site: &Site, done: &AtomicBool) -> BTreeSet<String> {
    let mut confirmed = BTreeSet::new();
    while !done.load(Ordering::SeqCst) {
        // With the type that it will have anyway, so that the events can be compared with a clean run's.
        for event in site.json(&["events", "--newest-first", "--limit", "1", "--type", "line-reclosed"]) {
            let id = text(&event, "id");
            if !confirmed.contains(id) {
                let label = site.command(&["label", id, "line-reclosed"]).output().unwrap();
                // An event is shown a moment before it is on disk, so a kill may take it until its lines are read again.
                let why = String::from_utf8_lossy(&label.stderr);
                assert!(label.status.success() || why.contains("there is no event"), "{why}");
                confirmed.extend(label.status.success().then(|| id.to_owned()));
            }
        }
        sleep(Duration::from_millis(100));
    }
    confirmed
}

#[test]
fn no_line_event_or_label_is_lost_or_doubled() {
    let (site, done, kills) = (Site::new(), AtomicBool::new(false), AtomicUsize::new(0));
    site.write("logs/a.log", "");
    drop(serve(&site, &["logs"]));
    let (log, confirmed) = scope(|scope| {
        let labeller = scope.spawn(|| label_until(&site, &done));
        let writer = scope.spawn(|| {
            let (mut random, mut log, mut step) = (ChaCha8Rng::seed_from_u64(1), String::new(), 0);
            while !done.load(Ordering::SeqCst) {
                if step >= 2 * kills.load(Ordering::SeqCst) as i64 {
                    sleep(Duration::from_millis(5));
                    continue;
                }
                let second = step * 100;
                let lines = fault(second, "城东变", "滨河线124")
                    + &noise(second + 20..second + 40)
                    + &noise(second + 40..second + 41).repeat(2);
                let (first, rest) = lines.as_bytes().split_at(random.random_range(0..lines.len()));
                for part in [first, rest] {
                    site.append("logs/a.log", part);
                    sleep(Duration::from_millis(random.random_range(0..25)));
                }
                if random.random_range(0..8) == 0 {
                    fs::rename(site.path("logs/a.log"), site.path(&format!("logs/a.log.{step}"))).unwrap();
                }
                (log, step) = (log + &lines, step + 1);
            }
            log
        });
        let (mut random, ending) = (ChaCha8Rng::seed_from_u64(2), Ending(&done));
        while kills.fetch_add(1, Ordering::SeqCst) < KILLS {
            // However slow the machine, half of them are killed at work and not while they start.
            let _service = if random.random() { start(&site, &["logs"]) } else { site.spawn(&["serve", "logs"]) };
            sleep(Duration::from_millis(random.random_range(0..150)));
        }
        drop(ending);
        (writer.join().unwrap(), labeller.join().unwrap())
    });

    let _service = serve(&site, &["logs"]);
    let clean = imported(&log);
    wait_for("the last lines", || count(&site, "alarms") >= count(&clean, "alarms"));
    assert!(site.run(&["search"]) == clean.run(&["search"]), "the lines differ");
    assert!(super::events(&site) == super::events(&clean), "the events differ");
    let is_labelled = |event: &&Value| event["decided_by"] == "operator";
    let labelled: BTreeSet<String> =
        site.json(&["events"]).iter().filter(is_labelled).map(|event| text(event, "id").to_owned()).collect();
    assert_eq!(labelled, confirmed);
    assert_eq!(fs::read_to_string(site.path("data/journal")).unwrap().lines().count(), confirmed.len());
}

#[test]
fn an_import_that_is_killed_and_run_again_gives_the_store_of_a_clean_one() {
    let (clean, site, mut random) = (Site::new(), Site::new(), ChaCha8Rng::seed_from_u64(3));
    clean.run(&["simulate", "--lines", "130000", "--background", "30", "-o", "a.log"]);
    let (log, start) = (clean.path("a.log"), Instant::now());
    let import = ["import", "alarms", log.to_str().unwrap()];
    clean.run(&import);
    let whole = start.elapsed();
    for _ in 0..6 {
        let _import = site.spawn(&import);
        sleep(whole.mul_f64(random.random_range(0.1..0.7)));
    }
    site.run(&import);
    assert!(super::events(&site) == super::events(&clean), "the events differ");
    assert_eq!(
        ["alarms", "events"].map(|what| count(&site, what)),
        ["alarms", "events"].map(|what| count(&clean, what))
    );
}
