//! `gridtail model vectors`: Word2vec alone.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, ensure};
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rustc_hash::FxHashMap;
use serde_json::json;

use crate::cli::output::warn;
use crate::cli::{Context, input};
use crate::learn::Word2vec;
use crate::learn::weights::random;

const PASSES: usize = 5;

#[derive(clap::Args)]
pub struct Args {
    /// Text with one sentence to a line, and spaces between its words
    file: PathBuf,
    /// How many numbers a vector has
    #[arg(long, default_value_t = 300, value_parser = clap::value_parser!(u16).range(1..=1024))]
    length: u16,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let text = input::read_text(&args.file)?;
    let started = Instant::now();
    let (mut rows, mut words) = (FxHashMap::default(), Vec::new());
    let mut row_of = |word| {
        *rows.entry(word).or_insert_with(|| {
            words.push(word);
            words.len() as u32 - 1
        })
    };
    let lines: Vec<Vec<u32>> = text.lines().map(|line| line.split_whitespace().map(&mut row_of).collect()).collect();
    ensure!(!words.is_empty(), "{} has no words", args.file.display());
    let length = usize::from(args.length);
    let vectors = random(words.len(), length, 1.0 / length as f32, &mut Xoshiro256PlusPlus::seed_from_u64(1));
    let sentences: Vec<&[u32]> = lines.iter().map(Vec::as_slice).collect();
    let vectors = Word2vec { vectors, fixed: 0, passes: PASSES, seed: 1 }.train(&sentences);
    let read = PASSES * lines.iter().map(Vec::len).sum::<usize>();
    warn(format!("read {read} words in {:.3} s", started.elapsed().as_secs_f64()));

    let mut out = context.output();
    for (row, word) in words.iter().enumerate() {
        let vector = vectors.row(row);
        let text = || vector.iter().fold((*word).to_owned(), |line, value| line + &format!(" {value:.5}"));
        out.row(&json!({"word": word, "vector": vector}), text)?;
    }
    out.finish()
}
