//! Generates the pages of `man/` and holds them current. With `UPDATE_MAN=1` it writes them.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use clap::{Command, CommandFactory};
use clap_mangen::Man;
use clap_mangen::roff::{Roff, bold, roman};
use gridtail::assets::Assets;
use gridtail::cli::Cli;
use gridtail::config::SAMPLE;
use gridtail::text::{Lang, Phrases};
use gridtail::tui::keys::Keymap;

const SOURCE: &str = concat!("gridtail ", env!("CARGO_PKG_VERSION"));
const MANUAL: &str = "gridtail manual";
/// Tells `man` that a page is UTF-8, whatever the locale.
const CODING: &str = ".\\\" -*- coding: UTF-8 -*-\n";

fn item(roff: &mut Roff, term: &str, text: &str) {
    roff.control("TP", []).text([bold(term)]).text([roman(text)]);
}

/// What only gridtail(1) has.
fn overview() -> Roff {
    let mut roff = Roff::new();
    roff.control("SH", ["KEYS"])
        .text([roman("The id in brackets rebinds a key under [console.keys] in the config file.")]);
    let phrases = Phrases::load(&Assets::default(), Lang::En).unwrap();
    let keymap = Keymap::new(&BTreeMap::new()).unwrap();
    for section in keymap.bindings.chunk_by(|a, b| a.section == b.section) {
        roff.control("SS", [phrases.get(section[0].section)]);
        for binding in section {
            item(&mut roff, &binding.label(), &format!("{} ({})", keymap.fill(binding.help(&phrases)), binding.id));
        }
    }
    roff.control("SH", ["FILES"]);
    item(
        &mut roff,
        "~/.config/gridtail/config.toml, /etc/gridtail/config.toml",
        "The config file; see gridtail.toml(5).",
    );
    item(&mut roff, "~/.local/share/gridtail", "The data folder, unless an option or the config file names another.");
    roff.control("SH", ["EXIT STATUS"]).text([roman("0 on success, 1 on an error, and 2 on a wrong command line.")]);
    roff
}

fn add_command(command: &Command, pages: &mut BTreeMap<String, String>) {
    let man = Man::new(command.clone()).source(SOURCE).manual(MANUAL);
    let mut page = CODING.as_bytes().to_vec();
    man.render(&mut page).unwrap();
    let mut more = if command.get_name() == "gridtail" { overview() } else { Roff::new() };
    more.control("SH", ["SEE ALSO"]).text([roman("gridtail(1), gridtail.toml(5)")]);
    more.to_writer(&mut page).unwrap();
    pages.insert(man.get_filename(), String::from_utf8(page).unwrap());
    command.get_subcommands().filter(|command| !command.is_hide_set()).for_each(|command| add_command(command, pages));
}

/// Each paragraph of the sample is a comment and the setting that it explains.
fn config_page() -> String {
    let mut roff = Roff::new();
    roff.control("TH", ["gridtail.toml", "5", "\"\"", SOURCE, MANUAL]);
    roff.control("SH", ["NAME"]).text([roman("gridtail.toml - gridtail's config file")]);
    roff.control("SH", ["DESCRIPTION"]).text([roman(
        "The first of these is read: --config, GRIDTAIL_CONFIG, ~/.config/gridtail/config.toml and \
         /etc/gridtail/config.toml. Every key is optional. Relative paths start at the file's folder.",
    )]);
    roff.control("SH", ["KEYS"]);
    let mut comment = Vec::new();
    for line in SAMPLE.lines().skip_while(|line| !line.is_empty()).filter(|line| !line.is_empty()) {
        let bare = line.trim_start_matches(['#', ' ']);
        let is_example = line.starts_with("#   ");
        if line.starts_with("# ") && !is_example {
            comment.push(bare);
        } else if bare.starts_with('[') {
            roff.control("SS", [bare]).text([roman(std::mem::take(&mut comment).join(" "))]);
        } else {
            comment.push(if is_example { "(The value is an example.)" } else { "(The value is the default.)" });
            item(&mut roff, bare, &std::mem::take(&mut comment).join(" "));
        }
    }
    roff.control("SH", ["SEE ALSO"]).text([roman("gridtail(1)")]);
    format!("{CODING}{}", roff.render())
}

#[test]
fn the_man_pages_are_current() {
    let mut command = Cli::command().disable_help_subcommand(true);
    command.build();
    let mut pages = BTreeMap::from([("gridtail.toml.5".to_owned(), config_page())]);
    add_command(&command, &mut pages);

    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("man");
    if std::env::var_os("UPDATE_MAN").is_some() {
        fs::remove_dir_all(&folder).ok();
        fs::create_dir(&folder).unwrap();
        pages.iter().for_each(|(name, page)| fs::write(folder.join(name), page).unwrap());
    }
    let mut stale = Vec::new();
    for file in fs::read_dir(&folder).unwrap().map(Result::unwrap) {
        let name = file.file_name().into_string().unwrap();
        if pages.remove(&name) != Some(fs::read_to_string(file.path()).unwrap()) {
            stale.push(name);
        }
    }
    stale.extend(pages.into_keys());
    assert!(stale.is_empty(), "{stale:?} are out of date; run UPDATE_MAN=1 cargo test --release --test it manual");
}
