//! What a new line costs in a station that is never quiet.

use std::fs::File;
use std::io::Write;
use std::thread::sleep;
use std::time::Duration;

use anyhow::Result;
use chrono::{DateTime, TimeDelta};

use super::Bench;

const TIMED: u32 = 20;
const TRIP: [(i64, &str); 4] =
    [(0, "过流Ⅱ段保护动作 动作"), (60, "开关 分闸"), (1100, "重合闸动作 动作"), (1180, "开关 合闸")];
const CHATTER: [(i64, &str); 2] = [(0, "开关 分闸"), (1500, "开关 合闸")];

pub fn run(bench: &Bench) -> Result<()> {
    let mut stored = 0;
    for (station, what, every_s, lines) in [("城东变", "a trip", 20, &TRIP[..]), ("北郊变", "chatter", 4, &CHATTER)]
    {
        let path = bench.work.path().join(station);
        let (mut log, (service, _)) = (File::create(&path)?, bench.serve(&path)?);
        let mut write = |turns: std::ops::Range<i64>| -> Result<()> {
            let mut text = String::new();
            for (turn, (millis, signal)) in turns.flat_map(|turn| lines.iter().map(move |line| (turn, line))) {
                let since = TimeDelta::days(20_000) + TimeDelta::milliseconds(turn * every_s * 1000 + millis);
                let time = (DateTime::UNIX_EPOCH + since).format("%F %T%.3f");
                text += &format!("{time} {station} 10kV滨河线124{signal}\n");
                stored += 1;
            }
            log.write_all(text.as_bytes())?;
            while bench.status()?["alarms"].as_u64() < Some(stored) {
                sleep(Duration::from_millis(100));
            }
            Ok(())
        };
        let turns = 23 * 3600 / every_s;
        write(0..turns)?;
        sleep(Duration::from_secs(3));
        let before = service.cpu_time()?;
        (turns..turns + i64::from(TIMED)).try_for_each(|turn| write(turn..turn + 1))?;
        println!("{what} every {every_s} s for 23 hours: {:.0?} for each more", (service.cpu_time()? - before) / TIMED);
    }
    Ok(())
}
