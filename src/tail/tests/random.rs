//! Random histories of one log, against a list of the lines that were written.

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use super::*;

struct Writer {
    rig: Rig,
    written: u32,
    /// The rest of a line that was only begun.
    owed: Vec<u8>,
    rotated: Vec<String>,
    rotations: u32,
    history: Vec<&'static str>,
}

impl Writer {
    fn write(&mut self, count: u32) {
        self.rig.append("a.log", std::mem::take(&mut self.owed));
        self.rig.append("a.log", lines(self.written..self.written + count));
        self.written += count;
    }

    fn next_name(&mut self) -> String {
        self.write(0);
        self.rotations += 1;
        self.rotated.push(format!("a.log.{}", self.rotations));
        format!("a.log.{}", self.rotations)
    }

    /// Nothing can read lines that are destroyed unseen, so the follower looks before any are.
    fn let_catch_up(&mut self) {
        self.write(0);
        self.rig.look();
    }

    fn act(&mut self, random: &mut StdRng) -> &'static str {
        match random.random_range(0..16) {
            0..=3 => {
                self.write([1, 2, 5, 90][random.random_range(0..4)]);
                "write"
            }
            4 | 5 => {
                self.write(0);
                let mut bytes = line(self.written).into_bytes();
                self.owed = bytes.split_off(random.random_range(1..bytes.len()));
                self.rig.append("a.log", bytes);
                self.written += 1;
                "partial write"
            }
            6 => {
                let name = self.next_name();
                self.rig.rename("a.log", &name);
                "rotate"
            }
            7 => {
                let name = self.next_name();
                fs::copy(self.rig.path("a.log"), self.rig.path(&name)).unwrap();
                self.rig.write("a.log", "");
                "copytruncate"
            }
            8 => {
                self.rotated.pop().inspect(|name| self.rig.gzip(name));
                "gzip"
            }
            9 => {
                self.let_catch_up();
                self.rig.write("a.log", "");
                "truncate"
            }
            10 => {
                self.let_catch_up();
                self.rig.remove(&self.rotated.pop().filter(|_| random.random()).unwrap_or("a.log".into()));
                "delete"
            }
            11 => {
                self.rig.restart();
                "restart"
            }
            12 => {
                self.rig.read(self.rig.now + Duration::from_secs(1));
                self.rig.restart();
                "crash before the commit"
            }
            _ => {
                self.rig.look_for(random.random_range(0..3));
                "look"
            }
        }
    }
}

#[test]
fn each_line_is_given_out_exactly_once() {
    for seed in 0..300 {
        let mut random = StdRng::seed_from_u64(seed);
        let mut rig = Rig::new(["a.log", "*.log", ""][seed as usize % 3]);
        rig.look();
        let mut writer = Writer { rig, written: 0, owed: vec![], rotated: vec![], rotations: 0, history: vec![] };
        for _ in 0..40 {
            let act = writer.act(&mut random);
            writer.history.push(act);
        }
        writer.let_catch_up();
        let mut stored: Vec<&Alarm> = Vec::new();
        for piece in &writer.rig.pieces {
            stored.retain(|&alarm| Some(alarm) != piece.replaces.as_ref());
            stored.extend(&piece.alarms);
        }
        let mut numbers: Vec<u32> = stored.iter().copied().map(number).collect();
        numbers.sort();
        let whole = stored.iter().all(|alarm| alarm.point.status == "分闸");
        assert!(
            whole && numbers == Vec::from_iter(0..writer.written),
            "seed {seed}: {:?}\n{numbers:?}",
            writer.history
        );
    }
}
