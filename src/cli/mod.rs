//! The command line: one file per command.

mod completions;
mod context;
mod entities;
mod extract;
pub mod input;
pub mod output;

use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};

pub use context::Context;

/// Turns power-grid SCADA alarm logs into classified events
#[derive(Parser)]
#[command(name = "gridtail", version, max_term_width = 120)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,

    #[command(flatten)]
    options: context::Options,
}

#[derive(Subcommand)]
enum Command {
    /// Print the entities in each line of dispatch text
    Extract(extract::Args),
    /// Train and score the models that find entities
    #[command(subcommand)]
    Entities(entities::Args),
    /// Print a shell's completion script
    Completions(completions::Args),
}

fn run(command: Command, context: &Context) -> Result<()> {
    match command {
        Command::Extract(args) => extract::run(args, context),
        Command::Entities(args) => entities::run(args, context),
        Command::Completions(args) => completions::run(args, context),
    }
}

pub fn main() -> ExitCode {
    let Cli { command, options } = Cli::parse();
    let outcome = Context::new(options).and_then(|context| match run(command, &context) {
        Err(_) if context.reader_left() => Ok(()),
        outcome => outcome,
    });
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            output::warn(format!("{error:#}"));
            ExitCode::FAILURE
        }
    }
}
