//! `simulate` and `demo`, and the classifier against the simulator's answers.

use std::fs::File;

use serde_json::Value;

use crate::support::Site;
use crate::terminal::Terminal;

const SMALL: [&str; 6] = ["simulate", "--faults", "40", "--background", "10", "--answers=answers.jsonl"];

fn score(site: &Site, log: &str) -> Value {
    let events = site.write("events.jsonl", site.run(&["classify", "--json", log]));
    let mut command = site.command(&["simulate", "--score", "answers.jsonl", "--json"]);
    serde_json::from_slice(&command.stdin(File::open(events).unwrap()).output().unwrap().stdout).unwrap()
}

#[test]
fn a_log_scores_the_same_in_every_encoding_and_as_a_spool_folder() {
    let site = Site::new();
    let simulate = |more: &[&str]| site.run(&[&SMALL[..], &["--dialect", "d5000"], more].concat());
    site.write("plain.log", simulate(&[]));
    let plain = score(&site, "plain.log");
    assert!(plain["accuracy"].as_f64().unwrap() > 0.9, "{plain}");
    for (option, name, encoding) in
        [("-o", "gbk.log", "gbk"), ("-o", "wide.log", "utf-16"), ("--spool", "spool", "gbk")]
    {
        simulate(&[option, name, "--encoding", encoding]);
        assert_eq!(score(&site, name), plain, "{name}");
    }
}

#[test]
fn every_line_of_every_dialect_is_read() {
    for dialect in Site::new().json(&["simulate", "--dialects"]) {
        let (site, name) = (Site::new(), dialect["name"].as_str().unwrap());
        site.run(&[
            "simulate",
            "--dialect",
            name,
            "--lines",
            "600",
            "--background",
            "30",
            "--mix",
            "even",
            "-o",
            "a.log",
        ]);
        let imported = &site.json(&["import", "alarms", "a.log"])[0];
        assert_eq!((&imported["alarms"], &imported["unparsed"]), (&600.into(), &0.into()), "{name}");
    }
}

#[test]
fn bad_settings_are_named() {
    let site = Site::new();
    assert!(site.fail(&["simulate", "--lost", "7"]).contains("lost must be from 0 to 0.9"));
    assert!(site.fail(&["simulate", "--dialect", "nope"]).contains("state-grid"));
    site.write("answers.jsonl", "\nnot json\n");
    assert!(site.fail(&["simulate", "--score", "answers.jsonl"]).contains("answers.jsonl:2"));
}

#[test]
fn the_demo_shows_its_citys_faults_and_leaves_nothing_behind() {
    let site = Site::new();
    let scratch = site.path("tmp");
    std::fs::create_dir(&scratch).unwrap();
    let mut command = site.command(&["demo"]);
    let mut demo = Terminal::open(command.env("TMPDIR", &scratch), 120, 36);
    demo.shows("│ Rules ").send("3").shows(" found").send("q");
    assert!(demo.child.wait().unwrap().success());
    assert_eq!(scratch.read_dir().unwrap().count(), 0);
    assert!(!site.data_dir().exists());
}
