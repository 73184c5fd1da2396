//! The command line: one file per command.

mod ask;
mod backup;
mod case;
mod classify;
mod completions;
pub mod console;
mod context;
mod demo;
mod doctor;
mod entities;
mod eval;
mod events;
mod export;
mod export_events;
mod export_graph;
mod extract;
mod filter;
mod import;
mod import_alarms;
mod import_grid;
mod import_plans;
mod import_text;
mod label;
mod learning;
mod links;
mod logs;
mod model;
pub mod output;
mod rebuild;
mod report;
mod restore;
mod search;
mod serve;
mod session;
mod simulate;
mod simulate_options;
mod status;
mod withdraw;
mod words;

use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::{Parser, Subcommand};

pub use context::Context;

pub use crate::text::input;

/// Turns power-grid SCADA alarm logs into classified events
///
/// With no command, it opens the console, following each PATH and the configured sources.
#[derive(Parser)]
#[command(name = "gridtail", version, max_term_width = 120)]
pub struct Cli {
    #[command(subcommand)]
    command: Option<Command>,

    #[command(flatten)]
    console: console::Args,

    #[command(flatten)]
    options: context::Options,
}

#[derive(Subcommand)]
enum Command {
    /// Open the console on a simulated city, with a throwaway store
    Demo(demo::Args),
    /// Print the events in logs, storing nothing
    Classify(classify::Args),
    /// Show how a log is understood, and the config that would mend the rest
    Doctor(doctor::Args),
    /// Print the entities in each line of dispatch text
    Extract(extract::Args),
    /// Train and score the models that find entities
    #[command(subcommand)]
    Entities(entities::Args),
    /// List the names in imported text that could not be linked for certain, or settle one
    Links(links::Args),
    /// Remove imported dispatch records, such as a cancelled outage plan
    Withdraw(withdraw::Args),
    /// Discover the terms and names in a site's text that the dictionary lacks
    Words(words::Args),
    /// Run the engine with no screen, for systemd
    Serve(serve::Args),
    /// Load files into the store. Loading the same thing twice changes nothing
    Import(import::Args),
    /// Print stored events
    Events(events::Args),
    /// Print stored alarm lines
    Search(search::Args),
    /// Ask about the grid and its past, in Chinese or English
    Ask(ask::Args),
    /// Verify or correct an event
    Label(label::Args),
    /// Print a fault's supply lost, ties, plan and past cases; tick its steps or close it
    Case(case::Args),
    /// Print the review queue, or settle one of its groups of like events
    Review(learning::Review),
    /// Say what a signal's wording means, and read the stored lines again
    Teach(learning::Teach),
    /// Retrain the model on the sample library, and use it if it passes its trial
    Train,
    /// Score a model on the sample library, a file of labels or simulated logs
    Eval(eval::Args),
    /// List, switch and build event models
    Model(model::Args),
    /// Print data for other tools
    Export(export::Args),
    /// Print what the store holds
    Status(status::Args),
    /// Write the whole store to an archive, even while the engine runs
    Backup(backup::Args),
    /// Fill the data folder from a backup
    Restore(restore::Args),
    /// Set a damaged index aside, and make it again from the journal and the blocks
    Rebuild(rebuild::Args),
    /// Write a shift handover, or one fault's report, as Markdown
    Report(report::Args),
    /// Write a simulated city's alarm log, with known answers
    Simulate(Box<simulate::Args>),
    /// Print a shell's completion script
    Completions(completions::Args),
}

fn run(command: Command, context: &Context) -> Result<()> {
    match command {
        Command::Classify(args) => classify::run(args, context),
        Command::Doctor(args) => doctor::run(args, context),
        Command::Extract(args) => extract::run(args, context),
        Command::Words(args) => words::run(args, context),
        Command::Withdraw(args) => withdraw::run(args, context),
        Command::Links(args) => links::run(args, context),
        Command::Entities(args) => entities::run(args, context),
        Command::Serve(args) => serve::run(args, context),
        Command::Import(args) => import::run(args, context),
        Command::Events(args) => events::run(args, context),
        Command::Search(args) => search::run(args, context),
        Command::Review(args) => learning::review(args, context),
        Command::Teach(args) => learning::teach(args, context),
        Command::Train => learning::train(context),
        Command::Eval(args) => eval::run(args, context),
        Command::Model(args) => model::run(args, context),
        Command::Ask(args) => ask::run(args, context),
        Command::Label(args) => label::run(args, context),
        Command::Case(args) => case::run(args, context),
        Command::Export(args) => export::run(args, context),
        Command::Status(args) => status::run(args, context),
        Command::Backup(args) => backup::run(args, context),
        Command::Restore(args) => restore::run(args, context),
        Command::Rebuild(args) => rebuild::run(args, context),
        Command::Report(args) => report::run(args, context),
        Command::Demo(args) => demo::run(args, context),
        Command::Simulate(args) => simulate::run(*args, context),
        Command::Completions(args) => completions::run(args, context),
    }
}

/// With no command, the console.
fn start(command: Option<Command>, console: console::Args, context: &Context) -> Result<()> {
    let Some(command) = command else { return console::run(console, context) };
    ensure!(console == console::Args::default(), "write a command's own options after the command");
    run(command, context)
}

pub fn main() -> ExitCode {
    let Cli { command, console, options } = Cli::parse();
    let outcome = Context::new(options).and_then(|context| match start(command, console, &context) {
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
