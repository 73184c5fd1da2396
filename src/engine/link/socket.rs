//! The socket's name. A socket's path may have only 107 bytes, so a long one goes through a handle on its folder.

use std::fs::OpenOptions;
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use nix::fcntl::OFlag;

use crate::store::Folder;

const NAME: &str = "socket";
const LONGEST: usize = 107;

pub fn path(folder: &Folder) -> PathBuf {
    folder.join(NAME)
}

pub fn with_short_path<T>(folder: &Folder, work: impl FnOnce(&Path) -> io::Result<T>) -> io::Result<T> {
    let path = path(folder);
    if path.as_os_str().len() <= LONGEST {
        return work(&path);
    }
    // O_PATH needs no right to list the folder.
    let handle = OpenOptions::new().read(true).custom_flags(OFlag::O_PATH.bits()).open(folder.path())?;
    work(Path::new(&format!("/proc/self/fd/{}/{NAME}", handle.as_raw_fd())))
}
