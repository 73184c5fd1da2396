//! Runs the commands in the docs. A block marked `sh no-run` is only checked against the command line's definition.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use clap::Parser;
use clap::error::ErrorKind;
use gridtail::cli::Cli;
use regex::Regex;

use crate::support::{BINARY, Site};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
/// Ends a page that starts the console or the service, and so would never end.
const PATIENCE_S: &str = "300";

fn pages() -> Vec<(PathBuf, String)> {
    let folders = [Path::new(ROOT), &Path::new(ROOT).join("docs")].map(|folder| fs::read_dir(folder).unwrap());
    let paths = folders.into_iter().flatten().map(|file| file.unwrap().path());
    let pages = paths.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    pages.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

/// Each shell block, and whether it is to be run.
fn blocks(page: &str) -> Vec<(&str, bool)> {
    let fence = Regex::new(r"(?ms)^```(?:sh|bash)( no-run)?\n(.*?)^```").unwrap();
    fence.captures_iter(page).map(|block| (block.get(2).unwrap().as_str(), block.get(1).is_none())).collect()
}

#[test]
fn every_command_in_the_docs_is_one_that_gridtail_takes() {
    let call =
        Regex::new(r#"(?m)(?:^|\| |&& |sudo (?:-u \S+ )?)(gridtail(?: +(?:"[^"]*"|'[^']*'|[^\s|<>#&;]+))*)(?:\s|$)"#)
            .unwrap();
    let word = Regex::new(r#""[^"]*"|'[^']*'|\S+"#).unwrap();
    let (mut checked, mut wrong) = (0, Vec::new());
    for (path, page) in pages() {
        let page = page.replace("\\\n", "");
        let calls = blocks(&page).into_iter().flat_map(|(block, _)| call.captures_iter(block));
        // What the shell would fill in cannot be checked here.
        for line in calls.map(|call| call[1].to_owned()).filter(|line| !line.contains('$')) {
            checked += 1;
            let words = word.find_iter(&line).map(|word| word.as_str().trim_matches(['"', '\'']));
            let is_mistake =
                |error: &clap::Error| !matches!(error.kind(), ErrorKind::DisplayHelp | ErrorKind::DisplayVersion);
            wrong.extend(
                Cli::try_parse_from(words)
                    .err()
                    .filter(is_mistake)
                    .map(|error| format!("{}: {line}\n{error}", path.display())),
            );
        }
    }
    assert!(checked > 0 && wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn the_commands_in_the_docs_run() {
    let search_path = format!("{}:{}", Path::new(BINARY).parent().unwrap().display(), std::env::var("PATH").unwrap());
    let (mut run, mut failed) = (0, Vec::new());
    for (path, page) in pages() {
        let script: String = blocks(&page).into_iter().filter(|(_, runs)| *runs).map(|(block, _)| block).collect();
        if script.is_empty() {
            continue;
        }
        run += 1;
        let site = Site::new();
        std::os::unix::fs::symlink(Path::new(ROOT).join("fixtures"), site.path("fixtures")).unwrap();
        let mut shell = Command::new("timeout");
        shell.args([PATIENCE_S, "bash", "-ex", "-o", "pipefail", "-c", &script]).current_dir(site.root());
        shell.envs(site.environment()).env("PATH", &search_path).env("HOME", site.root()).stdin(Stdio::null());
        let output = shell.output().unwrap();
        if !output.status.success() {
            let trace = String::from_utf8_lossy(&output.stderr);
            let last_lines: Vec<_> = trace.lines().skip(trace.lines().count().saturating_sub(6)).collect();
            failed.push(format!("{}: {}\n{}", path.display(), output.status, last_lines.join("\n")));
        }
    }
    assert!(run > 0 && failed.is_empty(), "{}", failed.join("\n\n"));
}
