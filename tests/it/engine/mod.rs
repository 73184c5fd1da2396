//! The engine and its store, through the commands and through the API that consoles use.

mod asking;
mod crashes;
mod following;
mod handling;
mod keeping;
mod sharing;

use std::fmt::Write;

use chrono::{NaiveDate, TimeDelta};
use gridtail::assets::Assets;
use gridtail::config::Config;
use gridtail::engine::Setup;
use serde_json::Value;

use crate::support::{Running, Site, wait_for};

/// That many milliseconds after 08:00 on 5 March 2024.
pub fn at(millis: i64) -> String {
    let start = NaiveDate::from_ymd_opt(2024, 3, 5).unwrap().and_hms_opt(8, 0, 0).unwrap();
    (start + TimeDelta::milliseconds(millis)).format("%F %T%.3f").to_string()
}

/// A feeder trips and recloses, in four lines.
pub fn fault(second: i64, station: &str, feeder: &str) -> String {
    let lines = [(0, "过流Ⅱ段保护动作 动作"), (60, "开关 分闸"), (1100, "重合闸动作 动作"), (1180, "开关 合闸")];
    lines.map(|(millis, what)| format!("{} {station} 10kV{feeder}{what}\n", at(second * 1000 + millis))).concat()
}

/// Alarms that open no event, one a second.
fn noise(seconds: std::ops::Range<i64>) -> String {
    seconds.fold(String::new(), |mut log, second| {
        let (station, number) = (["北郊变", "望江变", "云湖变"][second as usize % 3], second % 700);
        writeln!(log, "{} {station} {number}号测控装置异常 动作", at(second * 1000)).unwrap();
        log
    })
}

pub fn count(site: &Site, what: &str) -> u64 {
    site.json(&["status"])[0][what].as_u64().unwrap()
}

pub fn text<'a>(value: &'a Value, field: &str) -> &'a str {
    value[field].as_str().unwrap()
}

/// What must not depend on how or when the lines were read.
fn events(site: &Site) -> Vec<[Value; 4]> {
    site.json(&["events"])
        .iter()
        .map(|event| ["id", "time", "type", "alarms"].map(|field| event[field].clone()))
        .collect()
}

/// Returns once it runs the engine and has looked at its files, so that what is written next is live.
pub fn serve(site: &Site, paths: &[&str]) -> Running {
    let service = site.spawn(&[&["serve"], paths].concat());
    wait_for("the service", || {
        let status = &site.json(&["status"])[0];
        status["pid"] == service.id() && status["sources"].as_array().unwrap().len() >= paths.len()
    });
    service
}

fn signal(process: &Running, signal: nix::sys::signal::Signal) {
    nix::sys::signal::kill(nix::unistd::Pid::from_raw(process.id().cast_signed()), signal).unwrap();
}

pub fn setup(site: &Site) -> Setup {
    let config = Config::load(&site.path("config.toml")).unwrap();
    Setup { data_dir: site.data_dir(), config, assets: Assets::default(), operator: None }
}

pub fn imported(log: &str) -> Site {
    let site = Site::new();
    site.write("a.log", log);
    site.run(&["import", "alarms", "a.log"]);
    site
}

pub const HELLO: &str = concat!(r#"{"Hello":{"version":""#, env!("CARGO_PKG_VERSION"), r#"/1"}}"#);

/// A message as it travels on the socket.
pub fn frame(json: &[u8]) -> Vec<u8> {
    [&(json.len() as u32).to_le_bytes()[..], b"j", json].concat()
}
