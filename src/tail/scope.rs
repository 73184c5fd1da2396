//! Which files belong to a source.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use glob::{MatchOptions, Pattern};
use regex::Regex;
use walkdir::{DirEntry, WalkDir};

/// `a.log.1`, `a.log-20240305.gz` and `a.log.old`; then `a.1.log` and `a-2024-03-05.log`, but not `a-2.log`.
static ROTATED: LazyLock<[Regex; 2]> = LazyLock::new(|| {
    [r"^(.+?)(?:[._-]\d[\d._-]*|\.old|\.bak)?()(?:\.gz)?$", r"^(.+?)(?:\.\d+|[._-]\d{4}[\d._-]*)(\.\w+?)(?:\.gz)?$"]
        .map(|pattern| Regex::new(pattern).expect("the patterns are fixed"))
});

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Member {
    /// The source's path names it.
    Named,
    /// It has the name that rotation gives to a named file.
    Rotated,
    /// It only lies beside the named files.
    Neighbour,
}

#[derive(Default)]
pub struct Scope {
    /// The folder to list and watch.
    root: PathBuf,
    /// `None` when the source is the whole folder.
    pattern: Option<Pattern>,
    depth: usize,
    left_out: Option<(u64, u64)>,
}

impl Scope {
    /// What an absolute path means just now: one that is missing may turn out to be a file or a folder.
    pub fn of(path: &Path, left_out: &Path) -> Self {
        let left_out = identity(left_out);
        if path.is_dir() {
            return Self { root: path.to_owned(), pattern: None, depth: usize::MAX, left_out };
        }
        let is_glob = |path: &Path| path.to_string_lossy().contains(['*', '?', '[']) && !path.exists();
        let root = path.ancestors().skip(1).find(|folder| !is_glob(folder)).unwrap_or(path);
        let rest = path.strip_prefix(root).unwrap_or(path);
        let text = rest.to_string_lossy();
        let glob = Pattern::new(&text).ok().filter(|_| is_glob(path));
        let pattern = glob.unwrap_or_else(|| Pattern::new(&Pattern::escape(&text)).unwrap_or_default());
        let depth = if text.contains("**") { usize::MAX } else { rest.components().count() };
        Self { root: root.to_owned(), pattern: Some(pattern), depth, left_out }
    }

    pub fn is_folder(&self) -> bool {
        self.pattern.is_none()
    }

    pub fn is_deep(&self) -> bool {
        self.depth > 1
    }

    /// `None` for a path outside the root, or hidden, as the files are that rsync and editors are still writing.
    pub fn member(&self, path: &Path) -> Option<Member> {
        let rest = path.strip_prefix(&self.root).ok()?.to_string_lossy();
        let Some(pattern) = &self.pattern else {
            return (!rest.starts_with('.') && !rest.contains("/.")).then_some(Member::Named);
        };
        let options =
            MatchOptions { case_sensitive: true, require_literal_separator: true, require_literal_leading_dot: true };
        if pattern.matches_with(&rest, options) {
            return Some(Member::Named);
        }
        let mut originals = ROTATED.iter().filter_map(|rotated| rotated.captures(&rest));
        let rotated = originals.any(|parts| pattern.matches_with(&format!("{}{}", &parts[1], &parts[2]), options));
        Some(if rotated { Member::Rotated } else { Member::Neighbour })
    }

    pub fn walk(&self) -> impl Iterator<Item = Result<DirEntry, walkdir::Error>> {
        let walk = WalkDir::new(&self.root).max_depth(self.depth).follow_links(self.is_deep()).into_iter();
        walk.filter_entry(|entry| !entry.file_type().is_dir() || self.takes_in(entry))
    }

    pub fn enters(&self, folder: &DirEntry) -> bool {
        folder.depth() < self.depth
    }

    fn takes_in(&self, folder: &DirEntry) -> bool {
        // Links may give the data folder another path.
        let is_left_out = self.left_out.is_some() && identity(folder.path()) == self.left_out;
        match folder.depth() {
            0 => !is_left_out || !self.is_folder(),
            _ => !is_left_out && self.member(folder.path()).is_some(),
        }
    }
}

fn identity(folder: &Path) -> Option<(u64, u64)> {
    folder.metadata().ok().map(|folder| (folder.dev(), folder.ino()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rotated_names_are_told_from_other_logs() {
        for source in ["/absent/a.log", "/absent/?.log"] {
            let scope = Scope::of(Path::new(source), Path::new("/absent/data"));
            let member = |name: &str| scope.member(&Path::new("/absent").join(name));
            assert_eq!(member("a.log"), Some(Member::Named));
            for name in ["a.log.1", "a.log.2.gz", "a.log.gz", "a.log-20240305", "a.1.log", "a-2024-03-05.log.gz"] {
                assert_eq!(member(name), Some(Member::Rotated), "{name}");
            }
            for name in ["a-2.log", "a-north.log", "a.log.swp", "ab.log.1"] {
                assert_eq!(member(name), Some(Member::Neighbour), "{name}");
            }
        }
    }
}
