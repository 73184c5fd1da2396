use gridtail::engine::Client;
use gridtail::engine::api::Request;

use super::{column, labels, strange_trip};
use crate::engine::{at, count, fault, imported, serve, setup, text};
use crate::support::{Site, wait_for};
use crate::terminal::Terminal;

#[test]
fn one_decision_settles_a_pattern_decides_the_next_and_is_undone_as_one() {
    let strange =
        (0..3).map(|hour| strange_trip(hour * 3600, ["城东变", "北郊变", "望江变"][hour as usize], "滨河线124"));
    let known = (4..9).map(|hour| fault(hour * 3600, "城东变", "云湖线125"));
    let site = imported(&strange.chain(known).collect::<String>());
    let queue = site.json(&["review"]);
    let sizes: Vec<_> = queue.iter().map(|group| group["events"].as_u64().unwrap()).collect();
    assert_eq!(sizes, [3, 5], "doubt comes before size");
    assert!(site.fail(&["review", text(&queue[1], "id"), "switching"]).contains("show a trip"));

    site.run(&["review", text(&queue[0], "id"), "other-trip"]);
    assert_eq!(column(&labels(&site), "type"), ["other-trip"; 3]);
    assert_eq!(site.json(&["review"]).len(), 1);
    let decides_next = |hour: i64| {
        site.write("next.log", strange_trip(hour * 3600, "南湖变", "新港线201"));
        site.run(&["import", "alarms", "next.log"]);
        site.json(&["events"]).pop().unwrap()["decided_by"] == "memory"
    };
    assert!(decides_next(20));
    Client::connect(setup(&site)).unwrap().call(Request::Undo(None)).unwrap();
    assert_eq!(count(&site, "labels"), 0);
    assert!(!decides_next(21));
}

#[test]
fn a_taught_opening_makes_events_of_stored_lines_and_reaches_classify() {
    let moved = |second: i64| format!("{} 城东变 10kV滨河线124闸口脱开 动作\n", at(second * 1000));
    let site = imported(&[moved(0), moved(7200), strange_trip(20_000, "北郊变", "云湖线301")].concat());
    assert_eq!(count(&site, "events"), 1);
    let wordings = site.json(&["review", "--wordings"]);
    assert_eq!(column(&wordings, "wording"), ["闸口脱开", "甲卫出手"]);

    site.run(&["teach", "闸口脱开", "breaker"]);
    site.run(&["teach", "10kV云湖线301甲卫出手", "overcurrent"]);
    site.write("named.log", format!("{} 城东变 10kV滨河线124子屏甲卫出手 动作\n", at(0)) + &moved(0));
    assert_eq!(column(&site.json(&["classify", "named.log"]), "type"), ["line-no-reclose"], "whatever is in front");
    let types = ["switching", "switching", "line-no-reclose"];
    assert_eq!(column(&site.json(&["events"]), "type"), types);
    assert_eq!(column(&site.json(&["classify", "a.log"]), "type"), types);
    assert!(site.json(&["review", "--wordings"]).is_empty());

    site.run(&["teach", "闸口脱开", "unknown"]);
    assert_eq!(count(&site, "events"), 1);
}

#[test]
fn on_the_screen_a_lesson_regroups_and_one_key_settles_the_group() {
    let site = imported(&[strange_trip(0, "城东变", "滨河线124"), strange_trip(3600, "北郊变", "云湖线301")].concat());
    let mut console = Terminal::open(&site.command(&[]), 80, 24);
    console.shows("Review").send("2").shows("0 of 2 settled").shows("unknown wording");
    console.send("t").shows("means").send("4").shows("Rules: line fault, no reclose");
    // Stations are regrouped one at a time.
    console.shows(">     2 ");
    console.send("v").shows("2 of 2 settled");
    assert_eq!(column(&labels(&site), "type"), ["line-no-reclose"; 2]);
    console.send("u").shows("0 of 2 settled").send("5").shows("active").shows("Precision");
}

#[test]
fn one_decision_does_not_reach_another_kind_of_plant() {
    let names = ["Mill Lane Kettle", "Ash Hill Kettle", "Oak Farm Kettle", "Mill Lane Anchor", "Ash Hill Anchor"];
    let names = names.into_iter().chain(["Oak Farm Anchor", "No.1 Soaker", "No.1 Tin Rack"]);
    let trip = |(name, hour): (&str, i64)| {
        let lines = [(0, " overcurrent trip,OPERATED"), (60, ",OPEN")];
        lines.map(|(millis, what)| format!("{},Eastgate,11kV {name} CB1{hour}0{what}\n", at(hour * 3_600_000 + millis)))
    };
    let site = imported(&names.zip(0..).flat_map(trip).collect::<String>());
    let queue = site.json(&["review"]);
    assert_eq!(queue.len(), 4, "{queue:?}");
    let kettle = queue.iter().find(|group| text(group, "equipment").ends_with("Kettle")).unwrap();
    site.run(&["review", text(kettle, "id"), "capacitor-fault"]);
    assert_eq!(column(&labels(&site), "equipment").iter().filter(|name| name.ends_with("Kettle")).count(), 3);
    assert_eq!(count(&site, "labels"), 3);
}

#[test]
fn a_change_of_meaning_silences_no_trip_that_nobody_has_seen() {
    let site = Site::new();
    site.write("a.log", "");
    site.run(&["teach", "丙卫到位", "trip-flag"]);
    site.run(&["teach", "丁卫出手", "overcurrent"]);
    let _service = serve(&site, &["a.log"]);
    // The second shares a line with its neighbour, and the last gets another id.
    let flag =
        format!("{} 北郊变 10kV云湖线125丙卫到位 动作\n{} 北郊变 故障录波启动 动作\n", at(3_600_000), at(3_601_000));
    let taught = strange_trip(7200, "望江变", "滨河线124").replace('甲', "丁");
    site.append(
        "a.log",
        [strange_trip(0, "城东变", "滨河线124"), flag, fault(3603, "北郊变", "新港线126"), taught].concat(),
    );
    wait_for("the trips", || count(&site, "unacknowledged") == 4);
    let before = column(&site.json(&["events"]), "id");
    for (wording, role) in [("甲卫出手", "command"), ("丙卫到位", "notice"), ("丁卫出手", "command")] {
        site.run(&["teach", wording, role]);
    }
    assert_eq!(column(&site.json(&["classify", "a.log"]), "type"), ["switching", "line-reclosed", "switching"]);
    assert_eq!(column(&site.json(&["events"]), "id")[..3], before[..3]);
    assert_eq!(count(&site, "unacknowledged"), 4);
}

#[test]
fn a_correction_goes_on_deciding_after_a_lesson_changes_its_pattern() {
    let site = imported(&strange_trip(0, "望江变", "滨河线124"));
    site.run(&["label", text(&site.json(&["events"])[0], "id"), "other-trip"]);
    site.write("b.log", strange_trip(3600, "北郊变", "云湖线125"));
    site.run(&["import", "alarms", "b.log"]);
    site.run(&["teach", "甲卫出手", "overcurrent"]);
    assert_eq!(column(&site.json(&["events"]), "decided_by"), ["operator", "memory"]);
}

#[test]
fn a_decision_on_an_opening_with_a_trace_of_a_fault_does_not_reach_plain_switching() {
    let opening = |hour: i64| format!("{} 城东变 10kV滨河线124开关 分闸\n", at(hour * 3_600_000));
    let recorder = format!("{} 城东变 故障录波启动 动作\n", at(70));
    let site = imported(&[opening(0), recorder, opening(2), opening(4)].concat());
    site.run(&["review", text(&site.json(&["events"])[0], "id"), "line-no-reclose"]);
    site.write("b.log", opening(6));
    site.run(&["import", "alarms", "b.log"]);
    assert_eq!(column(&site.json(&["events"]), "type"), ["line-no-reclose", "switching", "switching", "switching"]);
}
