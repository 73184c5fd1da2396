//! The engine with no screen.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Result, ensure};

use super::client::greet;
use super::host::Host;
use super::watch::{absolute, ask_to_follow};
use super::wire::Role;
use crate::engine::{Setup, resident};
use crate::store::Folder;
use crate::tail::{SourceState, SourceStatus};
use crate::text::{Lang, Phrases};

const PAUSE: Duration = Duration::from_millis(100);

/// Runs until `stop` is set. `say` gets what belongs in the service's log, each thing once.
pub fn run_service(setup: &Setup, paths: &[PathBuf], stop: &AtomicBool, say: &mut dyn FnMut(&str)) -> Result<()> {
    resident::keep_little();
    let (folder, paths) = (Folder::new(&setup.data_dir), absolute(paths)?);
    let (name, mut has_run) = (folder.path().display(), false);
    let phrases = Phrases::load(&setup.assets, Lang::En)?;
    let mut said = BTreeMap::new();
    let mut tell_of = |topic: &str, news: String| {
        if said.insert(topic.to_owned(), news.clone()).as_ref() != Some(&news) {
            say(&news);
        }
    };
    while !stop.load(Ordering::SeqCst) {
        if let Some(lock) = folder.try_lock()? {
            match Host::start(lock, setup, Role::Service).and_then(|host| host.engine.follow(&paths).map(|()| host)) {
                Ok(host) => {
                    has_run = true;
                    while !stop.load(Ordering::SeqCst) && !host.engine.is_broken() {
                        tell_of("", host.engine.trouble().unwrap_or_else(|| format!("serving {name}")));
                        for SourceStatus { path, state, .. } in host.engine.sources() {
                            let state = if state.is_well() { SourceState::Following } else { state };
                            tell_of(&path, format!("{path}: {}", state.describe(&phrases)));
                        }
                        std::thread::sleep(PAUSE);
                    }
                    host.engine.trouble().into_iter().for_each(|trouble| tell_of("", trouble));
                    continue;
                }
                // A disk that failed a running service may come back.
                Err(error) if has_run => {
                    tell_of("", format!("{error:#}"));
                    std::thread::sleep(PAUSE * 10);
                }
                Err(error) => return Err(error),
            }
        } else if let Some((wire, welcome)) = greet(&folder)? {
            ensure!(
                welcome.host != Role::Service,
                "`gridtail serve` is running on {name} already, as process {}",
                welcome.pid
            );
            tell_of("", format!("waiting for process {} to let go of {name}", welcome.pid));
            // No alarm should wait for that.
            ask_to_follow(wire, &paths)?;
        }
        std::thread::sleep(PAUSE);
    }
    Ok(())
}
