//! Finds a source's new and changed files. Listing is the truth; an event only brings the news sooner.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;
use std::time::{Duration, Instant};

use walkdir::os::unix::DirEntryExt;

use super::{Feed, hash_of};
use crate::tail::SourceState;
use crate::tail::content::Stamp;
use crate::tail::files::{Entry, Name, RECENT};
use crate::tail::ledger::Beginning;
use crate::tail::scope::Member;

/// The pause between listings grows with the folder, which keeps an idle spool under 1% of a core.
const PAUSE_PER_FILE: Duration = Duration::from_millis(1);
const PAUSES: (Duration, Duration) = (Duration::from_secs(1), Duration::from_secs(25));
/// In a larger folder, the files that have gone quiet take turns to be checked for growth.
const CHECKS_PER_LISTING: usize = 10_000;

impl Feed {
    /// An event named this path.
    pub fn notice(&mut self, path: &Path, now: Instant) {
        let Some(member) = self.scope.member(path).filter(|_| self.listings > 0) else { return };
        match fs::metadata(path) {
            Ok(file) if file.is_file() => {
                self.meet(path, member, Stamp::from(&file));
                if member == Member::Named && self.trouble == Some(SourceState::Missing) {
                    self.list_soon(now);
                }
            }
            // A folder may arrive with its files already in it.
            Ok(_) if member == Member::Named || self.scope.is_deep() => self.list_soon(now),
            Err(error) if error.kind() == ErrorKind::NotFound => self.files.remove(path, now),
            _ => {}
        }
    }

    pub fn list_soon(&mut self, now: Instant) {
        self.next_listing = self.next_listing.min(now + PAUSES.0 / 20);
    }

    pub(super) fn list(&mut self, now: Instant, watch: &mut impl FnMut(&Path)) {
        self.listings += 1;
        let (found, listed, error) = self.walk(watch);
        let beginning = self.ledger.lock().beginning(self.id);
        if beginning.is_none() {
            let rotated = found.iter().filter(|(_, member, _)| *member == Member::Rotated);
            let rotated_ns = rotated.map(|(.., stamp)| stamp.modified_ns).max().unwrap_or(i64::MIN);
            self.ledger.lock().set_beginning(self.id, Beginning { rotated_ns, caught_up: false });
        }
        let is_history = self.listings == 1 && !beginning.is_some_and(|beginning| beginning.caught_up);
        for (path, member, stamp) in found {
            if let Some(entry) = self.meet(&path, member, stamp).filter(|_| is_history) {
                entry.history = stamp.size;
            }
        }
        if self.listings == 1 {
            self.check_newest();
        }
        // A listing that failed says nothing about which files are gone.
        if error.is_none() {
            let unlisted = self.files.entries.iter().filter(|(_, entry)| entry.listing != self.listings);
            let gone: Vec<Name> =
                unlisted.map(|(path, _)| path.clone()).filter(|path| !self.files.is_departed(path)).collect();
            gone.iter().for_each(|path| self.files.remove(path, now));
            if !self.is_busy() {
                self.ledger.lock().forget_gone(self.id, self.files.entries.values().map(|entry| entry.checkpoint));
            }
        }
        let again: Vec<Name> =
            self.files.failed.iter().filter(|(_, (_, again))| *again).map(|(path, _)| path.clone()).collect();
        again.iter().for_each(|path| self.files.enqueue(path, 0));

        let is_named = |entry: &Entry| entry.member == Member::Named && entry.listing == self.listings;
        let is_there = self.scope.is_folder() || self.files.entries.values().any(is_named);
        self.trouble = match error {
            Some(error) => Some(SourceState::Unreadable(error)),
            None if is_there => None,
            None if self.source.path.exists() => Some(SourceState::Unreadable("not an ordinary file".into())),
            None => Some(SourceState::Missing),
        };
        self.next_listing = now + (PAUSE_PER_FILE * listed).clamp(PAUSES.0, PAUSES.1);
    }

    /// The files that may have changed, how many names were listed, and the first error.
    fn walk(&mut self, watch: &mut impl FnMut(&Path)) -> (Vec<(Name, Member, Stamp)>, u32, Option<String>) {
        let turns = (self.files.entries.len() / CHECKS_PER_LISTING + 1) as u64;
        let (mut found, mut listed, mut failure) = (Vec::new(), 0, None);
        for item in self.scope.walk() {
            listed += 1;
            let item = match item {
                Ok(item) if !item.file_type().is_dir() => item,
                Ok(folder) if self.scope.enters(&folder) => {
                    watch(folder.path());
                    continue;
                }
                Err(error) if error.io_error().is_some_and(|error| error.kind() != ErrorKind::NotFound) => {
                    failure.get_or_insert(error.to_string());
                    continue;
                }
                _ => continue,
            };
            if let Some(entry) = self.files.entries.get_mut(item.path())
                && entry.stamp.inode == item.ino()
                && !(item.ino() + u64::from(self.listings)).is_multiple_of(turns)
            {
                entry.listing = self.listings;
                continue;
            }
            let Some(member) = self.scope.member(item.path()) else { continue };
            match fs::metadata(item.path()) {
                Ok(file) if file.is_file() => found.push((item.path().into(), member, Stamp::from(&file))),
                Err(error) if error.kind() != ErrorKind::NotFound && member == Member::Named => {
                    failure.get_or_insert(format!("{}: {error}", item.path().display()));
                }
                _ => {}
            }
        }
        (found, listed, failure)
    }

    /// Queues the file if it is new or changed. `None` if it is none of ours.
    fn meet(&mut self, path: &Path, member: Member, stamp: Stamp) -> Option<&mut Entry> {
        let known = self.files.entries.get_key_value(path);
        let path: Name = known.map_or_else(|| path.into(), |(path, _)| path.clone());
        let last = self.ledger.lock().last_at(stamp.inode);
        let last = last.as_ref().map(|(id, last)| (*id, last.as_ref()));
        let read = match known.map(|(_, entry)| entry).filter(|entry| entry.stamp.inode == stamp.inode) {
            Some(entry) if entry.stamp == stamp => None,
            Some(entry) => Some(entry.stamp.size),
            None if member == Member::Neighbour && last.is_none_or(|(_, last)| last.source != self.id) => return None,
            None if last.is_some_and(|(_, last)| last.settled && last.stamp == stamp) => None,
            None => Some(last.map_or(0, |(_, last)| last.end())),
        };
        let entry = self.files.entries.entry(path.clone()).or_insert_with(|| Entry {
            member,
            old: false,
            stamp,
            checkpoint: last.map(|(id, _)| id),
            read_here: last.is_some_and(|(_, last)| last.name == hash_of(&path)),
            read_size: last.map_or(0, |(_, last)| last.stamp.size),
            history: 0,
            listing: 0,
            queued: false,
        });
        let rotated_ns = self.ledger.lock().beginning(self.id).unwrap_or_default().rotated_ns;
        entry.old = member == Member::Neighbour || member == Member::Rotated && stamp.modified_ns <= rotated_ns;
        entry.listing = self.listings;
        entry.restamp(stamp);
        if let Some(read) = read {
            self.files.enqueue(&path, stamp.size.saturating_sub(read));
        }
        self.files.entries.get_mut(&path)
    }

    /// After a restart, the files that are being written must be open again before they can be rotated.
    fn check_newest(&mut self) {
        let mut newest: Vec<_> =
            self.files.entries.iter().map(|(path, entry)| (entry.stamp.modified_ns, path)).collect();
        newest.sort_unstable_by_key(|&(modified_ns, _)| std::cmp::Reverse(modified_ns));
        let newest: Vec<Name> = newest.into_iter().take(RECENT).map(|(_, path)| path.clone()).collect();
        newest.iter().for_each(|path| self.files.enqueue(path, 0));
    }
}
