//! `gridtail [PATH...]`

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::{CommandFactory, ValueHint};

use super::{Cli, Context};
use crate::config::Theme;
use crate::engine::Setup;
use crate::tui;

#[derive(clap::Args, Default, PartialEq)]
pub struct Args {
    /// Log files, folders or globs to follow, besides the configured sources
    #[arg(value_name = "PATH", value_hint = ValueHint::AnyPath)]
    paths: Vec<PathBuf>,

    #[command(flatten)]
    look: Look,
}

/// The `[console]` settings that differ from one person or terminal to the next.
#[derive(clap::Args, Default, PartialEq)]
#[group(skip)]
#[command(next_help_heading = "Console options", about = None, long_about = None)]
pub struct Look {
    /// Watch only this station; may be given more than once
    #[arg(long = "station", value_name = "NAME", value_delimiter = ',')]
    stations: Vec<String>,

    /// Your name, recorded with each change beside the Unix user
    #[arg(long, value_name = "NAME")]
    operator: Option<String>,

    /// Colours for the terminal's background [default: auto, or none if NO_COLOR is set]
    #[arg(long)]
    theme: Option<Theme>,

    /// Draw with ASCII only, for terminals that make box borders two cells wide
    #[arg(long)]
    ascii: bool,
}

impl Look {
    pub fn apply(self, setup: &mut Setup) {
        setup.operator = self.operator.or(setup.operator.take());
        let console = &mut setup.config.console;
        if !self.stations.is_empty() {
            console.stations = self.stations;
        }
        console.ascii |= self.ascii;
        console.theme = match self.theme.unwrap_or(console.theme) {
            Theme::Auto => theme_of_terminal(),
            chosen => chosen,
        };
    }
}

/// `COLORFGBG` ends with the background's place in the 16-colour palette.
fn theme_of_terminal() -> Theme {
    let background = std::env::var("COLORFGBG").ok().and_then(|colours| colours.rsplit(';').next()?.parse::<u8>().ok());
    match background {
        _ if std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty()) => Theme::None,
        Some(7 | 15) => Theme::Light,
        Some(0 | 8) => Theme::Dark,
        _ => Theme::Auto,
    }
}

/// A path need not exist yet, so `gridtail evnts` would otherwise wait for a log of that name.
fn refuse_misspelt_command(path: &Path) -> Result<()> {
    let word = path.to_string_lossy();
    if path.exists() || !word.chars().all(|c| c.is_ascii_alphabetic()) {
        return Ok(());
    }
    let command = Cli::command();
    let names = command.get_subcommands().map(clap::Command::get_name);
    let nearest = names.min_by_key(|name| strsim::damerau_levenshtein(name, &word)).unwrap_or_default();
    bail!(
        "there is no command or file named {word}; did you mean `gridtail {nearest}`? To wait for a file, write ./{word}"
    )
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    args.paths.first().map_or(Ok(()), |path| refuse_misspelt_command(path))?;
    let mut setup = context.setup();
    args.look.apply(&mut setup);
    tui::run(setup, args.paths, context.lang)
}
