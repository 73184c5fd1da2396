//! The engine and its store, through the commands and through the API that consoles use.

mod asking;
mod crashes;
mod following;
mod handling;
mod importing;
mod keeping;
mod rebuilding;
mod sharing;
mod upgrading;

use std::fmt::Write;
use std::io::Read;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use chrono::{NaiveDate, TimeDelta};
use gridtail::assets::Assets;
use gridtail::config::Config;
use gridtail::engine::Setup;
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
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
    site.json(&["events"]).iter().map(outline_of).collect()
}

fn outline_of(event: &Value) -> [Value; 4] {
    ["id", "time", "type", "alarms"].map(|field| event[field].clone())
}

/// Returns once it runs the engine. It asks nothing until then, as a command would take the folder from it.
fn start(site: &Site, paths: &[&str]) -> Running {
    let starts = || site.spawned_log().matches("serving").count();
    let (before, mut service) = (starts(), site.spawn(&[&["serve"], paths].concat()));
    wait_for("the service", || {
        assert!(service.try_wait().unwrap().is_none(), "the service ended");
        starts() > before
    });
    service
}

/// Returns once it has also looked at its files, so that what is written next is live.
pub fn serve(site: &Site, paths: &[&str]) -> Running {
    let service = start(site, paths);
    wait_for("the sources", || site.json(&["status"])[0]["sources"].as_array().unwrap().len() >= paths.len());
    service
}

/// As systemd does it.
fn stop(mut service: Running) {
    kill(Pid::from_raw(service.id().cast_signed()), Signal::SIGTERM).unwrap();
    assert!(service.wait().unwrap().success());
}

/// Waits until the followed lines are stored.
fn append(site: &Site, file: &str, lines: &str) {
    let stored = count(site, "alarms") + lines.lines().count() as u64;
    site.append(file, lines);
    wait_for("the lines", || count(site, "alarms") >= stored);
}

/// Mounts something at `path` for as long as the process lasts, and gives the path to it through that process.
fn mounted(mount: &str, path: PathBuf) -> Option<(Running, PathBuf)> {
    std::fs::create_dir(&path).unwrap();
    let mut command = Command::new("unshare");
    command.args(["-Urm", "sh", "-c", &format!("{mount} \"$0\" && echo && exec cat")]).arg(&path);
    let spawned = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
    let holder = spawned.ok().map(Running).and_then(|mut holder| {
        holder.stdout.take()?.read_exact(&mut [0]).ok()?;
        Some(holder)
    });
    let Some(holder) = holder else {
        std::io::Write::write_all(&mut std::io::stderr(), b"skipped: cannot mount in a user namespace\n").unwrap();
        return None;
    };
    let seen = format!("/proc/{}/root{}", holder.id(), path.display());
    Some((holder, seen.into()))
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

pub const HELLO: &str = concat!(r#"{"Hello":{"version":""#, env!("CARGO_PKG_VERSION"), r#"/2"}}"#);

/// A message as it travels on the socket.
pub fn frame(json: &[u8]) -> Vec<u8> {
    [&(json.len() as u32).to_le_bytes()[..], b"j", json].concat()
}
