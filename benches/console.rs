//! The console in a 200x60 pseudo-terminal, over a million stored alarms: `cargo bench --bench console`.
//!
//! `-- history` times History's search instead, and `-- N` makes it N alarms.
//!
//! It hosts the engine, so its times and its share of a core include the engine's. `$GRIDTAIL_BINARY` names another
//! build to run.
#![allow(clippy::unwrap_used)]

#[path = "../tests/it/terminal.rs"]
#[allow(dead_code)]
mod terminal;

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;
use std::process::Command;
use std::thread::sleep;
use std::time::{Duration, Instant};

use terminal::Terminal;

const STORED: usize = 1_000_000;
const FLOOD_RATE: usize = 20_000;
const FLOOD_SECONDS: usize = 15;
const WRITES_A_SECOND: usize = 50;
const IDLE: Duration = Duration::from_secs(20);

struct Bench {
    work: tempfile::TempDir,
}

fn report(what: &str, mut times: Vec<Duration>) {
    times.sort();
    let at = |share: f64| times[((times.len() - 1) as f64 * share).round() as usize].as_secs_f64() * 1000.0;
    println!("{what}: median {:.1} ms, p99 {:.1} ms, worst {:.1} ms, of {}", at(0.5), at(0.99), at(1.0), times.len());
}

fn timed(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

/// Of every thread, those that have ended included. Linux counts it in hundredths of a second.
fn cpu_seconds(console: &Terminal) -> f64 {
    let stat = fs::read_to_string(format!("/proc/{}/stat", console.child.process_id().unwrap())).unwrap();
    let fields = stat.rsplit_once(')').unwrap().1.split_whitespace();
    fields.skip(11).take(2).map(|ticks| ticks.parse::<f64>().unwrap() / 100.0).sum()
}

impl Bench {
    fn path(&self, name: &str) -> PathBuf {
        self.work.path().join(name)
    }

    fn command(&self, args: &[&str]) -> Command {
        let binary = std::env::var_os("GRIDTAIL_BINARY").unwrap_or(env!("CARGO_BIN_EXE_gridtail").into());
        let mut command = Command::new(binary);
        command.args(args).current_dir(self.work.path());
        command.env("GRIDTAIL_DATA", self.path("data")).env("GRIDTAIL_CONFIG", "/dev/null").env("LC_ALL", "C.UTF-8");
        command
    }

    fn run(&self, args: &[&str]) -> String {
        let output = self.command(args).output().unwrap();
        assert!(output.status.success(), "{args:?}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    fn open(&self) -> Terminal {
        Terminal::open(&self.command(&["live.log"]), 200, 60)
    }

    fn start_up(&self) {
        let (mut first, mut filled) = (Vec::new(), Vec::new());
        for _ in 0..10 {
            let (start, mut console) = (Instant::now(), self.open());
            console.shows("Alarms");
            first.push(start.elapsed());
            console.shows("weight");
            filled.push(start.elapsed());
            console.send("q").child.wait().unwrap();
        }
        report("first frame", first);
        report("events, alarms and the selected event's evidence", filled);
    }
}

fn keys(console: &mut Terminal) {
    console.send("g").shows(" 1/");
    let down = |row| {
        sleep(Duration::from_millis(30));
        timed(|| _ = console.send("j").shows(&format!(" {row}/")))
    };
    report("a key that selects the next event", (2..302).map(down).collect());
}

fn idle(console: &Terminal) {
    sleep(Duration::from_secs(2));
    let (cpu, bytes) = (cpu_seconds(console), console.seen().bytes.len());
    sleep(IDLE);
    let (cpu, bytes) = (cpu_seconds(console) - cpu, (console.seen().bytes.len() - bytes) as f64);
    println!("idle: {:.2}% of a core, {:.1} bytes/s", 100.0 * cpu / IDLE.as_secs_f64(), bytes / IDLE.as_secs_f64());
}

/// Ten simulated lines a second, each with a number put in its text so that it can be seen.
fn latency(console: &mut Terminal, log: &mut File, lines: &[&str]) {
    let write = |(line, number): (&&str, usize)| {
        let (start, status) = line.rsplit_once(' ').unwrap();
        let mark = format!("#{number:04}#");
        let took = timed(|| {
            log.write_all(format!("{start}{mark} {status}\n").as_bytes()).unwrap();
            console.shows(&mark);
        });
        sleep(Duration::from_millis(100).saturating_sub(took));
        took
    };
    report("a line written to the log, until it is on the screen", lines.iter().zip(0..).map(write).collect());
}

fn flood(console: &mut Terminal, mut log: File, lines: &[&str]) {
    let (start, bytes) = (Instant::now(), console.seen().bytes.len());
    let mut times = Vec::new();
    std::thread::scope(|scope| {
        let writer = scope.spawn(|| {
            for (chunk, tick) in lines.chunks(FLOOD_RATE / WRITES_A_SECOND).zip(0..) {
                sleep(
                    (start + Duration::from_secs(tick) / WRITES_A_SECOND as u32)
                        .saturating_duration_since(Instant::now()),
                );
                log.write_all((chunk.join("\n") + "\n").as_bytes()).unwrap();
            }
        });
        for footer in ["f pause", "a ack"].iter().cycle().take_while(|_| !writer.is_finished()) {
            times.push(timed(|| _ = console.send("\t").shows(footer)));
            sleep(Duration::from_millis(150));
        }
    });
    let rate = (console.seen().bytes.len() - bytes) as f64 / start.elapsed().as_secs_f64();
    println!("a flood of {FLOOD_RATE} lines/s: {:.1} kB/s to the terminal, keys included", rate / 1000.0);
    report("a key in the flood", times);
}

/// Each text is typed at six keys a second. The time runs from its last key until the list and the count are there.
fn history(stored: usize) {
    let bench = Bench { work: tempfile::tempdir().unwrap() };
    bench.run(&["simulate", "--lines", &stored.to_string(), "-o", "history.log"]);
    bench.run(&["import", "alarms", "history.log"]);
    let mut console = bench.open();
    console.shows("weight");
    for (subject, key) in [("events", "3"), ("alarms", "\t")] {
        console.send(key).shows(&format!("[{}", subject[..1].to_uppercase())).shows(" found");
        for text in ["开关", "重瓦斯", "滨河线 分闸", "没有这条"] {
            console.send("/");
            let mut took = Duration::ZERO;
            for (at, key) in text.char_indices() {
                sleep(Duration::from_millis(160));
                let typed = format!("Text {}", &text[..at + key.len_utf8()]);
                let is_last = at + key.len_utf8() == text.len();
                took = timed(|| {
                    console.send(&key.to_string()).shows(&typed);
                    console.until("the count", |seen| {
                        !is_last || seen.text().contains(" found") && !seen.text().contains("earching")
                    });
                });
            }
            println!("History, {subject} with {text}: {} ms", took.as_millis());
            console.send("\x15\r").hides(&format!("Text {text}")).shows(" found");
        }
    }
}

fn main() {
    let stored = std::env::args().find_map(|part| part.parse().ok()).unwrap_or(STORED);
    if std::env::args().any(|part| part == "history") {
        return history(stored);
    }
    let bench = Bench { work: tempfile::tempdir().unwrap() };
    let simulated = bench.run(&["simulate", "--lines", &(stored + 300 + FLOOD_RATE * FLOOD_SECONDS).to_string()]);
    let lines: Vec<_> = simulated.lines().collect();
    let (stored, live) = lines.split_at(stored);
    fs::write(bench.path("history.log"), stored.join("\n") + "\n").unwrap();
    bench.run(&["import", "alarms", "history.log"]);
    let mut log = File::create(bench.path("live.log")).unwrap();
    bench.start_up();
    let mut console = bench.open();
    keys(console.shows("weight"));
    latency(&mut console, &mut log, &live[..300]);
    idle(&console);
    flood(&mut console, log, &live[300..]);
}
