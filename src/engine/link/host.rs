//! Runs the engine in this process, and listens for its clients. Dropping it hands the data folder on.

use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::net::Shutdown;
use std::os::fd::AsRawFd;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use parking_lot::Mutex;

use super::access::Groups;
use super::connection::converse;
use super::socket;
use super::wire::{Answer, LARGEST_REQUEST, Role, Wire};
use crate::engine::{Engine, Setup};
use crate::store::Lock;

const MOST_CONNECTIONS: usize = 256;
/// How long a stopping host waits for requests in hand, and then for its threads.
const GRACE: Duration = Duration::from_secs(1);

/// Each with whether it has a request in hand.
type Connections = Mutex<BTreeMap<u64, (UnixStream, Arc<AtomicBool>)>>;

pub struct Host {
    pub engine: Arc<Engine>,
    role: Role,
    listener: UnixListener,
    connections: Arc<Connections>,
}

impl Host {
    pub fn start(lock: Lock, setup: &Setup, role: Role) -> Result<Self> {
        let (folder, groups) = (lock.folder().clone(), Groups::of(&setup.config)?);
        let path = socket::path(&folder);
        // A killed host leaves its socket behind.
        fs::remove_file(&path).ok();
        folder.set_shared(groups.any())?;
        let engine = Engine::open(lock, setup)?;
        let listener = socket::with_short_path(&folder, |path| UnixListener::bind(path));
        let listener = listener.with_context(|| format!("cannot listen on {}", path.display()))?;
        // A file has one group and there may be two, so it is the caller's credentials that decide.
        fs::set_permissions(&path, Permissions::from_mode(if groups.any() { 0o666 } else { 0o600 }))?;
        let host = Self { engine, role, listener, connections: Arc::default() };
        let (engine, listener, connections) =
            (host.engine.clone(), host.listener.try_clone()?, host.connections.clone());
        thread::Builder::new()
            .name("listen".into())
            .spawn(move || listen(&engine, &listener, groups, role, &connections))?;
        Ok(host)
    }
}

fn listen(engine: &Arc<Engine>, listener: &UnixListener, groups: Groups, role: Role, connections: &Arc<Connections>) {
    let groups = Arc::new(groups);
    for (number, stream) in (0..).zip(listener.incoming()) {
        let (stream, handle) = match stream.and_then(|stream| Ok((stream.try_clone()?, stream))) {
            Ok(streams) => streams,
            Err(error) if error.kind() == std::io::ErrorKind::InvalidInput || engine.jobs.is_stopping() => return,
            // Such as too many open files, which passes.
            Err(_) => {
                thread::sleep(Duration::from_millis(50));
                continue;
            }
        };
        let (wire, is_call) = (Wire::new(stream, LARGEST_REQUEST), Arc::<AtomicBool>::default());
        if connections.lock().len() >= MOST_CONNECTIONS {
            wire.send(&Answer::Failed(format!("the engine has {MOST_CONNECTIONS} clients already"))).ok();
            continue;
        }
        connections.lock().insert(number, (handle, is_call.clone()));
        let (engine, groups, open) = (engine.clone(), groups.clone(), connections.clone());
        let spawned = thread::Builder::new().name("request".into()).spawn(move || {
            converse(&engine, &groups, role, wire, &is_call);
            open.lock().remove(&number);
        });
        if spawned.is_err() {
            connections.lock().remove(&number);
        }
    }
}

fn wait_until(limit: Duration, mut is_done: impl FnMut() -> bool) {
    let (start, mut pause) = (Instant::now(), Duration::from_micros(100));
    while !is_done() && start.elapsed() < limit {
        thread::sleep(pause);
        pause = (pause * 2).min(Duration::from_millis(20));
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        let engine = &self.engine;
        if self.role == Role::Command {
            // Another command's import or training would otherwise have to begin again.
            let begun: Vec<_> = engine.jobs.list().iter().map(|job| job.id).collect();
            wait_until(Duration::MAX, || !engine.jobs.list().iter().any(|job| begun.contains(&job.id)));
        }
        fs::remove_file(socket::path(engine.store.folder())).ok();
        nix::sys::socket::shutdown(self.listener.as_raw_fd(), nix::sys::socket::Shutdown::Both).ok();
        let is_idle = || !self.connections.lock().values().any(|(_, is_call)| is_call.load(Ordering::SeqCst));
        wait_until(GRACE / 2, is_idle);
        engine.jobs.stop();
        engine.close();
        engine.subscribers.dismiss();
        wait_until(GRACE, || {
            self.connections.lock().values().for_each(|(stream, _)| _ = stream.shutdown(Shutdown::Both));
            Arc::strong_count(engine) == 1
        });
    }
}
