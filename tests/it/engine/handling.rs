//! What operators do to events, and that it lasts.

use gridtail::engine::Client;
use gridtail::engine::api::{AlarmRow, EventRow, Flag, Handle, Query, Reply, Request, Subject};
use gridtail::event::EventType;

use super::{append, at, count, events, fault, imported, noise, serve, setup, text};
use crate::support::{Site, wait_for};

fn rows(client: &Client) -> Vec<EventRow> {
    let Ok(Reply::Events(rows)) = client.call(Request::Events(Query::default())) else { panic!() };
    rows
}

fn lines(client: &Client, words: &str) -> Vec<AlarmRow> {
    let query = Query { text: Some(words.into()), ..Query::default() };
    let Ok(Reply::Alarms(found)) = client.call(Request::Search { query, context: 0 }) else { panic!() };
    found.into_iter().map(|found| found.alarm).collect()
}

fn handle(client: &Client, handle: Handle) -> anyhow::Result<Reply> {
    client.call(Request::Handle { handle, note: Some("why".into()) })
}

fn two_faults() -> String {
    [fault(0, "城东变", "滨河线124"), fault(100, "城东变", "东山线131"), noise(200..203)].concat()
}

#[test]
fn every_act_changes_the_events_survives_a_rebuild_and_can_be_undone() {
    let site = imported(&two_faults());
    let mut client = Client::connect(setup(&site)).unwrap();
    let before = rows(&client);
    let (first, second) = (before[0].id, before[1].id);
    for (act, events) in [
        (Handle::Acknowledge(vec![first, second]), 2),
        (Handle::Label(vec![first], EventType::LineReclosed), 2),
        (Handle::Equipment(first, "10kV南湖线".into()), 2),
        (Handle::Flag(first, Some(Flag::Maloperation)), 2),
        (Handle::Note(first), 2),
        (Handle::Split(first, lines(&client, "滨河线 合闸")), 3),
        (Handle::Merge(first, second), 1),
        (Handle::Make(lines(&client, "北郊变")), 3),
    ] {
        let Ok(Reply::Saved { events: saved, .. }) = handle(&client, act.clone()) else { panic!("{act:?}") };
        let after = rows(&client);
        assert!(after.len() == events && after != before, "{act:?}");
        assert!(!saved.is_empty() && saved.iter().all(|row| after.contains(row)), "{act:?}");
        drop(client);
        site.run(&["rebuild"]);
        client = Client::connect(setup(&site)).unwrap();
        assert_eq!(rows(&client), after, "{act:?}");
        client.call(Request::Undo(None)).unwrap();
        assert_eq!(rows(&client), before, "{act:?}");
    }
    assert!(client.call(Request::Undo(None)).is_err());
}

#[test]
fn acts_that_make_no_sense_are_refused() {
    let site = imported(&two_faults());
    let client = Client::connect(setup(&site)).unwrap();
    let first = rows(&client)[0].id;
    for (act, why) in [
        (Handle::Split(first, lines(&client, "滨河线")), "not all of them"),
        (Handle::Split(first, lines(&client, "东山线")), "not all in the event"),
        (Handle::Merge(first, first), "one event already"),
        (Handle::Make(lines(&client, "测控")), "one station"),
        (Handle::Make(lines(&client, "滨河线")), "split or merge"),
        (Handle::Label(vec![first], "storm".into()), "no event type"),
    ] {
        assert!(handle(&client, act).unwrap_err().to_string().contains(why), "{why}");
    }
    assert!(site.fail(&["label", "0123456789abcdef", "bus-fault"]).contains("no event"));
    assert_eq!(site.data_dir().join("journal").metadata().unwrap().len(), 0);
}

#[test]
fn two_people_who_disagree_are_both_kept() {
    let site = imported(&two_faults());
    let id = text(&site.json(&["events"])[0], "id").to_owned();
    site.run(&["label", &id, "line-no-reclose", "--operator", "day"]);
    let event = &site.json(&["label", &id, "other-trip", "--operator", "night"])[0];
    assert_eq!(
        (text(event, "type"), text(event, "decided_by"), &event["conflict"]),
        ("other-trip", "operator", &true.into())
    );
    assert_eq!([0, 1].map(|nth| text(&event["labels"][nth], "operator")), ["day", "night"]);
    assert_eq!((count(&site, "labels"), count(&site, "conflicts")), (1, 1));
    site.run(&["label", &id, "other-trip", "--operator", "day"]);
    assert_eq!(count(&site, "conflicts"), 0);
}

#[test]
fn a_correction_decides_the_next_like_event_until_it_is_undone() {
    let site = imported(&(fault(-100, "望江变", "西湖线132") + &fault(0, "城东变", "滨河线124")));
    site.run(&["label", text(&site.json(&["events"])[1], "id"), "other-trip"]);
    let types = || events(&site).into_iter().map(|event| event[2].clone()).collect::<Vec<_>>();
    let classified = || site.json(&["classify", "b.log"])[0]["type"].clone();
    let next = |second| {
        site.write("b.log", fault(second, "北郊变", "东山线131"));
        site.run(&["import", "alarms", "b.log"]);
        site.json(&["events"]).pop().unwrap()
    };
    let event = next(100);
    assert_eq!((text(&event, "type"), text(&event, "decided_by")), ("other-trip", "memory"));
    site.run(&["rebuild"]);
    assert_eq!(types(), ["line-reclosed", "other-trip", "other-trip"]);
    assert_eq!(classified(), "other-trip");
    Client::connect(setup(&site)).unwrap().call(Request::Undo(None)).unwrap();
    assert_eq!(text(&next(200), "type"), "line-reclosed");
    assert_eq!(types(), ["line-reclosed"; 4]);
    assert_eq!(classified(), "line-reclosed");
}

#[test]
fn what_was_said_of_a_bare_opening_does_not_hide_the_trip_that_it_turns_out_to_be() {
    let (site, log) = (Site::new(), fault(0, "城东变", "滨河线124"));
    let (opening, rest): (String, String) = log.split_inclusive('\n').partition(|line| line.contains("分闸"));
    site.configure(&format!("[hook]\non_event = 'touch {}'", site.path("paged").display()));
    let _service = serve(&site, &["a.log"]);
    let client = Client::connect(setup(&site)).unwrap();
    site.append("a.log", opening);
    wait_for("the opening", || rows(&client).len() == 1);
    handle(&client, Handle::Acknowledge(vec![rows(&client)[0].id])).unwrap();
    handle(&client, Handle::Label(vec![rows(&client)[0].id], EventType::Switching)).unwrap();
    site.append("a.log", rest);
    wait_for("the protection", || rows(&client)[0].lines == 4);
    let [row] = &rows(&client)[..] else { panic!() };
    assert!(row.is_new() && row.verdict.needs_review && row.handling.labels.len() == 1, "{row:?}");
    wait_for("the page", || site.path("paged").exists());
    let sample = &site.json(&["export", "labels"])[0];
    assert_eq!((text(sample, "type"), sample["alarms"].as_array().unwrap().len()), ("switching", 1));
}

#[test]
fn a_merge_holds_when_more_lines_come() {
    let site = imported(&two_faults());
    let client = Client::connect(setup(&site)).unwrap();
    handle(&client, Handle::Merge(rows(&client)[0].id, rows(&client)[1].id)).unwrap();
    site.append("a.log", format!("{} 城东变 10kV东山线131弹簧未储能 动作\n", at(102_000)));
    // This process runs the engine, and its zone is not the site's.
    site.run(&["import", "alarms", "a.log", "--zone", "+08:00"]);
    assert_eq!(events(&site).iter().map(|event| event[3].as_array().unwrap().len()).collect::<Vec<_>>(), [9]);
}

#[test]
fn a_shelf_hides_noise_and_never_a_trip() {
    let site = imported(&two_faults());
    let client = Client::connect(setup(&site)).unwrap();
    for line in [lines(&client, "望江变"), lines(&client, "滨河线 过流")].concat() {
        handle(&client, Handle::Shelve { station: line.station, text: line.text, minutes: 5 }).unwrap();
    }
    let shown = || {
        let Ok(Reply::Monitor(monitor)) = client.call(Request::Monitor { stations: Vec::new() }) else { panic!() };
        let shelved = monitor.alarms.into_iter().filter(|line| line.shelved).map(|line| line.station);
        (monitor.shelves, shelved.collect::<Vec<_>>())
    };
    let (shelves, hidden) = shown();
    assert_eq!((shelves.len(), hidden), (2, vec!["望江变".to_owned()]));
    handle(&client, Handle::Unshelve(shelves[0].stamp.act)).unwrap();
    assert!(shown().1.is_empty());
    client.call(Request::Undo(None)).unwrap();
    assert_eq!(shown().0, shelves);
}

#[test]
fn history_pages_and_counts() {
    let site = imported(&[fault(0, "城东变", "滨河线124"), noise(1000..3000)].concat());
    let client = Client::connect(setup(&site)).unwrap();
    let (mut query, mut paged) = (Query { newest_first: true, limit: Some(700), ..Query::default() }, Vec::new());
    while let Ok(Reply::Alarms(page)) = client.call(Request::Search { query: query.clone(), context: 0 })
        && let Some(last) = page.last()
    {
        query.after = Some(last.alarm.cursor());
        paged.extend(page.into_iter().map(|found| found.alarm));
    }
    paged.reverse();
    assert_eq!(paged, lines(&client, ""));
    for (of, counts) in [(Subject::Alarms, [4, 1000, 1000]), (Subject::Events, [1, 0, 0])] {
        let request = Request::Histogram { query: Query::default(), of, buckets: 3 };
        let Ok(Reply::Histogram(histogram)) = client.call(request) else { panic!() };
        assert_eq!(histogram.buckets.iter().map(|bucket| bucket.count).collect::<Vec<_>>(), counts);
    }
}

#[test]
fn acknowledging_a_reclose_does_not_silence_its_failing() {
    let site = Site::new();
    let _service = serve(&site, &["a.log"]);
    let client = Client::connect(setup(&site)).unwrap();
    append(&site, "a.log", &fault(0, "城东变", "滨河线124"));
    handle(&client, Handle::Acknowledge(vec![rows(&client)[0].id])).unwrap();
    append(&site, "a.log", &format!("{} 城东变 10kV滨河线124弹簧未储能 动作\n", at(1200)));
    assert_eq!(count(&site, "unacknowledged"), 0);
    let again =
        format!("{} 城东变 10kV滨河线124后加速动作 动作\n{} 城东变 10kV滨河线124开关 分闸\n", at(1300), at(1350));
    append(&site, "a.log", &again);
    assert_eq!((count(&site, "events"), count(&site, "unacknowledged")), (1, 1));
    handle(&client, Handle::Acknowledge(vec![rows(&client)[0].id])).unwrap();
    assert_eq!(count(&site, "unacknowledged"), 0);
}
