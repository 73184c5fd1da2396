//! Dispatch text and plans, through the commands.

use gridtail::engine::Client;
use gridtail::engine::api::Request;
use serde_json::{Value, json};

use crate::engine::setup;
use crate::support::{Site, docx, fixture_path};

const ALARMS: &str = "\
2024-03-05 08:11:02.153 城东变 10kV滨河线124过流Ⅱ段保护动作 动作
2024-03-05 08:11:02.213 城东变 10kV滨河线124开关 分闸
2024-03-05 14:06:30.000 城东变 10kV学府线125开关 分闸
2024-03-12 08:20:00.000 城东变 #2主变102开关 分闸
2024-03-14 10:00:00.000 北郊变 10kV北苑线131过流Ⅰ段保护动作 动作
2024-03-14 10:00:00.060 北郊变 10kV北苑线131开关 分闸
2024-03-20 08:20:00.000 城东变 #2主变102开关 分闸
";

fn written(site: &Site, name: &str, bytes: impl AsRef<[u8]>) -> String {
    site.write(name, bytes).display().to_string()
}

fn f1(site: &Site, arguments: &[&str]) -> f64 {
    site.json(&[&["entities", "eval"], arguments].concat()).last().unwrap()["f1"].as_f64().unwrap()
}

#[test]
fn spans_count_characters_in_any_encoding_and_past_the_window() {
    let (site, order) = (Site::new(), "城东站１０kV滨河线东60开关由运行转热备用。");
    let text = format!("{order}\r\n\r\n{}\r\n", order.repeat(40));
    let lines = site.json(&["extract", &written(&site, "a.txt", encoding_rs::GBK.encode(&text).0)]);
    assert_eq!(lines[0]["entities"][2], json!({"kind": "line", "text": "滨河线", "start": 7, "end": 10}));
    let kinds: Vec<&Value> = lines[0]["entities"].as_array().unwrap().iter().map(|entity| &entity["kind"]).collect();
    assert_eq!(kinds, ["station", "voltage", "line", "device", "state", "state"]);
    let long = lines[1]["entities"].as_array().unwrap();
    assert_eq!((long.len(), &long[239]["end"]), (240, &json!(40 * order.chars().count() - 1)));
}

#[test]
fn the_shipped_model_scores_on_shapes_and_names_that_it_never_saw() {
    let site = Site::new();
    let kept_out = written(&site, "kept.bmes", site.run(&["entities", "sample", "--kept-out", "--count", "300"]));
    assert!(f1(&site, &[&kept_out]) >= 0.95);
    assert!(f1(&site, &[&fixture_path("dispatch/prose.txt")]) >= 0.95);
}

#[test]
fn a_site_trains_each_network_on_its_own_kinds() {
    let site = Site::new();
    let sentences =
        ["拉 O\n开 O\n滨 B-X\n河 I-X\n\n", "城 B-Y\n东 I-Y\n站 I-Y\n转 O\n滨 B-X\n河 I-X\n\n"].concat().repeat(16);
    let (labelled, encoder) = (written(&site, "site.bio", sentences), fixture_path("tiny-bert"));
    let model = site.path("site.onnx").display().to_string();
    for option in [&["--seed", "2"][..], &["--attention"], &["--encoder", &encoder]] {
        let train = [&["entities", "train", &labelled, "--units", "8", "--out", &model], option].concat();
        site.run(&train);
        let first = std::fs::read(&model).unwrap();
        assert_eq!(f1(&site, &["--model", &model, &labelled]), 1.0, "{option:?}");
        site.run(&train);
        assert!(first == std::fs::read(&model).unwrap(), "{option:?} gave two models");
    }
    assert!(site.fail(&["extract", "--model", &labelled, &labelled]).contains("site.bio"));
}

#[test]
fn text_explains_openings_and_joins_faults_whichever_is_imported_first() {
    for text_first in [true, false] {
        let site = Site::new();
        let (log, outages, alarms) =
            (fixture_path("dispatch/log.txt"), fixture_path("dispatch/outages.csv"), written(&site, "a.log", ALARMS));
        let (text, alarms) = (["import", "text", &log, &outages], ["import", "alarms", &alarms]);
        let imports: [&[&str]; 2] = if text_first { [&text, &alarms] } else { [&alarms, &text] };
        imports.iter().for_each(|import| drop(site.run(import)));
        let again = &site.json(&text)[0];
        assert_eq!([&again["known"], &again["orders"], &again["faults"], &again["outages"]], [5, 0, 0, 0]);

        let events = site.json(&["events"]);
        let sources: Vec<_> = events.iter().map(|event| event["explained_by"]["source"].as_str()).collect();
        // The trip on 14 March falls inside an outage plan, and is still a trip.
        assert_eq!(sources, [None, Some("log.txt:3"), Some("outages.csv:2"), None, None]);
        let report = site.run(&["report", events[0]["id"].as_str().unwrap()]);
        assert!(report.contains("树障") && report.contains("清除后试送成功"), "{report}");
    }
}

#[test]
fn a_word_table_reads_like_its_csv() {
    let site = Site::new();
    let cell = |text: &str| format!("<w:tc><w:p><w:r><w:t>{text}</w:t></w:r></w:p></w:tc>");
    let csv = std::fs::read_to_string(fixture_path("dispatch/outages.csv")).unwrap();
    let rows: String =
        csv.lines().map(|row| format!("<w:tr>{}</w:tr>", row.split(',').map(cell).collect::<String>())).collect();
    let document =
        docx(&format!("<w:p><w:r><w:t>三月</w:t></w:r><w:r><w:t>计划</w:t></w:r></w:p><w:tbl>{rows}</w:tbl>"));
    assert_eq!(site.json(&["import", "text", &written(&site, "a.docx", document)])[0]["outages"], 2);
    assert_eq!(site.json(&["import", "text", &fixture_path("dispatch/outages.csv")])[0]["known"], 2);
    assert!(site.fail(&["import", "text", &written(&site, "b.docx", docx("<w:p>"))]).contains("b.docx"));
}

#[test]
fn a_doubtful_link_waits_for_review_and_survives_a_rebuild() {
    let site = Site::new();
    site.run(&["import", "grid", &fixture_path("grid.csv")]);
    site.run(&["import", "alarms", &written(&site, "a.log", ALARMS)]);
    site.run(&[
        "import",
        "text",
        &written(&site, "a.txt", "2024年3月20日8:15，城东变雪府线转检修，城东变#2主变由运行转检修\n#1主变转检修"),
    ]);
    let doubts = site.json(&["links"]);
    assert_eq!([&doubts[0]["name"], &doubts[1]["name"]], ["#1主变", "城东变雪府线"]);
    assert_eq!(doubts[1]["choices"], json!(["城东变 10kV学府线"]));
    assert!(site.fail(&["links", "#1主变", "#1主变"]).contains("put its station before it"));
    assert_eq!(site.json(&["links", "#1主变", "北郊变 #1主变"]).len(), 1);
    site.run(&["rebuild"]);
    assert_eq!(site.json(&["links"]), doubts[1..]);
    assert_eq!(site.json(&["links", "城东变雪府线", "--new"]), [] as [Value; 0]);
}

#[test]
fn a_sites_plan_is_pushed_until_a_new_edition_drops_it() {
    let site = Site::new();
    site.run(&["import", "alarms", &written(&site, "a.log", ALARMS)]);
    let id = site.json(&["events"])[0]["id"].as_str().unwrap().to_owned();
    let plans = written(&site, "plans.csv", "station,equipment,steps\n城东站,滨河线,call the foreman\n");
    assert_eq!(site.json(&["import", "plans", &plans])[0]["changed"], true);
    assert_eq!(site.json(&["import", "plans", &plans])[0]["changed"], false);
    assert!(site.run(&["report", &id]).contains("call the foreman"));
    site.write("plans.csv", "type,steps\nbus-fault,other\n");
    site.run(&["import", "plans", &plans]);
    assert!(!site.run(&["report", &id]).contains("call the foreman"));
}

#[test]
fn words_offers_a_new_name_and_not_a_known_term() {
    let site = Site::new();
    let other = |n: u32| (0..20).filter_map(|i| char::from_u32(0x5000 + n * 20 + i)).collect::<String>();
    let text: String =
        (0..8).map(|n| format!("{}锦绣花园{}热备用{}\n", other(n), other(n + 8), other(n + 16))).collect();
    assert_eq!(site.run(&["words", &written(&site, "a.txt", text)]).trim(), "锦绣花园");
}

#[test]
fn a_spreadsheets_dates_read_like_written_ones() {
    let csv = std::fs::read_to_string(fixture_path("dispatch/outages.csv")).unwrap();
    let day_first = csv.replace("2024-03-12", "12/03/2024").replace("2024-03-14", "14/03/2024");
    let merged = csv.replace("开始时间,结束时间", "计划时间,");
    for saved in [day_first, merged, csv.replace("2024-03-12 08:00", "45363.333333")] {
        let site = Site::new();
        site.run(&["import", "alarms", &written(&site, "a.log", ALARMS)]);
        assert_eq!(site.json(&["import", "text", &written(&site, "a.csv", saved)])[0]["unread_times"], json!([]));
        assert_eq!(site.json(&["events"])[2]["explained_by"]["source"], "a.csv:2");
    }
}

#[test]
fn a_withdrawn_record_explains_nothing_until_it_is_brought_back() {
    let site = Site::new();
    site.run(&["import", "alarms", &written(&site, "a.log", ALARMS)]);
    let import = ["import", "text", &fixture_path("dispatch/outages.csv"), &fixture_path("dispatch/log.txt")];
    site.run(&import);
    let known = || {
        let explained = site.json(&["events"]).iter().filter(|event| !event["explained_by"].is_null()).count();
        let id = site.json(&["events"])[0]["id"].as_str().unwrap().to_owned();
        (explained, site.run(&["case", &id]).contains("树障"), site.run(&["export", "graph"]).contains("更换高压套管"))
    };
    assert_eq!(known(), (2, true, true));
    assert_eq!(site.json(&["withdraw", "outages.csv:2"]).len(), 1);
    assert_eq!(site.json(&["withdraw", "log.txt", "--text", "滨河线"]).len(), 1);
    assert!(site.fail(&["withdraw", "outages.csv:2"]).contains("no stored record"));
    assert_eq!(known(), (1, false, false));
    site.run(&["rebuild"]);
    assert_eq!(known(), (1, false, false));
    Client::connect(setup(&site)).unwrap().call(Request::Undo(None)).unwrap();
    assert_eq!(known(), (1, true, false));
    site.run(&import);
    assert_eq!(known(), (2, true, true));
}

#[test]
fn a_plan_that_word_numbers_by_itself_is_read() {
    let site = Site::new();
    let paragraph =
        |settings: &str, text: &str| format!("<w:p><w:pPr>{settings}</w:pPr><w:r><w:t>{text}</w:t></w:r></w:p>");
    let listed = r#"<w:numPr><w:ilvl w:val="0"/><w:numId w:val="3"/></w:numPr>"#;
    for heading in [r#"<w:pStyle w:val="2"/>"#, ""] {
        let plan = |line: &str| {
            [
                paragraph(heading, &format!("城东变{line}跳闸处置预案")),
                paragraph(listed, "汇报地调"),
                paragraph(listed, "通知巡线"),
            ]
            .concat()
        };
        let document = written(&site, "a.docx", docx(&(plan("滨河线") + &plan("学府线"))));
        assert_eq!(site.json(&["import", "plans", &document])[0]["plans"], 2, "{heading}");
    }
}

#[test]
fn a_document_that_would_fill_memory_is_refused() {
    let site = Site::new();
    let message = site.fail(&["extract", &written(&site, "a.docx", docx(&"<a/>".repeat(5_000_000)))]);
    assert!(message.contains("over 5000000 XML tags"), "{message}");
}
