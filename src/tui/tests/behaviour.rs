//! What keys and news do.

use super::Rig;
use super::city::{City, NOW, alarm, at, event};
use crate::engine::api::{AlarmRow, EventRow, Flag, Handle, Reply, Request, Update};
use crate::event::{EventId, EventType};
use crate::text::Lang;
use crate::tui::state::{Effect, Message};
use crate::tui::update::update;

const TRIP: EventId = EventId(662);

fn changed(events: impl IntoIterator<Item = EventRow>) -> Update {
    Update::Events { changed: events.into_iter().collect(), removed: Vec::new() }
}

fn bus_fault() -> EventRow {
    event(895.0, "北郊变", "10kVⅠ母", EventType::BusFault)
}

fn handled(handle: Handle) -> Request {
    Request::Handle { handle, note: None }
}

#[test]
fn routine_switching_never_pushes_a_fault_away() {
    let mut rig = Rig::stormy();
    rig.news(changed((1000..3000).map(|second| event(f64::from(second), "云湖厂", "301开关", EventType::Switching))));
    let text = rig.text(80, 24);
    let rows: Vec<_> = text.lines().collect();
    assert!(rows[3].contains("滨河线") && rows[4].contains("#2电容器"), "{text}");
    assert!(rig.state.watch.event(EventId(137)).is_some() && rig.state.watch.events.len() < 600);
    assert!(rig.press("/ x y z").text(80, 24).contains("滨河线"), "no filter hides a new fault");
}

#[test]
fn the_selection_stays_on_its_event() {
    let mut rig = Rig::stormy();
    assert_eq!(rig.press("G").selected(), "#1主变");
    rig.news(changed([bus_fault()]));
    assert_eq!(rig.selected(), "#1主变");
    let heir = EventRow { id: EventId(136), ..event(137.0, "望江变", "#1主变本体", EventType::Switching) };
    rig.news(Update::Events { changed: vec![heir], removed: vec![(EventId(137), Some(EventId(136)))] });
    assert_eq!(rig.selected(), "#1主变本体");
}

#[test]
fn an_unattended_console_turns_to_a_new_fault() {
    let mut rig = Rig::stormy();
    rig.press("G").send(Message::Tick(at(NOW + 600.0)));
    rig.news(changed([bus_fault()]));
    assert_eq!(rig.selected(), "10kVⅠ母");
}

#[test]
fn the_bell_rings_once_for_each_new_fault_of_the_area() {
    let mut rig = Rig::new(Lang::En, City::default());
    rig.news(changed([EventRow { provisional: true, ..bus_fault() }]));
    rig.news(changed([bus_fault()]));
    let renamed = EventRow { id: EventId(1), ..bus_fault() };
    rig.news(Update::Events { changed: vec![renamed], removed: vec![(bus_fault().id, Some(EventId(1)))] });
    rig.news(changed([
        event(896.0, "云湖厂", "301开关", EventType::Switching),
        EventRow { id: EventId(2), live: false, ..bus_fault() },
    ]));
    assert_eq!(rig.effects, [Effect::Ring]);
    rig.press("@ 城 东 enter").news(changed([EventRow { id: EventId(3), ..bus_fault() }]));
    assert_eq!(rig.effects, [Effect::Ring]);
    rig.news(changed([event(897.0, "110kV城东站", "10kV滨河线", EventType::LineReclosed)]));
    assert_eq!(rig.effects, [Effect::Ring, Effect::Ring]);
}

#[test]
fn a_snapshot_older_than_an_update_loses_no_fault() {
    let mut rig = Rig::stormy();
    let effects = update(&mut rig.state, Message::Update(Update::Stale));
    rig.news(changed([bus_fault()]));
    let Some(Effect::Call(call)) = effects.into_iter().next() else { panic!("no snapshot was asked for") };
    let reply = rig.city.answer(&call.request, 0).unwrap();
    assert!(matches!(reply, Reply::Monitor(_)));
    rig.send(Message::Reply(call, Ok(reply)));
    assert_eq!(rig.state.watch.new_faults().len(), 3);
}

#[test]
fn acknowledging_verifying_and_correcting_are_separate_and_undone_in_reverse() {
    let mut rig = Rig::stormy();
    assert!(rig.press("a").text(80, 24).contains("SCADA is not told"));
    rig.press("v c 1 x 2 u u u u");
    let expected = [
        handled(Handle::Acknowledge(vec![TRIP])),
        handled(Handle::Label(vec![TRIP], EventType::LineRecloseFailed)),
        handled(Handle::Label(vec![TRIP], EventType::LineReclosed)),
        handled(Handle::Flag(TRIP, Some(Flag::FalseSignal))),
    ];
    assert_eq!(rig.acts[..4], expected);
    assert_eq!(rig.acts[4..], [4, 3, 2, 1].map(|act| Request::Undo(Some(act))));
    assert!(rig.press("u").text(80, 24).contains("Nothing to undo"));
}

#[test]
fn an_undo_pressed_before_the_save_is_answered_takes_back_that_save() {
    let mut rig = Rig::stormy();
    rig.press("a");
    let Some(Effect::Call(call)) = update(&mut rig.state, Message::Key("v".parse().unwrap())).pop() else { panic!() };
    rig.press("u").send(Message::Reply(call, Ok(Reply::Saved { act: 77, events: Vec::new() })));
    assert_eq!(rig.acts[1..], [Request::Undo(Some(77))]);
}

#[test]
fn a_refused_change_is_never_shown_as_saved() {
    let mut rig = Rig::stormy();
    let Some(Effect::Call(call)) = update(&mut rig.state, Message::Key("v".parse().unwrap())).pop() else { panic!() };
    rig.send(Message::Reply(call, Err("the disk is full".into())));
    rig.send(Message::Tick(at(NOW + 600.0)));
    assert!(rig.text(80, 24).ends_with("! Not saved: the disk is full\n"));
}

#[test]
fn a_note_goes_with_the_event_that_it_was_begun_on() {
    let mut rig = Rig::stormy();
    rig.press("i 树 障").news(Update::Events { changed: vec![bus_fault()], removed: vec![(TRIP, None)] });
    rig.press("enter 2");
    assert_eq!(rig.acts, [Request::Handle { handle: Handle::Acknowledge(vec![TRIP]), note: Some("树障".into()) }]);
}

#[test]
fn lines_are_split_off_merged_and_made_into_events() {
    let mut rig = Rig::stormy();
    let lines = rig.city.alarms.clone();
    rig.press("enter G space S esc J 1 tab space up space E");
    let expected = [
        Handle::Split(TRIP, vec![lines[6].clone()]),
        Handle::Merge(TRIP, EventId(580)),
        Handle::Make(vec![lines[7].clone(), lines[6].clone()]),
    ];
    assert_eq!(rig.acts, expected.map(handled));
}

#[test]
fn stray_keys_and_pastes_change_nothing_and_never_quit() {
    let mut rig = Rig::stormy();
    rig.effects.clear();
    for screen in ["1", "2", "3", "4", "5", "6", "7", "1 enter"] {
        rig.press(screen).press("[ A B C D esc esc").send(Message::Paste("avq\n".into()));
    }
    assert_eq!((rig.acts, rig.effects), (Vec::new(), Vec::new()));
}

#[test]
fn chatter_folds_but_not_after_a_trip() {
    let mut rig = Rig::new(Lang::En, City::default());
    let moves = |range: std::ops::Range<u32>| -> Vec<AlarmRow> {
        range.map(|n| alarm(f64::from(n), ["云湖厂 318开关 分闸", "云湖厂 318开关 合闸"][n as usize % 2])).collect()
    };
    rig.news(Update::Alarms { rows: moves(1..538), skipped: 0 });
    let text = rig.text(80, 24);
    assert!(text.contains("×537 chattering") && text.matches("318开关").count() == 1, "{text}");
    rig.news(Update::Alarms {
        rows: [vec![alarm(539.5, "云湖厂 318过流Ⅰ段保护 动作")], moves(540..543)].concat(),
        skipped: 0,
    });
    assert_eq!(rig.text(80, 24).matches("318开关").count(), 4);
}

#[test]
fn a_paused_stream_holds_still_and_counts_what_waits() {
    let mut rig = Rig::stormy();
    rig.press("tab up").news(Update::Alarms { rows: vec![alarm(899.0, "望江变 直流接地 告警")], skipped: 0 });
    let text = rig.text(80, 24);
    assert!(text.contains("paused, 1 new") && !text.contains("直流接地"), "{text}");
    assert!(rig.press("f").text(80, 24).contains("直流接地"));
    assert!(!rig.press("L L L L").text(80, 24).contains("直流接地"));
}

#[test]
fn the_filter_matches_any_spelling_as_it_is_typed() {
    let text = Rig::stormy().press("/ 1 号 主 变").text(80, 24);
    assert!(text.contains("#1主变油温高") && !text.contains("124开关") && !text.contains("318开关"), "{text}");
}

#[test]
fn history_asks_for_what_the_form_says_and_refuses_a_time_that_it_cannot_read() {
    let mut rig = Rig::stormy();
    rig.press("3 / 跳 tab 城 东 tab tab 昨");
    assert!(rig.text(80, 24).contains("not understood"));
    let effects = update(&mut rig.state, Message::Key("天".parse().unwrap()));
    let Some(Effect::Call(call)) = effects.first() else { panic!() };
    let Request::Events(query) = &call.request else { panic!() };
    assert_eq!((query.since, query.until), (Some(at(-32.0 * 3600.0).millis), Some(at(-8.0 * 3600.0).millis)));
    assert_eq!((query.text.as_deref(), &query.stations[..]), (Some("跳"), &["城东".to_owned()][..]));
}

#[test]
fn the_mouse_selects_opens_and_presses_keys() {
    let mut rig = Rig::stormy();
    rig.click("#2电容器", false);
    rig.click("v verify", false);
    assert_eq!(rig.acts, [handled(Handle::Label(vec![EventId(580)], EventType::CapacitorFault))]);
    rig.click("Still out", false);
    rig.click("#1主变", true);
    assert!(rig.text(80, 24).contains("已通知运维"));
}

#[test]
fn a_warning_takes_the_banner_once_the_faults_are_acknowledged() {
    let mut city = City::stormy();
    city.events.retain(|event| !event.is_new());
    let text = Rig::new(Lang::En, city).text(80, 24);
    assert!(text.lines().nth(1).unwrap().starts_with(" ~ DC supply lost · 北郊变"), "{text}");
}

#[test]
fn a_long_name_never_cuts_off_the_type() {
    let mut rig = Rig::new(Lang::En, City::default());
    let name = "33kV Maplemouth industrial estate north feeder number 2";
    rig.news(changed([event(890.0, "Northfield Primary", name, EventType::LineRecloseFailed)]));
    assert_eq!(rig.text(80, 24).matches("reclose failed").count(), 3, "the banner, the row and the title");
}

#[test]
fn the_manual_lists_every_key() {
    let manual = include_str!("../../../docs/console.md");
    let rig = Rig::stormy();
    for binding in &rig.state.keys.bindings {
        let ending = format!("| `{}` | {} |", binding.id, binding.help(&rig.state.phrases));
        let keys = |row: &str| -> Vec<crate::tui::keys::Key> {
            row.split('`').skip(1).step_by(2).map(|key| key.parse().unwrap()).collect()
        };
        let mut rows = manual.lines().filter_map(|row| row.strip_suffix(&ending));
        assert!(rows.any(|row| keys(row) == binding.keys), "docs/console.md needs: | `{}` {ending}", binding.label());
    }
}

#[test]
fn a_dropped_open_contact_is_drawn_as_a_close_only_after_a_reclose() {
    let lines = ["A相跳闸 1", "A相分位 1", "重合闸 1", "A相分位 0", "B相跳闸 1", "B相分位 1", "B相分位 0"];
    for (count, state) in [(4, "▔ closed"), (7, "▁ open")] {
        let mut city = City::stormy();
        let line = |(index, line)| alarm(662.0 + index as f64, &format!("城东变 220kV东山线214开关{line}"));
        city.alarms = lines[..count].iter().enumerate().map(line).collect();
        let text = Rig::new(Lang::En, city).press("enter").text(80, 24);
        assert!(text.contains(state), "{text}");
    }
}
