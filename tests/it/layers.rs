//! Holds the modules to their order in `src/lib.rs`, so that there is no cycle.

use std::fs;
use std::path::Path;

use regex::Regex;
use walkdir::WalkDir;

#[test]
fn each_module_imports_only_from_those_above_it() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let root = fs::read_to_string(source.join("lib.rs")).unwrap();
    let order: Vec<&str> = root.lines().filter_map(|line| line.strip_prefix("pub mod ")?.strip_suffix(';')).collect();
    let path = Regex::new(r"\bcrate::(\w+|\{)").unwrap();
    let (mut checked, mut wrong) = (0, Vec::new());
    for file in WalkDir::new(&source).into_iter().map(|entry| entry.unwrap().into_path()).filter(|file| file.is_file())
    {
        let module = Path::new(file.strip_prefix(&source).unwrap().iter().next().unwrap()).with_extension("");
        let Some(place) = order.iter().position(|name| Path::new(name) == module) else { continue };
        for import in path.captures_iter(&fs::read_to_string(&file).unwrap()) {
            checked += 1;
            // `crate::{…}` would hide what it names.
            if !order[..=place].contains(&&import[1]) {
                wrong.push(format!("{}: {}", file.display(), &import[0]));
            }
        }
    }
    assert!(checked > 0 && wrong.is_empty(), "{}", wrong.join("\n"));
}
