//! Importing, and asking about what was imported.

use super::{at, count, events, fault, imported, noise, text};
use crate::support::{Site, shared_data};

fn two_days() -> Site {
    imported(&[fault(0, "城东变", "滨河线124"), noise(20..50), fault(86_400, "北郊变", "东山线131")].concat())
}

#[test]
fn stored_events_are_those_that_classify_prints() {
    let site = two_days();
    let (stored, printed) = (site.json(&["events"]), site.json(&["classify", "a.log"]));
    assert_eq!((stored.len(), printed.len()), (2, 2));
    for (stored, printed) in stored.iter().zip(&printed) {
        printed.as_object().unwrap().iter().for_each(|(field, value)| assert_eq!(&stored[field], value, "{field}"));
    }
}

#[test]
fn overlapping_exports_are_stored_once_and_repeats_within_a_file_are_kept() {
    let (site, repeat) = (Site::new(), noise(70..71));
    site.write("a.log", [noise(0..100), repeat.clone(), "rubbish\n".into()].concat());
    site.write("b.log", [noise(50..150), repeat.repeat(2)].concat());
    for files in [&["a.log", "b.log"][..], &["b.log"], &["b.log", "a.log", "a.log"]] {
        site.run(&[&["import", "alarms"], files].concat());
        assert_eq!((count(&site, "alarms"), count(&site, "unparsed")), (152, 1), "{files:?}");
    }
    assert!(site.run(&["status", "--unparsed"]).starts_with("a.log:102: "));
}

#[test]
fn the_order_and_the_cuts_of_an_import_do_not_change_its_events() {
    let log =
        (0..12).map(|nth| fault(nth * 40, "城东变", ["滨河线124", "东山线131"][nth as usize % 2])).collect::<String>();
    let (pieces, lines) = (Site::new(), log.split_inclusive('\n').collect::<Vec<_>>());
    for piece in lines.chunks(5).rev() {
        pieces.write("piece.log", piece.concat());
        pieces.run(&["import", "alarms", "piece.log"]);
    }
    assert_eq!(events(&pieces), events(&imported(&log)));
    assert_eq!(count(&pieces, "events"), 12);
    assert!(pieces.data_dir().join("blocks").read_dir().unwrap().count() < 6, "small blocks are merged");
}

#[test]
fn a_log_of_several_blocks_comes_back_whole_and_in_order() {
    let site = imported(&[noise(0..131_070), fault(131_070, "城东变", "滨河线124"), noise(131_072..140_000)].concat());
    let times = site.run(&["search", "--since", &at(131_000_000)]);
    assert!(times.lines().is_sorted() && times.lines().count() == 9002);
    assert_eq!(site.json(&["search", "699号测控"]).len(), 200);
    assert_eq!(site.json(&["events"])[0]["alarms"].as_array().unwrap().len(), 4);
    assert!(site.run(&["search", "--newest-first", "--limit", "1"]).starts_with(&at(139_999_000)));
}

#[test]
fn a_file_with_no_alarm_is_an_error_and_the_others_are_still_stored() {
    let site = Site::new();
    site.write("logs/notes.txt", "nothing here\n");
    site.write("logs/z.log", noise(0..3));
    assert!(site.fail(&["import", "alarms", "logs"]).contains("notes.txt: no line is an alarm"));
    assert_eq!((count(&site, "alarms"), count(&site, "unparsed")), (3, 0));
    assert!(site.fail(&["import", "alarms", "absent.log"]).contains("absent.log"));
}

#[test]
fn the_real_spool_adds_nothing_to_the_export_that_it_is_part_of() {
    let Some(alarms) = shared_data("alarms") else { return };
    let site = Site::new();
    for (name, stored) in [("d5000-spool", 24), ("d5000-positions.RB", 1272), ("d5000-spool", 1272)] {
        site.run(&["import", "alarms", alarms.join(name).to_str().unwrap()]);
        assert_eq!(count(&site, "alarms"), stored, "{name}");
    }
}

#[test]
fn filters_narrow_events_and_lines() {
    let site = two_days();
    for (filter, events, lines) in [
        (&["--station", "110kV城东变电站"][..], 1, 4),
        (&["--until", "2024-03-05"], 1, 34),
        (&["--since", "2024-03-06"], 1, 4),
        (&["--since", "2024-03-05T00:00:01Z", "--until", "2024-03-05 08:00:21"], 0, 3),
        (&["--equipment", "东山线"], 1, 4),
        (&["--type", "line-reclosed"], 2, 8),
        (&["--type", "bus-fault"], 0, 0),
        (&["--limit", "1"], 1, 1),
    ] {
        let found = ["events", "search"].map(|command| site.json(&[&[command], filter].concat()).len());
        assert_eq!(found, [events, lines], "{filter:?}");
    }
    assert!(site.fail(&["events", "--type", "line"]).contains("line-reclosed"));
    assert!(site.fail(&["events", "--since", "soon"]).contains("2024-03-05"));
}

#[test]
fn search_finds_every_spelling_and_shows_context() {
    let site = two_days();
    for (words, found) in [
        ("过流II段", 2),
        ("过流二段", 2),
        ("河", 4),
        ("１０KV滨河", 4),
        ("城东站 断路器", 2),
        ("#21测控", 1),
        ("南", 0),
    ] {
        assert_eq!(site.json(&["search", words]).len(), found, "{words}");
    }
    let lines = site.json(&["search", "滨河线124开关", "-C", "1"]);
    let shown: Vec<_> = lines.iter().map(|line| (text(line, "status"), line["matched"] == true)).collect();
    assert_eq!(shown, [("动作", false), ("分闸", true), ("动作", false), ("合闸", true)]);
    assert_eq!(site.json(&["events", "--text", "东山线 合闸"]).len(), 1);
}

#[test]
fn the_csv_has_a_bom_and_no_formula() {
    let site = two_days();
    let id = text(&site.json(&["events"])[0], "id").to_owned();
    site.run(&["label", &id, "line-reclosed", "--note", "=1+1"]);
    let csv = site.run(&["export", "events"]);
    assert!(csv.starts_with("\u{feff}id,time,") && csv.contains("城东变") && csv.contains(",'=1+1\r\n"), "{csv}");
}

#[test]
fn an_import_takes_its_zone_from_the_option_or_else_the_source_that_it_is_under() {
    let site = Site::new();
    site.configure(
        "[[source]]\npath = 'east'\nzone = '+09:00'\n[[source]]\npath = 'west/*.log'\nzone = 'Europe/London'",
    );
    for (nth, (file, option, zone)) in (0..).zip([
        ("east/a.log", &[][..], "+09:00"),
        ("west/a.log", &[], "+00:00"),
        ("west/b.log", &["--zone", "-05:00"], "-05:00"),
        ("elsewhere.log", &[], "+09:00"),
    ]) {
        site.write(file, fault(nth * 200_000, "城东变", "滨河线124"));
        site.run(&[&["import", "alarms", file], option].concat());
        assert!(text(&site.json(&["events"])[nth as usize], "time").ends_with(zone), "{file}");
    }
}

#[test]
fn an_import_names_the_file_in_which_no_signal_is_known() {
    let site = Site::new();
    site.write("a.log", encoding_rs::GBK.encode(&noise(0..30)).0);
    site.write("b.log", encoding_rs::GBK.encode(&noise(30..60).replace("测控装置异常", "甲乙丙丁")).0);
    let imported = site.json(&["import", "alarms", "a.log", "b.log", "--encoding", "gbk"]);
    assert_eq!(imported[0]["not_understood"], serde_json::json!([["b.log", "GBK"]]));
}
