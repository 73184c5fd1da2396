//! The data folder: what is where, who may enter, its format and its lock.

use std::fs::{self, DirBuilder, File, OpenOptions, Permissions, TryLockError};
use std::io::{ErrorKind, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use nix::sys::statvfs::statvfs;

/// Raise it whenever the journal, the blocks or a table's rows change shape.
/// Format 2 added slabs to the index, so a store of format 1 is one of format 2 that has none yet.
const FORMAT: u32 = 2;
/// sled cannot be trusted after a failed write, so writing stops while there is still this much room.
const RESERVE: u64 = 8 << 20;
const PATIENCE: Duration = Duration::from_secs(4);

pub(super) const FORMAT_FILE: &str = "format";
pub(super) const JOURNAL: &str = "journal";
pub(super) const HEAD: &str = "head";
pub(super) const KEPT: &str = "kept";
pub(super) const BLOCKS: &str = "blocks";
pub(super) const INDEX: &str = "index";
pub(super) const MODELS: &str = "models";
pub(super) const ASSETS: &str = "assets";
/// Everything that is a store.
pub(super) const PARTS: [&str; 8] = [INDEX, JOURNAL, HEAD, KEPT, BLOCKS, MODELS, ASSETS, FORMAT_FILE];
const LOCK: &str = "lock";
const SET_ASIDE: &str = "set-aside";

#[derive(Clone, Debug)]
pub struct Folder(PathBuf);

/// The right to open the store. The kernel takes it back when the process ends, however it ends.
pub struct Lock {
    folder: Folder,
    file: File,
}

impl Lock {
    pub fn folder(&self) -> &Folder {
        &self.folder
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // Closing is not enough while a child process between fork and exec shares the file.
        self.file.unlock().ok();
    }
}

impl Folder {
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self(path.into())
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn join(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.join(name)
    }

    /// Creates the folder if need be, and gives its owner's uid.
    pub fn owner(&self) -> Result<u32> {
        private_folder(&self.0)?;
        Ok(fs::metadata(&self.0)?.uid())
    }

    /// `None` while another process has it.
    pub fn try_lock(&self) -> Result<Option<Lock>> {
        ensure!(
            self.owner()? == nix::unistd::geteuid().as_raw(),
            "{} belongs to another user, and only its owner can open the store",
            self.0.display()
        );
        let file = private_file(&self.join(LOCK))?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Lock { folder: self.clone(), file })),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error).with_context(|| format!("cannot lock {}", self.0.display())),
        }
    }

    /// For work that no engine may run beside. It waits for a short command, or for a service that is stopping.
    pub fn lock_alone(&self) -> Result<Lock> {
        let start = Instant::now();
        loop {
            if let Some(lock) = self.try_lock()? {
                return Ok(lock);
            }
            let path = self.0.display();
            ensure!(start.elapsed() < PATIENCE, "{path} is in use: stop `gridtail serve` and the consoles first");
            std::thread::sleep(PATIENCE / 200);
        }
    }

    /// Lets other users reach the socket, or nobody in at all. What is inside stays private either way.
    pub fn set_shared(&self, shared: bool) -> Result<()> {
        let ours = [&PARTS[..], &[LOCK, SET_ASIDE, "socket", "config.toml"]].concat();
        let mut entries = fs::read_dir(&self.0)?.flatten();
        let only_ours = entries.all(|entry| ours.iter().any(|name| entry.file_name() == *name));
        // A folder with other uses, such as a home, keeps the mode that they need.
        let mode = if only_ours { 0o700 } else { fs::metadata(&self.0)?.mode() };
        let mode = if shared { mode | 0o011 } else { mode };
        fs::set_permissions(&self.0, Permissions::from_mode(mode))
            .with_context(|| format!("cannot set the permissions of {}", self.0.display()))
    }

    pub fn check_room(&self) -> Result<()> {
        self.check_room_for(0)
    }

    pub(super) fn check_room_for(&self, bytes: u64) -> Result<()> {
        let disk = statvfs(&self.0).with_context(|| format!("cannot reach {}", self.0.display()))?;
        ensure!(
            disk.blocks() == 0 || disk.blocks_available().saturating_mul(disk.fragment_size()) >= RESERVE + bytes,
            "the disk that holds {} is full: nothing more is saved until {} MB are free",
            self.0.display(),
            RESERVE >> 20
        );
        Ok(())
    }

    /// `None` if the folder names none.
    pub(super) fn check_format(&self) -> Result<Option<u32>> {
        let path = self.join(FORMAT_FILE);
        let text = match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            text => text.with_context(|| format!("cannot read {}", path.display()))?,
        };
        match String::from_utf8_lossy(&text).trim().parse::<u32>() {
            Ok(format @ 1..=FORMAT) => Ok(Some(format)),
            Ok(format) if format > FORMAT => bail!(
                "{} has format {format}, from a newer gridtail; this one reads format {FORMAT}. Upgrade gridtail",
                self.0.display()
            ),
            _ => bail!("{} is damaged: it should hold the store's format, which is {FORMAT} here", path.display()),
        }
    }

    pub(super) fn prepare(&self) -> Result<()> {
        let format = self.check_format()?;
        [BLOCKS, INDEX, MODELS].into_iter().try_for_each(|name| private_folder(&self.join(name)))?;
        if format.is_none() {
            self.check_room()?;
            [JOURNAL, HEAD, KEPT].into_iter().try_for_each(|name| private_file(&self.join(name)).map(drop))?;
        }
        if format != Some(FORMAT) {
            write_atomically(&self.join(FORMAT_FILE), format!("{FORMAT}\n").as_bytes())?;
        }
        Ok(())
    }

    /// A new, empty folder for things that are put out of use and never deleted.
    pub(super) fn aside(&self) -> Result<PathBuf> {
        let parent = self.join(SET_ASIDE);
        private_folder(&parent)?;
        let when = chrono::Local::now().format("%Y%m%d-%H%M%S-").to_string();
        Ok(tempfile::Builder::new().prefix(&when).tempdir_in(parent)?.keep())
    }
}

fn private_folder(path: &Path) -> Result<()> {
    let created = DirBuilder::new().recursive(true).mode(0o700).create(path);
    created.with_context(|| format!("cannot create {}", path.display()))
}

pub(super) fn private_file(path: &Path) -> Result<File> {
    let file = OpenOptions::new().read(true).append(true).create(true).mode(0o600).open(path);
    file.with_context(|| format!("cannot open {}", path.display()))
}

/// Afterwards the file is on disk in full. After a crash it is as it was before.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || -> Result<()> {
        let parent = path.parent().context("it has no folder")?;
        private_folder(parent)?;
        let mut file = tempfile::NamedTempFile::new_in(parent)?;
        file.write_all(bytes)?;
        file.as_file().sync_all()?;
        file.persist(path)?;
        Ok(File::open(parent)?.sync_all()?)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
