//! What all commands share: the config file and standard output.

use std::fs::File;

use crate::support::Site;

#[test]
fn a_wrong_key_or_value_names_its_line_and_the_fix() {
    let site = Site::new();
    for (config, line, fix) in [
        ("\n[hook]\ntimeout = 5", 3, "did you mean `timeout_s`?"),
        ("[helth]", 1, "did you mean `health`?"),
        ("bell = false", 1, "move it under [console]"),
        ("[hook]\nlang = 'zh'", 2, "move it above the first [section]"),
        ("lang = 'fr'", 1, "expected `zh` or `en`"),
        ("# 中文\nlang = “zh”", 2, "write it like this: lang = \"zh\""),
        ("[hook]\ntimeout_s = 0", 2, "write it like this: timeout_s = 30"),
        ("[console]\nbell = 'yes'", 2, "write it like this: bell = true"),
        ("lang = 'zh'\nlang = 'en'", 2, "keep only one"),
    ] {
        site.configure(config);
        let message = site.fail(&["completions", "bash"]);
        assert!(message.contains(&format!("config.toml:{line}: ")) && message.contains(fix), "{config}\n{message}");
    }
}

#[test]
fn a_named_config_file_must_exist() {
    assert!(Site::new().fail(&["--config", "absent.toml", "completions", "bash"]).contains("absent.toml"));
}

#[test]
fn completions_know_the_options() {
    for shell in ["bash", "zsh", "fish"] {
        assert!(Site::new().run(&["completions", shell]).contains("data-dir"));
    }
}

#[test]
fn a_reader_that_leaves_ends_the_command_quietly() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = Site::new().command(&["completions", "bash"]).stdout(writer).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}

#[test]
fn output_to_a_full_disk_is_an_error() {
    let full = File::options().write(true).open("/dev/full").unwrap();
    let output = Site::new().command(&["completions", "bash"]).stdout(full).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
}
