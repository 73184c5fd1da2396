//! What each screen looks like, and what must hold of all of them at any size.

use ratatui::style::Color;
use unicode_width::UnicodeWidthStr;

use super::Rig;
use super::city::{City, alarm, event};
use crate::config::Theme;
use crate::engine::api::{Link, Update};
use crate::event::EventType;
use crate::text::Lang;
use crate::tui::state::Message;

/// Each screen and pop-up, and the keys that reach it.
const VIEWS: [(&str, &str); 22] = [
    ("monitor", ""),
    ("stream", "tab up / 滨 河"),
    ("event", "enter"),
    ("replay", "enter r down down down"),
    ("around", "tab enter"),
    ("correct", "c"),
    ("note", "i 树 障"),
    ("history", "3"),
    ("history-alarms", "3 tab"),
    ("push", "enter tab space"),
    ("station", "4 down enter"),
    ("equipment", "4 / b h x enter G"),
    ("weak-points", "4 w"),
    ("review", "2"),
    ("wordings", "2 tab"),
    ("library", "2 tab tab"),
    ("model", "5"),
    ("confusion", "5 tab"),
    ("training", "5 tab tab"),
    ("health", "6"),
    ("still-out", "7"),
    ("help", "?"),
];

/// Every view, and the screens that have no snapshot here.
fn every_view(lang: Lang) -> impl Iterator<Item = Rig> {
    let keys = VIEWS.map(|(_, keys)| keys).into_iter().chain(["4", ":", "@", "enter tab"]);
    keys.map(move |keys| {
        let mut rig = Rig::new(lang, City::stormy());
        rig.press(keys);
        rig
    })
}

#[test]
fn screens_in_both_languages() {
    for (lang, code) in [(Lang::Zh, "zh"), (Lang::En, "en")] {
        let shot = |keys, width, height| Rig::new(lang, City::stormy()).press(keys).text(width, height);
        let small: String = VIEWS.map(|(name, keys)| format!("== {name}\n{}", shot(keys, 80, 24))).concat();
        let empty = Rig::new(lang, City::default()).text(80, 24);
        insta::assert_snapshot!(format!("80x24-{code}"), format!("{small}== empty\n{empty}"));
        insta::assert_snapshot!(
            format!("160x40-{code}"),
            ["", "2", "3", "5", "6", "7"].map(|keys| shot(keys, 160, 40)).concat()
        );
    }
}

#[test]
fn no_size_panics() {
    let sizes = [0, 1, 2, 3, 5, 8, 13, 21, 40]
        .into_iter()
        .flat_map(|height| [0, 1, 2, 3, 4, 7, 12, 31, 151].map(|width| (width, height)));
    for rig in every_view(Lang::Zh) {
        for (width, height) in sizes.clone() {
            let frame = rig.frame(width, height);
            assert!(frame.rows().all(|row| row.width() == usize::from(width)), "{width}x{height}");
        }
    }
}

#[test]
fn a_wide_character_never_covers_the_border_of_a_pop_up() {
    let mut rig = Rig::new(Lang::Zh, City::stormy());
    rig.press("c");
    // The pop-up's left edge falls on odd and on even columns.
    for width in 60..68 {
        let text = rig.text(width, 24);
        let choices: Vec<_> = text.lines().skip_while(|row| !row.contains("实际是")).skip(1).take(18).collect();
        assert!(choices.len() == 18 && choices.iter().all(|row| row.matches(['│', '┃']).count() >= 2), "{text}");
        let top = text.lines().find(|row| row.contains("实际是")).unwrap();
        let left = top[..top[..top.find("实际是").unwrap()].rfind('┌').unwrap()].width();
        let has_border = |row: &&str| row.char_indices().any(|(at, c)| c == '│' && row[..at].width() == left);
        assert!(choices.iter().all(has_border), "{text}");
    }
}

#[test]
fn in_ascii_mode_every_row_lines_up_on_a_chinese_terminal() {
    for mut rig in every_view(Lang::Zh).chain(every_view(Lang::En)) {
        rig.news(Update::Alarms { rows: vec![alarm(850.0, "城东变 ●Ⅰ母油温85℃±1 告警")], skipped: 0 });
        rig.send(Message::DrawsWide);
        for row in rig.frame(80, 24).rows() {
            assert_eq!((row.width(), row.width_cjk()), (80, 80), "{row}");
        }
    }
}

#[test]
fn there_is_no_rgb_and_no_state_needs_colour() {
    for rig in every_view(Lang::En) {
        let cells = rig.frame(160, 40).cells.content;
        assert!(
            cells.iter().all(|cell| matches!(cell.fg, Color::Reset | Color::Indexed(16..)) && cell.bg == Color::Reset)
        );
    }
    let mut rig = Rig::stormy();
    rig.state.settings.theme = Theme::None;
    assert!(rig.frame(80, 24).cells.content.iter().all(|cell| cell.fg == Color::Reset));
    let text = rig.text(80, 24);
    for state in [">!  08:11:02", " !? 08:09:40", " *  08:02:17", "    08:13:20", "accident", "! 2 unacknowledged"] {
        assert!(text.contains(state), "{state}\n{text}");
    }
}

#[test]
fn control_codes_in_a_line_are_shown_as_text() {
    let mut rig = Rig::stormy();
    let hostile = event(890.0, "站\x1b[2J", "线\t\0", EventType::BusFault);
    rig.news(Update::Events { changed: vec![hostile], removed: Vec::new() });
    rig.news(Update::Alarms { rows: vec![alarm(891.0, "城东变 a\x1b]0;x\x07b\u{9b} 动作")], skipped: 0 });
    let text = rig.text(200, 40);
    assert!(text.contains("站^[[2J 线 ^@") && text.contains("a^[]0;x^Gb?"), "{text}");
    assert!(!text.contains(|c: char| c.is_control() && c != '\n'));
}

#[test]
fn the_banner_shows_a_new_fault_and_a_lost_engine_over_everything() {
    for mut rig in every_view(Lang::En) {
        assert!(rig.text(80, 24).lines().nth(1).unwrap().contains("! 2 unacknowledged"));
        rig.news(Update::Link(Link::Down("the engine has stopped".into())));
        assert!(rig.text(80, 24).lines().nth(1).unwrap().contains("No engine"));
    }
}
