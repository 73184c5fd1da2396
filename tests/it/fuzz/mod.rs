//! Feeds mutated input to each of our parsers, which may refuse it but must not panic.
//!
//! A test runs a fixed number of rounds. `GRIDTAIL_FUZZ_SECONDS` runs it for that long instead, from a new seed. The
//! input being read is kept in `target/tmp`, for a crash that cannot be caught. Once a finding is mended, its input
//! goes in `fixtures/fuzz/TARGET/`, and is read on every run.

mod engine;
mod mutate;
mod readers;

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::os::unix::fs::FileExt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::time::{Duration, Instant};

use rand::rngs::ChaCha8Rng;
use rand::seq::{IndexedMutRandom, IndexedRandom};
use rand::{RngExt, SeedableRng};

use crate::support::fixture_path;

/// Inputs that were accepted, kept so that changes build on one another.
const POOL: usize = 256;

pub struct Target {
    /// Valid inputs.
    seeds: Vec<Vec<u8>>,
    read: Read,
}

type Read = Box<dyn FnMut(&[u8]) -> anyhow::Result<()>>;

macro_rules! targets {
    ($($module:ident::$name:ident for $rounds:literal rounds,)*) => {$(
        #[test]
        fn $name() {
            fuzz(stringify!($name), $module::$name(), $rounds);
        }
    )*};
}

targets! {
    readers::alarm_logs for 3000 rounds,
    readers::documents for 300 rounds,
    readers::grids for 300 rounds,
    readers::dispatch_text for 200 rounds,
    readers::plans for 50 rounds,
    readers::labels for 1000 rounds,
    readers::aiml for 500 rounds,
    engine::questions for 300 rounds,
    engine::requests for 300 rounds,
    engine::store for 20 rounds,
}

fn fixture(name: &str) -> String {
    fs::read_to_string(fixture_path(name)).unwrap()
}

fn fuzz(name: &str, Target { seeds, mut read }: Target, rounds: u64) {
    let show = |input: &[u8]| String::from_utf8_lossy(input).into_owned();
    for seed in &seeds {
        read(seed).unwrap_or_else(|error| panic!("a seed is refused: {error:#}\n{}", show(seed)));
    }
    let mended = fixture_path(&format!("fuzz/{name}"));
    for file in fs::read_dir(mended).into_iter().flatten() {
        read(&fs::read(file.unwrap().path()).unwrap()).ok();
    }

    let time = std::env::var("GRIDTAIL_FUZZ_SECONDS").ok().map(|seconds| Duration::from_secs(seconds.parse().unwrap()));
    let mut random = ChaCha8Rng::seed_from_u64(time.map_or(1, |_| rand::random()));
    let kept = |what: &str| Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("fuzz-{name}-{what}"));
    let (current, started) = (File::create(kept("current")).unwrap(), Instant::now());
    let (mut pool, mut findings) = (seeds.iter().cycle().take(POOL).cloned().collect::<Vec<_>>(), BTreeSet::new());
    let (mut round, mut accepted, mut slowest) = (0, 0, Duration::ZERO);
    while time.map_or(round < rounds, |time| started.elapsed() < time) {
        let parent = if random.random() { &seeds } else { &pool }.choose(&mut random).unwrap();
        let input = mutate::mutate(parent, &seeds, &mut random);
        current.write_all_at(&input, 0).and_then(|()| current.set_len(input.len() as u64)).unwrap();
        let before = Instant::now();
        let outcome = catch_unwind(AssertUnwindSafe(|| read(&input)));
        if before.elapsed() > slowest {
            slowest = before.elapsed();
            fs::write(kept("slowest"), &input).unwrap();
        }
        match outcome {
            Ok(Ok(())) => (*pool.choose_mut(&mut random).unwrap(), accepted) = (input, accepted + 1),
            Ok(Err(_)) => {}
            Err(panic) => {
                let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
                let gist: String =
                    message.unwrap_or_default().chars().filter(char::is_ascii_alphabetic).take(40).collect();
                if findings.insert(kept(&gist)) {
                    fs::write(kept(&gist), &input).unwrap();
                }
            }
        }
        round += 1;
    }
    println!("{name}: {round} inputs in {:.0?}, {accepted} accepted, the slowest in {slowest:.0?}", started.elapsed());
    assert!(findings.is_empty(), "these inputs panic: {findings:#?}");
}
