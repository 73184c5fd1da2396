use gridtail::engine::Client;
use gridtail::engine::api::{Reply, Request, TRAINING};

use super::{column, strange_trip};
use crate::engine::{at, count, fault, imported, serve, setup, text};
use crate::support::{Site, wait_for};

/// Twelve events in unknown wording, labelled with a type of the site's own.
fn taught_site() -> Site {
    let trips = (0..12).map(|hour| strange_trip(hour * 3600, "城东变", &format!("滨河线1{hour:02}")));
    let site = imported(&trips.collect::<String>());
    site.run(&["model", "add-type", "de-icing"]);
    site.run(&["review", text(&site.json(&["review"])[0], "id"), "de-icing"]);
    site.write("later.log", strange_trip(90_000, "北郊变", "云湖线301") + &fault(95_000, "北郊变", "新港线302"));
    site
}

fn network_says(site: &Site) -> Vec<String> {
    column(&site.json(&["classify", "later.log"]), "model_type")
}

fn states(site: &Site) -> Vec<String> {
    column(&site.json(&["model", "list"]), "state")
}

#[test]
fn an_automatic_run_waits_for_approval_then_classifies_and_rolls_back() {
    let site = taught_site();
    site.configure("[learn]\nretrain_after = 12\n");
    site.write("live.log", "");
    let service = serve(&site, &["live.log"]);
    // It runs at low priority, so on a loaded machine it may take several waits.
    let client = Client::connect(setup(&site)).unwrap();
    let mut done = 0;
    while states(&site).len() == 1 {
        wait_for("the training to move on", || match job(&client) {
            Some(job) => std::mem::replace(&mut done, job.done) < job.done,
            None => states(&site).len() > 1,
        });
    }
    let versions = site.json(&["model", "list"]);
    assert_eq!(column(&versions, "state"), ["active", "waiting"], "{versions:?}");
    assert_ne!(network_says(&site)[0], "de-icing");

    let version = text(&versions[1], "version");
    site.run(&["model", "use", version]);
    assert_eq!(network_says(&site), ["de-icing", "line-reclosed"]);
    assert_eq!(site.json(&["status"])[0]["model"], version);
    assert_eq!(site.json(&["eval"])[0]["network"]["accuracy"], 1.0);

    drop((client, service));
    for (bytes, why) in
        [(&b"damaged"[..], "damaged"), (include_bytes!("../../../models/entities.onnx"), "another task")]
    {
        site.write(&format!("data/models/{version}.onnx"), bytes);
        let refused = site.command(&["classify", "later.log"]).output().unwrap();
        assert!(refused.status.success() && String::from_utf8_lossy(&refused.stderr).contains(why));
        assert_eq!(network_says(&site)[1], "line-reclosed");
        assert_eq!(states(&site), ["active", "damaged"]);
    }
    site.run(&["model", "use", "shipped"]);
    assert_ne!(network_says(&site)[0], "de-icing");
}

fn job(client: &Client) -> Option<gridtail::engine::api::Job> {
    let Reply::Monitor(monitor) = client.call(Request::Monitor { stations: Vec::new() }).unwrap() else { panic!() };
    monitor.jobs.into_iter().find(|job| job.name == TRAINING)
}

#[test]
fn a_cancelled_or_killed_run_changes_nothing() {
    let site = taught_site();
    site.write("live.log", "");
    let service = serve(&site, &["live.log"]);
    let client = Client::connect(setup(&site)).unwrap();
    let mut run = site.spawn(&["train"]);
    wait_for("the training", || job(&client).is_some());
    client.call(Request::Cancel(job(&client).unwrap().id)).unwrap();
    assert!(!run.wait().unwrap().success());

    let run = site.spawn(&["train"]);
    wait_for("the training", || job(&client).is_some());
    drop((run, client, service));
    assert_eq!(states(&site), ["active"]);
    assert_eq!(site.json(&["export", "labels"]).len(), 12);
}

#[test]
fn there_is_nothing_to_train_on_or_switch_to_at_first() {
    let site = Site::new();
    assert!(site.fail(&["train"]).contains("nothing to learn from"));
    assert!(site.fail(&["model", "use", "site-00000000"]).contains("no model"));
    assert_eq!(site.json(&["eval"])[0]["on"], "simulated");
}

#[test]
fn a_model_brings_its_guesses_at_jargon_and_takes_them_away_again() {
    let site = Site::new();
    site.run(&["simulate", "--dialect=strange", "--faults=120", "--background=10", "-o", "history.log"]);
    site.run(&["import", "alarms", "history.log"]);
    let trip = |bay: &str| {
        let lines = [(0, "头道卡 动作"), (60, "开关 分闸")];
        lines.map(|(millis, what)| format!("{} 城东变 10kV{bay}{what}\n", at(millis))).concat()
    };
    site.write("labelled.log", trip("东区补柜161"));
    site.run(&["import", "alarms", "labelled.log"]);
    site.run(&["label", text(&site.json(&["events", "--since=2024-03-01"])[0], "id"), "capacitor-fault"]);
    // The second has lost its opening, so only jargon shows that it tripped.
    let unopened = [(0, "二道卡 动作"), (70, "喇叭响 动作")];
    let unopened = unopened.map(|(millis, what)| format!("{} 北郊变 10kV云湖线125{what}\n", at(90_000_000 + millis)));
    site.write("later.log", trip("西郊补柜162").replace("城东", "北郊").replace("头道", "偏秤") + &unopened.concat());
    site.run(&["import", "alarms", "later.log"]);
    let types = || {
        let stored = column(&site.json(&["events", "--station=北郊变", "--since=2024-03-01"]), "type");
        assert_eq!(stored, column(&site.json(&["classify", "later.log"]), "type"));
        stored
    };
    assert_eq!(types().len(), 1);

    let report = &site.json(&["train"])[0];
    assert_eq!(report["glossary"]["plant"]["补柜"], "capacitor", "{report}");
    assert_eq!(types(), ["capacitor-fault", "line-no-reclose"]);
    let role = || {
        site.json(&["review", "--wordings"])
            .into_iter()
            .find(|row| row["wording"] == "回头令")
            .map(|row| row["role"].clone())
    };
    assert_eq!(role().unwrap(), "reclose");

    site.run(&["model", "use", "shipped"]);
    assert_eq!(role().unwrap(), "unknown");
    assert_eq!(types().len(), 1);
    assert_eq!(count(&site, "labels"), 1);
}
