//! A console's stream of updates. When the engine goes, it finds the next one or becomes it.

use std::path::PathBuf;
use std::sync::atomic::Ordering;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use crossbeam_channel::{Receiver, Sender, bounded};

use super::Client;
use super::client::Dialler;
use super::wire::{Answer, Ask, Frame, Role};
use crate::engine::api::{Link, Request, Update};
use crate::engine::{Setup, resident};

const QUEUE: usize = 64;
const RETRY: Duration = Duration::from_millis(500);

pub(super) fn absolute(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    Ok(paths.iter().map(std::path::absolute).collect::<Result<_, _>>()?)
}

impl Client {
    /// Has the configured sources followed, and those paths. The first update is an [`Update::Link`].
    pub fn console(setup: Setup, follow: Vec<PathBuf>) -> Result<(Self, Receiver<Update>)> {
        resident::keep_little();
        let client = Self::new(setup, Role::Console)?;
        let (dialler, (updates, heard)) = (client.dialler().clone(), bounded(QUEUE));
        ensure!(
            dialler.is_owner || follow.is_empty(),
            "only the owner of {} can have files followed. Open the console with no path, or use `gridtail import alarms`",
            dialler.setup.data_dir.display()
        );
        let mut paths = absolute(&follow)?;
        std::thread::Builder::new().name("watch".into()).spawn(move || {
            let mut told = None;
            while !dialler.closed.load(Ordering::SeqCst) {
                let error = watch(&dialler, &mut paths, &updates, &mut told).err();
                let link =
                    Link::Down(error.as_ref().map_or("the engine has stopped".into(), |error| format!("{error:#}")));
                if told.replace(link.clone()).as_ref() != Some(&link) && updates.send(Update::Link(link)).is_err() {
                    return;
                }
                std::thread::sleep(if error.is_some() { RETRY } else { RETRY / 50 });
            }
        })?;
        Ok((client, heard))
    }
}

/// Has the engine follow the paths. False if it went meanwhile.
pub(super) fn ask_to_follow(mut wire: super::Wire, paths: &[PathBuf]) -> Result<bool> {
    let ask = Ask::Call { id: rand::random(), operator: None, request: Box::new(Request::Follow(paths.to_vec())) };
    match wire.send(&ask).and_then(|()| wire.receive()) {
        Ok(Frame::Message(Answer::Failed(why))) => bail!(why),
        answer => Ok(answer.is_ok()),
    }
}

/// Passes on one engine's updates until it goes.
fn watch(dialler: &Dialler, paths: &mut Vec<PathBuf>, updates: &Sender<Update>, told: &mut Option<Link>) -> Result<()> {
    let (mut wire, welcome) = dialler.dial()?;
    wire.send(&Ask::Watch)?;
    let mut is_up = false;
    while let Ok(Frame::Message(answer)) = wire.receive() {
        match answer {
            Answer::Update(update) => updates.send(update)?,
            Answer::Following(followed) => {
                let more: Vec<_> = followed.into_iter().filter(|path| !paths.contains(path)).collect();
                paths.extend(more);
                if !std::mem::replace(&mut is_up, true) {
                    if dialler.is_owner && !ask_to_follow(dialler.dial()?.0, paths)? {
                        break;
                    }
                    let link = Link::Up { hosting: dialler.host.lock().is_some(), access: welcome.access };
                    updates.send(Update::Link(told.insert(link).clone()))?;
                }
            }
            _ => break,
        }
    }
    Ok(())
}
