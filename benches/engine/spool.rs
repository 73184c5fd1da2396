//! A folder of one file per alarm, as a D5000 system writes it.

use std::fs;
use std::path::Path;
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use gridtail::engine::api::Update;
use gridtail::engine::{Client, Setup};

use super::Bench;

const FILES: u64 = 100_000;
/// Long enough to hold two listings of the folder.
const IDLE: Duration = Duration::from_secs(50);

pub fn run(bench: &Bench, folder: &Path) -> Result<()> {
    let spool = folder.join("spool");
    if !spool.exists() {
        let (lines, spool) = (FILES.to_string(), spool.to_string_lossy());
        bench.run(&["simulate", "--dialect=d5000", "--encoding=gbk", "--lines", &lines, "--spool", &spool])?;
    }
    let mut service = None;
    for what in ["loaded", "restarted"] {
        drop(service.take());
        let start = Instant::now();
        let running = service.insert(bench.serve(&spool)?.0);
        while bench.status()?["sources"][0][1] != "following" {
            sleep(Duration::from_millis(100));
        }
        let peak = running.memory("VmHWM").unwrap_or_default();
        println!("{} alarms {what} in {:.1?}, peak {peak} MB", bench.status()?["alarms"], start.elapsed());
    }
    let service = service.context("no service")?;
    let setup =
        Setup { data_dir: bench.data(), config: Default::default(), assets: Default::default(), operator: None };
    let (client, updates) = Client::console(setup, Vec::new())?;
    let arrival = |path: &Path, second: usize| -> Result<Duration> {
        let start = Instant::now();
        fs::write(path, format!("2020-01-01 00:00:{second:02} 城东变 #1主变油温高告警 动作\n"))?;
        while !matches!(updates.recv_timeout(Duration::from_secs(60))?, Update::Alarms { .. }) {}
        Ok(start.elapsed())
    };
    sleep(Duration::from_secs(1));
    let added = tempfile::Builder::new().prefix("added").tempdir_in(&spool)?;
    let mut lags = Vec::new();
    for second in 0..21 {
        sleep(Duration::from_millis(300));
        lags.push(arrival(&added.path().join(second.to_string()), second)?);
    }
    lags.sort();
    println!("a new file reaches a console: median {:.0?}, slowest {:.0?}", lags[10], lags[20]);

    // Filling in a link's target raises no event in the spool, so only a listing finds it, as on a share.
    let target = bench.work.path().join("unannounced");
    std::os::unix::fs::symlink(&target, added.path().join("link"))?;
    sleep(Duration::from_millis(300));
    let (start, before) = (Instant::now(), service.cpu_time()?);
    println!("with no event: {:.1?}", arrival(&target, 30)?);
    sleep(IDLE.saturating_sub(start.elapsed()));
    println!("idle: {:.2}% of a core", 100.0 * (service.cpu_time()? - before).div_duration_f64(start.elapsed()));
    client.close();
    Ok(())
}
