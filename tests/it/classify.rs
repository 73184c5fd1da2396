//! `classify` and `doctor` on whole logs.

use std::io::Write;

use serde_json::{Value, json};

use crate::support::{Site, fixture_path, shared_data, xlsx_of_rows, zipped};

const CASES: &str = include_str!("../../fixtures/lines/events.txt");

/// Each case's title, answer and log. Cases are an hour apart.
fn cases() -> Vec<(&'static str, &'static str, String)> {
    let start = chrono::NaiveDate::from_ymd_opt(2024, 3, 5).unwrap().and_hms_opt(8, 0, 0).unwrap();
    let case = |(text, hour): (&'static str, i64)| {
        let (title, answer) = text.lines().next().unwrap().split_once(" →").unwrap();
        let line = |line: &str| {
            let (seconds, rest) = line.split_once(' ').unwrap();
            let millis = hour * 3_600_000 + (seconds.parse::<f64>().unwrap() * 1000.0).round() as i64;
            format!("{} 城东变 {rest}\n", (start + chrono::TimeDelta::milliseconds(millis)).format("%F %T%.3f"))
        };
        (title, answer.trim(), text.lines().skip(1).map(line).collect())
    };
    CASES.split("\n== ").skip(1).zip(0..).map(case).collect()
}

fn whole_log() -> String {
    cases().into_iter().map(|(_, _, log)| log).collect()
}

fn summary(events: &[Value]) -> String {
    let words = |event: &Value| {
        let words = std::iter::once(&event["type"]).chain(event["breakers"].as_array().unwrap());
        words.map(|word| word.as_str().unwrap()).collect::<Vec<_>>().join(" ")
    };
    events.iter().map(words).collect::<Vec<_>>().join("; ")
}

fn classify(site: &Site, log: impl AsRef<[u8]>) -> Vec<Value> {
    site.write("a.log", log);
    site.json(&["classify", "a.log"])
}

#[test]
fn each_case_gives_its_events() {
    let site = Site::new();
    let wrong = cases().into_iter().filter_map(|(title, answer, log)| {
        let found = summary(&classify(&site, log));
        (found != answer).then(|| format!("{title}: {found}    (expected {answer})"))
    });
    let wrong: Vec<String> = wrong.collect();
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
    assert!(!site.data_dir().exists());
}

#[test]
fn encoding_order_and_compression_change_nothing() {
    let (site, log) = (Site::new(), whole_log());
    let clean = classify(&site, &log);
    let utf16: Vec<u8> = format!("\u{feff}{log}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(log.as_bytes()).unwrap();
    let cases_reversed: String = cases().into_iter().rev().map(|(_, _, log)| log).collect();
    assert_eq!(classify(&site, encoding_rs::GB18030.encode(&log).0), clean);
    assert_eq!(classify(&site, utf16), clean);
    assert_eq!(classify(&site, log.replace('\n', "\r\n\r\n")), clean);
    assert_eq!(classify(&site, gzip.finish().unwrap()), clean);
    assert_eq!(classify(&site, cases_reversed), clean);

    let types = |events: &[Value]| events.iter().map(|event| event["type"].clone()).collect::<Vec<_>>();
    let newest_first: Vec<&str> = log.lines().rev().collect();
    assert_eq!(types(&classify(&site, newest_first.join("\n"))), types(&clean));
}

#[test]
fn a_trip_in_unknown_words_alerts() {
    let log =
        "2024-03-05 08:11:02.000 城东变 滨河线124甲乙丙 动作\n2024-03-05 08:11:02.060 城东变 滨河线124开关 分闸\n";
    let events = classify(&Site::new(), log);
    assert_eq!((events.len(), &events[0]["alerts"]), (1, &Value::Bool(true)));

    let lines = ["0 城东变 2号主变压力释放 动作", "1 城东变 102开关 分闸", "1 城东变 902开关 分闸"];
    let events = classify(&Site::new(), lines.map(|line| format!("2024-03-05 08:11:02.{line}\n")).concat());
    assert_eq!((events.len(), &events[0]["alerts"]), (1, &Value::Bool(true)));
}

#[test]
fn unread_lines_are_reported_with_their_place() {
    let site = Site::new();
    site.write("a.log", format!("{}乱码\x1b[2J\n", cases()[0].2));
    let output = site.command(&["classify", "a.log"]).output().unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success() && !output.stdout.is_empty());
    assert!(message.contains("a.log:7: no date and time") && message.contains("^[[2J"), "{message}");

    site.write("b.txt", "a shopping list\nmilk\n");
    assert!(site.fail(&["classify", "b.txt"]).contains("expected a time, a station"));
    site.write("c.csv", "05/03/2024 08:11:02,Eastgate,CB124,OPEN\n");
    assert!(site.fail(&["classify", "c.csv"]).contains("c.csv:1: the day and month"));
    let events = site.json(&["classify", "c.csv", "--day-first", "true"]);
    assert_eq!(events[0]["time"], "2024-03-05T08:11:02.000+08:00");
}

#[test]
fn a_site_edits_the_rules_and_the_lexicon() {
    let site = Site::new();
    site.write("data/assets/lexicon/terms-site.tsv", "breaker\t闸门\n");
    site.write("data/assets/rules.toml", "[[rule]]\ntype = 'other-trip'\nnecessary = ['opened']\n");
    assert_eq!(summary(&classify(&site, "2024-03-05 08:11:02 城东变 124闸门 0\n")), "other-trip 124");
    site.write("data/assets/rules.toml", "[[rule]]\ntype = 'other-trip'\nnecessary = ['opend']\n");
    let message = site.fail(&["classify", "a.log"]);
    assert!(message.contains("line 3") && message.contains("opend"), "{message}");
}

#[test]
fn doctor_says_how_a_log_was_understood() {
    let site = Site::new();
    let log = "时间,内容,状态\n2024-03-05 08:11:02,124开关,分闸\n2024-03-05 08:11:03,124甲乙丙,动作\n坏行\n";
    site.write("a.csv", encoding_rs::GBK.encode(log).0);
    let found = &site.json(&["doctor", "a.csv"])[0];
    assert_eq!(
        [&found["format"], &found["encoding"], &found["unknown"][0]["text"]],
        ["table", "GBK", "124甲乙丙 动作"]
    );
    assert_eq!([&found["alarms"], &found["unread"]["no-time"]["count"]], [2, 1]);
    let config: Vec<&str> = found["config"].as_array().unwrap().iter().map(|line| line.as_str().unwrap()).collect();
    site.configure(&config.join("\n"));
    assert_eq!(site.json(&["classify", "a.csv"])[0]["station"], "城东变");
}

#[test]
fn real_logs_give_their_known_answers() {
    let Some(folder) = shared_data("alarms") else { return };
    let site = Site::new();
    let run = |command: &str, name: &str| site.json(&[command, folder.join(name).to_str().unwrap()]);
    assert_eq!(summary(&run("classify", "recorder-220kv.tsv")), "line-reclose-failed 214");
    let pasted = run("classify", "paper-table1.txt");
    assert_eq!((summary(&pasted).as_str(), &pasted[0]["time"]), ("line-reclosed 124", &Value::Null));
    for (name, rows) in [("d5000-positions.RB", 1272), ("d5000-spool", 24)] {
        assert_eq!(run("doctor", name)[0]["alarms"], rows);
        let events = run("classify", name);
        assert!(!events.is_empty() && events.iter().all(|event| event["alerts"] == false));
        let chatter = events.iter().filter(|event| event["station"] == "云湖厂" && event["breakers"][0] == "318");
        assert!(chatter.count() <= 6);
    }
}

#[test]
fn exports_of_every_kind_give_the_same_events() {
    let (site, log) = (Site::new(), std::fs::read_to_string(fixture_path("alarms.log")).unwrap());
    let clean = classify(&site, &log);
    let rows: Vec<[&str; 4]> = (log.lines().map(|line| (&line[..23], line[24..].split(' ').collect::<Vec<_>>())))
        .map(|(time, cells)| [time, cells[0], cells[1], cells[2]])
        .collect();
    let records: Vec<Value> = rows
        .iter()
        .map(|[time, station, text, status]| json!({"ts": time, "站": station, "msg": text, "v": status}))
        .collect();
    let table = |row: &str, cell: &str| -> String {
        let cells = |cells: &[&str; 4]| row.replace('@', &cells.map(|text| cell.replace('@', text)).concat());
        [["时间", "厂站", "内容", "状态"]].iter().chain(rows.iter().rev()).map(cells).collect()
    };
    let mut tar = tar::Builder::new(flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast()));
    tar.append_path_with_name(fixture_path("alarms.log"), "a.log").unwrap();
    let saved: [(&str, Vec<u8>); 9] = [
        ("tar.gz", tar.into_inner().unwrap().finish().unwrap()),
        ("zip", zipped(&[("a/1.log", &log)])),
        ("xlsx", xlsx_of_rows(&table("<row>@</row>", r#"<c t="str"><v>@</v></c>"#))),
        ("html", format!("<html><table>{}</table>", table("<tr>@\n", "<td>@</td>")).into()),
        ("array", encoding_rs::GBK.encode(&json!(records).to_string()).0.into()),
        ("reply", format!("\u{feff}{}", json!({"code": 0, "data": {"rows": records}})).into()),
        ("indented", records.iter().map(|record| format!("{record:#}\n")).collect::<String>().into()),
        ("colour", log.replace("2024", "\x1b[1;31m2024").replace('\n', "\x1b[0m\n").into()),
        ("padded", log.replace('\n', "\0\0\0\n").into()),
    ];
    for (how, bytes) in saved {
        assert_eq!(classify(&site, bytes), clean, "{how}");
    }
    site.write("a.xz", b"\xfd7zXZ\0");
    assert!(site.fail(&["classify", "a.xz"]).contains("packed with xz"));
}

#[test]
fn a_table_that_is_no_log_is_not_taken_for_pasted_lines() {
    let site = Site::new();
    site.write("a.csv", "2024,03,05,08,11,02,城东变,124开关,分闸\n");
    for file in ["a.csv", &fixture_path("grid.csv")] {
        assert!(site.fail(&["classify", file, "--lang", "zh"]).contains("没有日期和时间"), "{file}");
    }
}
