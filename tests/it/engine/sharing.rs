//! Many processes and many users on one data folder.

use std::fs::{self, Permissions};
use std::io::{Read, Write};
use std::os::unix::fs::{PermissionsExt, chown};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::time::Duration;

use crossbeam_channel::Receiver;
use gridtail::engine::Client;
use gridtail::engine::api::{Link, Update};
use serde_json::{Value, json};

use super::{HELLO, count, fault, frame, imported, noise, serve, setup, start, text};
use crate::support::{BINARY, Running, Site, wait_for};

#[track_caller]
fn hear(updates: &Receiver<Update>, is_it: impl Fn(&Update) -> bool) {
    while !is_it(&updates.recv_timeout(Duration::from_secs(90)).unwrap()) {}
}

fn is_up(as_host: bool) -> impl Fn(&Update) -> bool {
    move |update| matches!(update, Update::Link(Link::Up { hosting, .. }) if *hosting == as_host)
}

#[test]
fn consoles_see_each_others_changes_and_take_over() {
    let site = Site::new();
    let service = serve(&site, &["a.log"]);
    let (first, first_hears) = Client::console(setup(&site), Vec::new()).unwrap();
    hear(&first_hears, is_up(false));
    drop(service);
    hear(&first_hears, |update| matches!(update, Update::Link(Link::Down(_))));
    hear(&first_hears, is_up(true));

    let (_second, updates) = Client::console(setup(&site), Vec::new()).unwrap();
    hear(&updates, is_up(false));
    drop(first);
    hear(&updates, is_up(true));
    site.append("a.log", fault(0, "城东变", "滨河线124"));
    hear(&updates, |update| matches!(update, Update::Events { changed, .. } if changed.iter().any(|row| row.is_new())));
    site.run(&["label", text(&site.json(&["events"])[0], "id"), "other-trip"]);
    hear(
        &updates,
        |update| matches!(update, Update::Events { changed, .. } if changed.iter().any(|row| row.handling.label().is_some())),
    );
}

#[test]
fn a_frozen_console_holds_up_nobody_and_learns_that_it_missed_updates() {
    let site = Site::new();
    let _service = serve(&site, &["a.log"]);
    let [(_frozen, unread), (_awake, updates)] = [(); 2].map(|()| Client::console(setup(&site), Vec::new()).unwrap());
    [&unread, &updates].into_iter().for_each(|updates| hear(updates, is_up(false)));
    for step in 0..300 {
        site.append("a.log", noise(step * 50..step * 50 + 50));
        hear(
            &updates,
            |update| matches!(update, Update::Alarms { rows, .. } if rows.iter().any(|row| row.id == step as u64 * 50 + 50)),
        );
    }
    hear(&unread, |update| *update == Update::Stale);
}

#[test]
fn commands_work_all_at_once_with_no_service() {
    let site = imported(&(0..8).map(|nth| fault(nth * 100, "城东变", "滨河线124")).collect::<String>());
    std::thread::scope(|scope| {
        for (nth, event) in (0..).zip(site.json(&["events"])) {
            let (site, name) = (&site, format!("{nth}.log"));
            scope.spawn(move || {
                site.write(&name, noise(nth * 1000..nth * 1000 + 1500));
                site.run(&["label", text(&event, "id"), "other-trip"]);
                site.run(&["import", "alarms", &name]);
                assert_eq!(site.json(&["search", "滨河线"]).len(), 32);
            });
        }
    });
    assert_eq!((count(&site, "labels"), count(&site, "alarms")), (8, 8532));
    assert_eq!(fs::read_to_string(site.path("data/journal")).unwrap().lines().count(), 8);
}

#[test]
fn a_long_path_works_and_a_second_service_is_refused() {
    let site = Site::new();
    let long = site.path(&"很长的目录/".repeat(12));
    let long = long.to_str().unwrap();
    let service = start(&site, &["--data-dir", long]);
    assert_eq!(site.json(&["status", "--data-dir", long])[0]["pid"], service.id());
    assert!(site.fail(&["serve", "--data-dir", long]).contains("already"));
}

/// Sends the messages in turn on one connection, and gives the last answer.
fn converse(site: &Site, messages: &[Value]) -> String {
    let (mut stream, mut answer) = (UnixStream::connect(site.path("data/socket")).unwrap(), Vec::new());
    for message in messages.iter().map(Value::to_string) {
        stream.write_all(&frame(message.as_bytes())).unwrap();
        let mut header = [0; 5];
        stream.read_exact(&mut header).unwrap();
        answer.resize(u32::from_le_bytes(*header.first_chunk().unwrap()) as usize, 0);
        stream.read_exact(&mut answer).unwrap();
    }
    String::from_utf8(answer).unwrap()
}

#[test]
fn a_request_sent_twice_applies_once_and_bad_ones_are_refused() {
    let site = imported(&fault(0, "城东变", "滨河线124"));
    let _service = serve(&site, &[]);
    let hello: Value = serde_json::from_str(HELLO).unwrap();
    let id = u64::from_str_radix(text(&site.json(&["events"])[0], "id"), 16).unwrap();
    let note = json!({"Call": {"id": 7, "request": {"Handle": {"handle": {"Note": id}, "note": "once"}}}});
    assert!(
        [(); 2].map(|()| converse(&site, &[hello.clone(), note.clone()])).iter().all(|answer| answer.contains("Saved"))
    );
    assert_eq!(site.json(&["events"])[0]["notes"].as_array().unwrap().len(), 1);

    assert!(converse(&site, &[json!({"Hello": {"version": "0.0.0/0"}})]).contains("restart the older one"));
    assert!(converse(&site, &[hello, json!("nonsense")]).contains("not a gridtail message"));
    let (mut stream, mut answer) = (UnixStream::connect(site.path("data/socket")).unwrap(), Vec::new());
    stream.write_all(b"\xff\xff\xff\xffj").unwrap();
    stream.read_to_end(&mut answer).unwrap();
    assert!(String::from_utf8_lossy(&answer).contains("over 16 MB"));
}

#[test]
fn the_folder_is_private_by_default() {
    let site = Site::new();
    fs::create_dir(site.data_dir()).unwrap();
    let _service = serve(&site, &[]);
    for name in ["", "socket", "journal", "head", "kept", "blocks", "index", "models"] {
        assert_eq!(site.data_dir().join(name).metadata().unwrap().permissions().mode() & 0o077, 0, "{name}");
    }
}

#[test]
fn groups_decide_what_other_users_may_do() {
    if !nix::unistd::geteuid().is_root() {
        return std::io::stderr().write_all(b"skipped: only root can act as other users\n").unwrap();
    }
    let [owner, operator, viewer, stranger] = [61_001, 61_002, 61_003, 61_004];
    let site = Site::new();
    fs::set_permissions(site.root(), Permissions::from_mode(0o755)).unwrap();
    // The build folder may be closed to them. `cp`, so that no fork of ours holds the copy open for writing.
    assert!(Command::new("cp").arg(BINARY).arg(site.path("gridtail")).status().unwrap().success());
    fs::create_dir(site.data_dir()).unwrap();
    chown(site.data_dir(), Some(owner), Some(owner)).unwrap();
    let own_log = site.write("own.log", fault(0, "城东变", "滨河线124"));
    chown(&own_log, Some(operator), None).unwrap();
    fs::set_permissions(own_log, Permissions::from_mode(0o600)).unwrap();
    let command = |user: u32, args: &[&str]| {
        let mut command = Command::new(site.path("gridtail"));
        command.args(args).current_dir(site.root()).envs(site.environment()).uid(user).gid(user);
        command
    };
    let run = |user, args: &[&str]| {
        let output = command(user, args).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
    };
    let refused =
        |user, args: &[&str], why: &str| assert!(run(user, args).unwrap_err().contains(why), "{user} {args:?}");

    let private = Running(command(owner, &["serve"]).stderr(Stdio::null()).spawn().unwrap());
    wait_for("the service", || run(0, &["status"]).is_ok());
    refused(operator, &["status"], "is private");
    drop(private);
    refused(0, &["status"], "only its owner");

    site.configure(&format!("operators = '{operator}'\nviewers = '{viewer}'"));
    let _shared = Running(command(owner, &["serve"]).stderr(Stdio::null()).spawn().unwrap());
    wait_for("the service", || run(viewer, &["status"]).is_ok());
    run(operator, &["import", "alarms", "own.log"]).unwrap();
    let id = run(viewer, &["events"]).unwrap()[..16].to_owned();
    assert!(run(operator, &["label", &id, "other-trip", "--json"]).unwrap().contains(r#""user":"61002""#));
    refused(viewer, &["label", &id, "bus-fault"], "may look");
    refused(viewer, &["import", "alarms", "config.toml"], "may look");
    refused(operator, &["backup", "-"], "owner");
    refused(operator, &["import", "alarms", "data/journal"], "Permission denied");
    refused(stranger, &["events"], "neither");
}
