use gridtail::engine::Client;
use gridtail::engine::api::{Flag, Handle, Learn, Learned, Reply, Request};
use gridtail::event::EventType;

use super::{column, labels};
use crate::engine::{count, fault, imported, setup, text};
use crate::support::Site;

fn three_faults() -> Site {
    imported(
        &[fault(0, "城东变", "滨河线124"), fault(3600, "城东变", "望江线125"), fault(7200, "北郊变", "云湖线301")]
            .concat(),
    )
}

const DISPATCH_LOG: &str = "2024年3月故障记录\n\n时间,厂站,设备,故障描述\n\
    2024/3/5 8:02,110kV城东变电站,滨河线,过流Ⅱ段动作，重合成功\n\
    2024/3/5 9:00,城东站,125开关,过流动作，重合不成功\n\
    2024/3/6 9:00,城东站,125开关,重合成功\n";

#[test]
fn labels_move_to_another_site_with_their_own_types_and_only_once() {
    let (site, other) = (three_faults(), Site::new());
    let ids = column(&site.json(&["events"]), "id");
    site.run(&["model", "add-type", "Bird strike"]);
    site.run(&["label", &ids[0], "bird-strike"]);
    site.run(&["label", &ids[1], "line-reclosed"]);
    let ours = labels(&site);
    assert_eq!(column(&ours, "type"), ["bird-strike", "line-reclosed"]);
    assert_eq!(column(&ours, "was"), ["line-reclosed"; 2]);
    assert_eq!(ours[0]["model"], site.json(&["status"])[0]["model"]);
    assert_eq!(ours[0]["alarms"].as_array().unwrap().len(), 4);

    let file = site.write("labels.jsonl", site.run(&["export", "labels"])).display().to_string();
    for (into, added) in [(&other, 2), (&other, 0), (&site, 0)] {
        assert_eq!(into.json(&["import", "labels", &file])[0]["samples"], added);
        assert_eq!((labels(into), count(into, "labels")), (ours.clone(), 2));
    }
    other.run(&["rebuild"]);
    assert_eq!(labels(&other), ours);
    assert!(other.fail(&["model", "add-type", "bird-strike"]).contains("already"));
}

#[test]
fn a_bad_line_is_named_and_nothing_is_saved() {
    let site = Site::new();
    let good = r#"{"type": "switching", "station": "A", "alarms": [{"text": "CB1", "status": "OPEN"}]}"#;
    for bad in [
        r#"{"type": "switching"}"#,
        &good.replace("switching", "swiching"),
        &good.replace(r#""switching""#, r#""../x", "site_type": true"#),
        &good.replace(r#""text""#, r#""time": "noon", "text""#),
    ] {
        site.write("labels.jsonl", format!("{good}\n\n{bad}\n"));
        assert!(site.fail(&["import", "labels", "labels.jsonl"]).contains("labels.jsonl:3"), "{bad}");
    }
    assert_eq!(count(&site, "labels"), 0);
}

#[test]
fn a_type_may_be_named_in_either_language() {
    let site = three_faults();
    site.run(&["--lang", "en", "label", text(&site.json(&["events"])[0], "id"), "电容器故障"]);
    let alarms = r#"[{"time": "2030-01-01T08:00:00+0800", "text": "CB1", "status": "OPEN"}]"#;
    site.write("labels.json", format!(r#"[{{"type": "母线故障", "station": "A", "alarms": {alarms}}}]"#));
    site.run(&["import", "labels", "labels.json"]);
    assert_eq!(column(&labels(&site), "type"), ["capacitor-fault", "bus-fault"]);
}

#[test]
fn the_count_of_labels_is_the_size_of_the_library() {
    let (site, other) = (three_faults(), three_faults());
    let id = text(&site.json(&["events"])[0], "id").to_owned();
    other.run(&["label", &id, "line-reclosed"]);
    site.write("labels.jsonl", other.run(&["export", "labels"]));
    site.run(&["import", "labels", "labels.jsonl"]);
    let client = Client::connect(setup(&site)).unwrap();
    let id = id.parse().unwrap();
    let steps = [
        (Handle::Label(vec![id], EventType::BusFault), 1),
        (Handle::Flag(id, Some(Flag::FalseSignal)), 0),
        (Handle::Flag(id, None), 1),
    ];
    for (handle, left) in steps {
        client.call(Request::Handle { handle, note: None }).unwrap();
        assert_eq!((labels(&site).len() as u64, count(&site, "labels")), (left, left));
    }
}

#[test]
fn the_dispatch_log_confirms_rules_and_sends_the_rest_to_review() {
    let site = three_faults();
    site.write("log.csv", encoding_rs::GBK.encode(DISPATCH_LOG).0);
    let outcome = &site.json(&["import", "labels", "log.csv"])[0];
    assert_eq!((&outcome["samples"], &outcome["to_review"]), (&1.into(), &1.into()));
    assert_eq!(outcome["unmatched"], serde_json::json!(["log.csv:6"]));
    assert_eq!(column(&labels(&site), "labelled_by"), ["rule"]);
    let queue = site.json(&["review"]);
    assert_eq!(column(&queue, "equipment"), ["10kV望江线", "10kV云湖线"]);
    assert_eq!(queue[0]["reason"], "dispatch-log");

    // A person's label replaces the rule's, and the log cannot take it back.
    site.run(&["label", text(&site.json(&["events"])[0], "id"), "other-trip"]);
    assert_eq!(site.json(&["import", "labels", "log.csv"])[0]["known"], 2);
    assert_eq!((column(&labels(&site), "type"), count(&site, "labels")), (vec!["other-trip".to_owned()], 1));
}

#[test]
fn the_dispatch_log_finds_transformers_capacitors_and_buses_by_name() {
    let site = imported(
        "2024-03-05 08:00:00.100 城东变 1号主变本体重瓦斯出口 动作\n\
         2024-03-05 08:00:00.150 城东变 1号主变101开关 分闸\n\
         2024-03-05 09:00:00.100 城东变 10kV#2电容器162不平衡电压保护出口 动作\n\
         2024-03-05 09:00:00.150 城东变 10kV#2电容器162开关 分闸\n\
         2024-03-05 10:00:00.100 城东变 110kVⅡ母差动出口 动作\n\
         2024-03-05 10:00:00.150 城东变 110kV望东线711开关 分闸\n\
         2024-03-05 10:00:00.150 城东变 110kV母联700开关 分闸\n",
    );
    let log = "时间,厂站,设备,类型\n\
        2024/3/5 8:00,城东变,#2主变,transformer-gas\n\
        2024/3/5 8:01,城东变,#1主变,transformer-gas\n\
        2024/3/5 9:00,城东变,2号电容器组,capacitor-fault\n\
        2024/3/5 10:00,城东变,110kVII段母线,bus-fault\n";
    site.write("log.csv", log);
    assert_eq!(site.json(&["import", "labels", "log.csv"])[0]["unmatched"], serde_json::json!(["log.csv:2"]));
    assert_eq!(column(&labels(&site), "type"), ["transformer-gas", "capacitor-fault", "bus-fault"]);
}

#[test]
fn a_label_given_before_the_reclose_came_decides_no_trip_without_one() {
    let trip = |hour: &str, bay: &str| {
        format!(
            "2024-03-05 {hour}:00:00.100 城东变 10kV{bay}过流Ⅱ段保护 动作\n\
             2024-03-05 {hour}:00:00.160 城东变 10kV{bay}开关 分闸\n"
        )
    };
    let site = imported(&trip("08", "滨河线124"));
    site.run(&["label", text(&site.json(&["events"])[0], "id"), "line-reclosed"]);
    let reclose = "2024-03-05 08:00:01.200 城东变 10kV滨河线124重合闸出口 动作\n\
        2024-03-05 08:00:01.300 城东变 10kV滨河线124开关 合闸\n";
    site.write("later.log", format!("{reclose}{}", trip("09", "望江线125")));
    site.run(&["import", "alarms", "later.log"]);
    assert_eq!(column(&site.json(&["events"]), "type"), ["line-reclosed", "line-no-reclose"]);
}

#[test]
fn a_sample_is_relabelled_and_removed_and_each_is_undone() {
    let site = three_faults();
    site.write("log.csv", DISPATCH_LOG);
    site.run(&["import", "labels", "log.csv"]);
    let client = Client::connect(setup(&site)).unwrap();
    let Reply::Learned(learned) = client.call(Request::Learn(Learn::Library)).unwrap() else { panic!() };
    let Learned::Library { latest, .. } = *learned else { panic!() };
    let relabel = |kind| Request::Learn(Learn::Relabel(latest[0].0, kind));
    let steps: [(_, &[&str]); 4] = [
        (relabel(Some(EventType::BusFault)), &["bus-fault"]),
        (relabel(None), &[]),
        (Request::Undo(None), &["bus-fault"]),
        (Request::Undo(None), &["line-reclosed"]),
    ];
    for (request, left) in steps {
        client.call(request).unwrap();
        assert_eq!(column(&labels(&site), "type"), left);
        assert_eq!(count(&site, "labels"), left.len() as u64);
    }
}

#[test]
fn an_authors_later_label_replaces_their_own_and_anothers_is_counted() {
    let site = Site::new();
    for (who, day, kind, counted) in [
        ("a", 1, "switching", "samples"),
        ("a", 3, "other-trip", "samples"),
        ("a", 2, "switching", "disagreed"),
        ("b", 4, "bus-fault", "disagreed"),
    ] {
        let (when, alarms) =
            (format!("2024-03-0{day}T08:00:00Z"), serde_json::json!([{"text": "CB1", "status": "OPEN"}]));
        let label = serde_json::json!({"type": kind, "station": "A", "who": who, "when": when, "alarms": alarms});
        site.write("labels.jsonl", label.to_string());
        assert_eq!(site.json(&["import", "labels", "labels.jsonl"])[0][counted], 1, "{label}");
    }
    assert_eq!(column(&labels(&site), "type"), ["other-trip"]);
}
