//! The engine at scale, on simulated logs: `cargo bench --bench engine -- [follow|flood|busy|spool] [LINES]`.
//!
//! Its files are in `$GRIDTAIL_BENCH`, or else in a temporary folder. `$GRIDTAIL_BINARY` names another build to run.

#[path = "engine/busy.rs"]
mod busy;
#[path = "engine/spool.rs"]
mod spool;

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use gridtail::engine::api::{Link, Update};
use gridtail::engine::{Client, Setup};
use serde_json::Value;

const FLOOD_RATE: usize = 20_000;
const FLOOD_SECONDS: usize = 20;
const WRITES_A_SECOND: usize = 50;
const CONSOLES: usize = 20;

struct Bench {
    log: PathBuf,
    work: tempfile::TempDir,
}

/// Killed when dropped.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}

impl Running {
    /// User and system time, which Linux gives in hundredths of a second.
    fn cpu_time(&self) -> Result<Duration> {
        let stat = fs::read_to_string(format!("/proc/{}/stat", self.0.id()))?;
        let ticks = stat.split(' ').skip(13).take(2).map(str::parse::<u64>).sum::<Result<u64, _>>()?;
        Ok(Duration::from_millis(ticks * 10))
    }

    /// A figure of /proc/PID/status, in MB.
    fn memory(&self, field: &str) -> Option<u64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.0.id())).ok()?;
        let line = status.lines().find_map(|line| line.strip_prefix(field))?;
        line.split_whitespace().nth(1)?.parse::<u64>().ok().map(|kb| kb / 1024)
    }
}

fn size_mb(path: &Path) -> f64 {
    let files = walkdir::WalkDir::new(path).into_iter().flatten().filter_map(|entry| entry.metadata().ok());
    files.map(|file| file.len()).sum::<u64>() as f64 / 1e6
}

impl Bench {
    fn data(&self) -> PathBuf {
        self.work.path().join("data")
    }

    fn command(&self, args: &[&str]) -> Command {
        let mut command =
            Command::new(std::env::var_os("GRIDTAIL_BINARY").unwrap_or(env!("CARGO_BIN_EXE_gridtail").into()));
        command.args(args).env("GRIDTAIL_DATA", self.data()).env("GRIDTAIL_CONFIG", "/dev/null");
        command
    }

    fn run(&self, args: &[&str]) -> Result<String> {
        let output = self.command(args).output()?;
        ensure!(output.status.success(), "{args:?}: {}", String::from_utf8_lossy(&output.stderr));
        Ok(String::from_utf8(output.stdout)?)
    }

    fn status(&self) -> Result<Value> {
        Ok(serde_json::from_str(&self.run(&["status", "--json"])?)?)
    }

    /// With the time until it answers and has looked at the log.
    fn serve(&self, log: &Path) -> Result<(Running, Duration)> {
        let start = Instant::now();
        let mut service = Running(self.command(&["serve"]).arg(log).stderr(Stdio::piped()).spawn()?);
        BufReader::new(service.0.stderr.as_mut().context("no log")?).read_line(&mut String::new())?;
        while self.status()?["sources"][0].is_null() {}
        Ok((service, start.elapsed()))
    }

    fn print_size(&self) {
        let (store, log) = (size_mb(&self.data()), size_mb(&self.log));
        let index = size_mb(&self.data().join("index"));
        println!("store {store:.0} MB (index {index:.0} MB), {:.1}% of the log's {log:.0} MB", 100.0 * store / log);
    }

    fn follow(&self, lines: u64) -> Result<()> {
        let (start, (service, _)) = (Instant::now(), self.serve(&self.log)?);
        for fifth in 1..=5 {
            let is_behind = |status: Value| match fifth {
                5 => status["sources"][0][1] == "catching-up",
                _ => status["alarms"].as_u64() < Some(lines * fifth / 5),
            };
            while is_behind(self.status()?) {
                sleep(Duration::from_millis(250));
            }
            let [now, peak] = ["VmRSS", "VmHWM"].map(|field| service.memory(field).unwrap_or_default());
            println!(
                "{} lines after {:.1?}: {now} MB resident, peak {peak} MB",
                self.status()?["alarms"],
                start.elapsed()
            );
        }
        drop(service);
        self.print_size();
        for what in ["restart after kill -9", "and again"] {
            println!("{what}: {:.0?}", self.serve(&self.log)?.1);
        }
        Ok(())
    }

    fn flood(&self) -> Result<()> {
        let path = self.work.path().join("live.log");
        let mut live = File::create(&path)?;
        let (service, _) = self.serve(&path)?;
        let setup =
            Setup { data_dir: self.data(), config: Default::default(), assets: Default::default(), operator: None };
        let consoles = (0..CONSOLES).map(|_| Client::console(setup.clone(), Vec::new())).collect::<Result<Vec<_>>>()?;
        for (_, updates) in &consoles {
            ensure!(matches!(updates.recv()?, Update::Link(Link::Up { .. })), "a console did not attach");
        }
        let lines = BufReader::new(File::open(&self.log)?).lines().take(FLOOD_RATE * FLOOD_SECONDS);
        let (lines, each) = (lines.collect::<Result<Vec<_>, _>>()?, FLOOD_RATE / WRITES_A_SECOND);
        let (total, start) = (lines.len() as u64, Instant::now());
        let due = |write: usize| start + Duration::from_secs(write as u64) / WRITES_A_SECOND as u32;
        let mut lags = std::thread::scope(|scope| -> Result<Vec<Duration>> {
            // The first console never reads its updates.
            let watch = |(_, updates): &(Client, crossbeam_channel::Receiver<Update>)| {
                let (mut lags, mut seen) = (Vec::new(), 0);
                while seen < total {
                    if let Update::Alarms { rows, skipped } = updates.recv_timeout(Duration::from_secs(30))? {
                        seen += rows.len() as u64 + skipped;
                        lags.extend((lags.len()..seen as usize / each).map(|write| due(write).elapsed()));
                    }
                }
                anyhow::Ok(lags)
            };
            let watchers: Vec<_> = consoles[1..].iter().map(|console| scope.spawn(move || watch(console))).collect();
            for (write, lines) in lines.chunks(each).enumerate() {
                sleep(due(write).saturating_duration_since(Instant::now()));
                live.write_all((lines.join("\n") + "\n").as_bytes())?;
            }
            let lags = watchers.into_iter().map(|watcher| watcher.join().ok().context("a console panicked")?);
            Ok(lags.collect::<Result<Vec<_>>>()?.concat())
        })?;
        lags.sort();
        let [median, p99, most] = [50, 99, 100].map(|share| lags[(lags.len() - 1) * share / 100]);
        let peak = service.memory("VmHWM").unwrap_or_default();
        println!("{total} lines at {FLOOD_RATE}/s, {CONSOLES} consoles, one frozen; the engine's peak is {peak} MB");
        println!("from write to console: median {median:.0?}, p99 {p99:.0?}, most {most:.0?}");
        consoles.iter().for_each(|(client, _)| client.close());
        Ok(())
    }
}

fn main() -> Result<()> {
    let args: Vec<String> = std::env::args().skip(1).filter(|arg| arg != "--bench").collect();
    let lines: u64 = args.get(1).map_or(Ok(14_000_000), |lines| lines.parse())?;
    let temporary = tempfile::tempdir()?;
    let folder = std::env::var_os("GRIDTAIL_BENCH").map_or(temporary.path().to_owned(), PathBuf::from);
    fs::create_dir_all(&folder)?;
    for part in args.first().map_or(vec!["follow", "flood", "busy", "spool"], |part| vec![part]) {
        let bench = Bench { log: folder.join(format!("engine-{lines}.log")), work: tempfile::tempdir_in(&folder)? };
        if matches!(part, "follow" | "flood") && !bench.log.exists() {
            bench.run(&["simulate", "--lines", &lines.to_string(), "-o", &bench.log.to_string_lossy()])?;
        }
        match part {
            "busy" => busy::run(&bench)?,
            "follow" => bench.follow(lines)?,
            "flood" => bench.flood()?,
            "spool" => spool::run(&bench, &folder)?,
            _ => bail!("there is no part named {part}"),
        }
    }
    Ok(())
}
