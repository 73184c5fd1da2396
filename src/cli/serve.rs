//! `gridtail serve`

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use anyhow::Result;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

use super::{Context, output};
use crate::engine::run_service;

#[derive(clap::Args)]
pub struct Args {
    /// Files, folders or globs to follow, as well as the configured sources
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let stop = Arc::<AtomicBool>::default();
    for signal in [SIGTERM, SIGINT] {
        signal_hook::flag::register(signal, stop.clone())?;
    }
    // A dropped SSH connection, or a log rotation that signals us, is no reason to stop.
    signal_hook::flag::register(SIGHUP, Arc::default())?;
    run_service(&context.setup(), &args.paths, &stop, &mut |news| output::warn(news))
}
