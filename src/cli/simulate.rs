//! `gridtail simulate`

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};

use super::output::columns;
use super::simulate_options::Options;
use super::{Context, input};
use crate::sim::{Dialect, Output, Score, Simulation, TextEncoding};

#[derive(clap::Args)]
pub struct Args {
    /// How the site writes its log: a name from --dialects, or a .toml file of your own
    #[arg(long, value_name = "NAME", default_value = Dialect::DEFAULT)]
    dialect: String,
    /// List the dialects, and stop
    #[arg(long)]
    dialects: bool,
    /// Write the log here [default: standard output]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Write one small file per alarm into this folder
    #[arg(long, value_name = "DIR", conflicts_with = "output")]
    spool: Option<PathBuf>,
    /// The log's encoding
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    encoding: TextEncoding,
    /// Write what really happened here, as JSON Lines
    #[arg(long, value_name = "FILE")]
    answers: Option<PathBuf>,
    /// Write the city here, as a table for `import grid`
    #[arg(long, value_name = "FILE")]
    grid: Option<PathBuf>,
    /// Simulate nothing: mark the JSON events on standard input against this file of answers
    #[arg(long, value_name = "ANSWERS", conflicts_with_all = ["output", "spool", "answers", "grid"])]
    score: Option<PathBuf>,
    #[command(flatten)]
    options: Options,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    if args.dialects {
        return list_dialects(context);
    }
    if let Some(answers) = &args.score {
        return score(answers, context);
    }
    let dialect = Dialect::load(&context.assets, &args.dialect)?;
    let mut simulation = Simulation::new(&dialect, &args.options.settings(context)?)?;
    let open = |path: &Path| -> Result<Box<dyn Write>> {
        if input::is_stdin(path) {
            return Ok(Box::new(context.output()));
        }
        let file = File::create(path).with_context(|| format!("cannot write {}", path.display()))?;
        Ok(Box::new(BufWriter::new(file)))
    };
    if let Some(path) = &args.grid {
        simulation.write_grid(open(path)?)?;
    }
    let mut answers = args.answers.as_deref().map_or_else(|| Ok(Box::new(io::sink()) as Box<dyn Write>), open)?;
    if let Some(folder) = &args.spool {
        fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
        return simulation.write(Output::Spool(folder), args.encoding, &mut answers);
    }
    let mut log = open(args.output.as_deref().unwrap_or(Path::new("-")))?;
    simulation.write(Output::Stream(&mut log), args.encoding, &mut answers)
}

fn list_dialects(context: &Context) -> Result<()> {
    let dialects = Dialect::all(&context.assets)?;
    let rows: Vec<_> = dialects.iter().map(|dialect| vec![dialect.name.clone(), dialect.about.clone()]).collect();
    let mut out = context.output();
    for (Dialect { name, about, lang, held_out, .. }, line) in dialects.iter().zip(columns(&rows)) {
        out.row(&serde_json::json!({ "name": name, "about": about, "lang": lang, "held_out": held_out }), || line)?;
    }
    out.finish()
}

fn score(answers: &Path, context: &Context) -> Result<()> {
    let answers = json_lines(answers)?;
    ensure!(!answers.is_empty(), "there are no answers to mark against; write them with --answers");
    let score = Score::new(&json_lines(Path::new("-"))?, &answers);
    let mut out = context.output();
    out.row(&score, || score.to_string())?;
    out.finish()
}

fn json_lines<T: serde::de::DeserializeOwned>(path: &Path) -> Result<Vec<T>> {
    let text = input::read_text(path)?;
    let lines = text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty());
    let parse = |(line, number): (&str, u64)| {
        serde_json::from_str(line).with_context(|| format!("{}:{number}: expected an event as JSON", path.display()))
    };
    lines.map(parse).collect()
}
