//! A client of whichever process runs the engine, which is this one if no other does.

use std::io::ErrorKind;
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, bail, ensure};
use parking_lot::Mutex;

use super::host::Host;
use super::socket;
use super::wire::{Answer, Ask, Frame, LARGEST_ANSWER, Role, VERSION, Welcome, Wire};
use crate::engine::Setup;
use crate::store::Folder;

/// How long another process may take to start its engine, and then to answer.
const PATIENCE: Duration = Duration::from_secs(30);
const RETRY: Duration = Duration::from_millis(5);

/// Dropping the last clone stops an engine that this process runs.
#[derive(Clone)]
pub struct Client(Arc<Owner>);

struct Owner(Arc<Dialler>);

impl Drop for Owner {
    fn drop(&mut self) {
        self.0.closed.store(true, Ordering::SeqCst);
        self.0.host.lock().take();
    }
}

pub(super) struct Dialler {
    pub setup: Setup,
    pub operator: Mutex<Option<String>>,
    pub closed: AtomicBool,
    pub host: Mutex<Option<Host>>,
    pub is_owner: bool,
    folder: Folder,
    role: Role,
}

impl Client {
    /// For a command. It follows no sources.
    pub fn connect(setup: Setup) -> Result<Self> {
        Self::new(setup, Role::Command)
    }

    pub(super) fn new(setup: Setup, role: Role) -> Result<Self> {
        let folder = Folder::new(&setup.data_dir);
        let is_owner = folder.owner()? == nix::unistd::geteuid().as_raw();
        let (operator, closed, host) = (Mutex::new(setup.operator.clone()), Default::default(), Default::default());
        let dialler = Dialler { setup, operator, closed, host, is_owner, folder, role };
        dialler.host_if_free()?;
        Ok(Self(Arc::new(Owner(Arc::new(dialler)))))
    }

    pub(super) fn dialler(&self) -> &Arc<Dialler> {
        &self.0.0
    }

    /// The name recorded with later acts.
    pub fn set_operator(&self, operator: Option<String>) {
        *self.dialler().operator.lock() = operator;
    }

    /// Gives up the engine while `pause` runs. A stopped process that kept it would hold up every other client.
    pub fn without_hosting<T>(&self, pause: impl FnOnce() -> T) -> T {
        let mut host = self.dialler().host.lock();
        host.take();
        pause()
    }

    /// Stops an engine that this process runs, even if other threads still have clones.
    pub fn close(&self) {
        drop(Owner(self.dialler().clone()));
    }
}

impl Dialler {
    fn host_if_free(&self) -> Result<()> {
        let mut host = self.host.lock();
        ensure!(!self.closed.load(Ordering::SeqCst), "the client is closed");
        host.take_if(|host| host.engine.is_broken());
        if host.is_none()
            && self.is_owner
            && let Some(lock) = self.folder.try_lock()?
        {
            *host = Some(Host::start(lock, &self.setup, self.role)?);
        }
        Ok(())
    }

    pub fn dial(&self) -> Result<(Wire, Welcome)> {
        let start = Instant::now();
        loop {
            self.host_if_free()?;
            if let Some(answered) = greet(&self.folder)? {
                return Ok(answered);
            }
            let path = self.folder.path().display();
            ensure!(
                self.is_owner,
                "no engine is running on {path}, and only its owner can start one: run `gridtail serve` as them"
            );
            ensure!(
                start.elapsed() < PATIENCE,
                "{path} is in use by another gridtail, which is rebuilding, restoring or stuck"
            );
            std::thread::sleep(RETRY);
        }
    }
}

/// `None` when no engine is there, or one is just leaving.
pub(super) fn greet(folder: &Folder) -> Result<Option<(Wire, Welcome)>> {
    let path = folder.path().display();
    let mut wire = match socket::with_short_path(folder, |path| UnixStream::connect(path)) {
        Ok(stream) => Wire::new(stream, LARGEST_ANSWER),
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::ConnectionRefused) => return Ok(None),
        Err(error) if error.kind() == ErrorKind::PermissionDenied => {
            bail!(
                "permission denied: {path} is private. Its owner can share it with `operators` or `viewers` in the config"
            )
        }
        Err(error) => bail!("cannot reach the engine on {path}: {error}"),
    };
    wire.stream().set_read_timeout(Some(PATIENCE))?;
    // If this fails, the engine may still have said why.
    wire.send(&Ask::Hello { version: VERSION.into() }).ok();
    match wire.receive() {
        Ok(Frame::Message(Answer::Welcome(welcome))) => {
            wire.stream().set_read_timeout(None)?;
            Ok(Some((wire, welcome)))
        }
        Ok(Frame::Message(Answer::Failed(why))) => Err(anyhow!(why)),
        Err(error) if error.kind() == ErrorKind::WouldBlock => {
            bail!("the engine on {path} does not answer; is its process stopped?")
        }
        Err(error) if error.kind() != ErrorKind::InvalidData => Ok(None),
        _ => bail!("what listens on {path} is no gridtail engine of this version"),
    }
}
