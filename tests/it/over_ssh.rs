//! What terminals and slow lines do to other programs. The rest of these are tests of the view, in `src/tui`.

use std::time::Duration;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::console::{labels, log, watching, with_a_fault};
use crate::support::{Site, wait_for};
use crate::terminal::{Seen, Terminal};

fn is_restored(seen: &Seen) -> bool {
    let screen = seen.parser.screen();
    let mouse = screen.mouse_protocol_mode() != vt100::MouseProtocolMode::None;
    !(screen.alternate_screen() || screen.hide_cursor() || screen.bracketed_paste() || mouse)
}

#[test]
fn a_dropped_connection_ends_the_console_though_no_sighup_comes() {
    let site = Site::new();
    let mut console = Terminal::start(&site.command(&[]), 80, 24, false);
    console.shows("gridtail demo").hang_up();
    wait_for("the exit", || console.child.try_wait().unwrap().is_some());
}

#[test]
fn every_exit_restores_the_terminal() {
    let site = Site::new();
    for end in [Ok("q"), Ok("\x03"), Err(Signal::SIGTERM), Err(Signal::SIGHUP), Err(Signal::SIGINT)] {
        let mut console = Terminal::open(&site.command(&[]), 80, 24);
        assert!(!console.shows("gridtail demo").is_cooked() && !is_restored(&console.seen()));
        match end {
            Ok(key) => _ = console.send(key),
            Err(signal) => kill(Pid::from_raw(console.child.process_id().unwrap() as i32), signal).unwrap(),
        }
        console.until("the terminal to be restored", is_restored).child.wait().unwrap();
        assert!(console.is_cooked(), "{end:?}");
    }
}

#[test]
fn a_terminal_that_draws_borders_wide_gets_ascii_by_itself() {
    let site = Site::new();
    for (column, border) in [(3, "+ Events --"), (2, "┌ Events ──")] {
        let mut console = Terminal::open(&site.command(&[]), 80, 24);
        // Answered ahead, as the console waits only two seconds for it.
        console.send(&format!("\x1b[1;{column}R")).until("the probe", |seen| seen.count("─\x1b[6n") == 1);
        console.until("the probe to be read", |seen| seen.count("\x1b[6n") == 2);
        console.send("6").shows("Sources").send("1").shows(border);
    }
}

#[test]
fn the_cursor_sits_at_the_caret_and_nothing_moves_it_while_idle() {
    let site = Site::new();
    let mut console = watching(&site, &[]);
    // 0x08 is Backspace.
    console.send("/滨河路\x08线\x1b[D").shows("/ 滨河线");
    console.until("the caret", |seen| {
        seen.parser.screen().cursor_position() == (22, 7) && !seen.parser.screen().hide_cursor()
    });
    // The clock changes once a minute, so some pause between ticks must be silent.
    wait_for("a silent spell", || {
        let before = console.seen().bytes.len();
        std::thread::sleep(Duration::from_millis(2500));
        console.seen().bytes.len() == before
    });
}

#[test]
fn no_color_is_honoured_and_there_is_never_rgb() {
    let site = Site::new();
    let console = with_a_fault(&site);
    assert!(console.seen().count(";38;5;") > 0 && console.seen().count("38;2;") == 0);
    let mut plain = Terminal::open(site.command(&[]).env("NO_COLOR", "1"), 80, 24);
    assert_eq!(plain.shows("! 1 unacknowledged").seen().count("38;"), 0);
}

#[test]
fn a_split_arrow_key_and_a_paste_change_nothing() {
    let site = Site::new();
    let mut console = with_a_fault(&site);
    for (screen, sign) in [("\r", "Esc back"), ("?", "The selected event")] {
        // Seeing Esc take effect proves that it arrived alone.
        console.send(screen).shows(sign).send("\x1b").hides(sign).send("[A");
    }
    console.send("\x1b[200~avq\x1b[201~").shows("not taken as keys").shows("1 unacknowledged");
    assert_eq!(labels(&site), 0);
    // Without bracketed paste, text does act as keys, and each can be undone.
    console.send("av").shows("Verified").send("uu").shows("Undone: acknowledged").shows("1 unacknowledged");
    assert_eq!(labels(&site), 0);
    console.send("/\x1b[200~滨河\n线\x1b[201~").shows("/ 滨河 线");
}

#[test]
fn it_survives_any_size_and_takes_clicks() {
    let site = Site::new();
    let mut console = with_a_fault(&site);
    for (columns, rows) in [(0, 0), (1, 1), (0, 5), (3, 200), (200, 2), (79, 23), (200, 60)] {
        let clears = console.seen().count("\x1b[2J");
        console.resize(columns, rows);
        console.until("a redraw", |seen| seen.count("\x1b[2J") > clears);
    }
    let tabs = console.shows("weight").seen().text();
    let column = tabs.find("Health").unwrap() + 1;
    console.send(&format!("\x1b[<0;{column};1M\x1b[<0;{column};1m")).shows("Sources 1");
}

#[test]
fn escape_codes_in_a_log_never_reach_the_terminal() {
    let site = Site::new();
    let mut console = watching(&site, &[]);
    log(&site, &[(0, "城东变 装置\x1b]0;owned\x07异常 告警")]);
    console.shows("owned");
    assert_eq!(["\x1b]0;", "\x07"].map(|code| console.seen().count(code)), [0, 0]);
    let printed = site.run(&["search", "owned"]);
    assert!(printed.contains("owned") && !printed.contains(['\x1b', '\x07']), "{printed:?}");
}
