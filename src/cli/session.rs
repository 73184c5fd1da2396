//! How a command reaches the engine, and shows the progress of its jobs.

use std::io::{IsTerminal, Write, stderr};
use std::path::PathBuf;

use anyhow::Result;

use super::Context;
use crate::engine::api::{Reply, Request};
use crate::engine::{Client, Part, Setup};

impl Context {
    pub fn setup(&self) -> Setup {
        let (data_dir, config, assets) = (self.data_dir.clone(), self.config.clone(), self.assets.clone());
        Setup { data_dir, operator: config.console.operator.clone(), config, assets }
    }

    pub fn client(&self) -> Result<Client> {
        Client::connect(self.setup())
    }

    /// Sends one request with those files, and writes any bytes that come back to `bytes`.
    pub fn run_job(&self, request: Request, files: &[PathBuf], bytes: &mut dyn Write) -> Result<Reply> {
        let (client, mut line) = (self.client()?, ProgressLine::default());
        client.exchange(request, files, &mut |part| {
            match part {
                Part::Progress(job) => {
                    let phrases = self.phrases()?;
                    line.show(&format!("{} {}", phrases.get(&job.name), phrases.get(&job.stage)), job.done, job.total);
                }
                Part::Bytes(piece) => bytes.write_all(&piece)?,
                Part::Reply(_) => {}
            }
            Ok(())
        })
    }
}

/// One line of a terminal's standard error, wiped when it is dropped.
#[derive(Default)]
pub struct ProgressLine {
    shown: bool,
}

impl ProgressLine {
    pub fn show(&mut self, what: &str, done: u64, total: u64) {
        if stderr().is_terminal() {
            let share =
                (done * 100).checked_div(total).map(|share| format!(" {}%", share.min(100))).unwrap_or_default();
            self.shown = write!(stderr(), "\r{}{share}\x1b[K", what.trim()).is_ok();
        }
    }
}

impl Drop for ProgressLine {
    fn drop(&mut self) {
        if self.shown {
            write!(stderr(), "\r\x1b[K").ok();
        }
    }
}

/// Gives each piece of a long answer as it comes.
pub fn each_piece(client: &Client, request: Request, mut take: impl FnMut(Reply) -> Result<()>) -> Result<()> {
    let last = client.exchange(request, &[], &mut |part| match part {
        Part::Reply(piece) => take(piece),
        _ => Ok(()),
    })?;
    take(last)
}
