use std::sync::Arc;

use super::*;
use crate::assets::Assets;

fn lexicon() -> Arc<Lexicon> {
    Arc::new(Lexicon::load(&Assets::default()).unwrap())
}

fn parse_with(format: Format, text: &str) -> Vec<Line> {
    let mut parser = Parser::new(lexicon(), &Format { zone: "+08:00".parse().unwrap(), ..format }).unwrap();
    let mut lines = Vec::new();
    text.lines().zip(1..).for_each(|(line, number)| parser.push(number, line, &mut |line| lines.push(line)));
    parser.finish(&mut |line| lines.push(line));
    lines
}

/// Each line as `time|station|text|status`, or why it was not read.
fn shown(lines: Vec<Line>) -> String {
    let show = |line| match line {
        Line::Alarm(Alarm { time, point }) => {
            format!("{}|{}|{}|{}", time.local().format("%y%m%d %T%.3f"), point.station, point.text, point.status)
        }
        Line::Unread(line) => format!("{}:{:?}", line.number, line.why),
    };
    lines.into_iter().map(show).collect::<Vec<_>>().join(" ¶ ")
}

/// Checks each row of `input → expected`, and lists all that differ.
#[track_caller]
fn check(rows: &str, actual: impl Fn(&str) -> String) {
    let rows = rows.lines().filter(|row| !row.starts_with("//")).map(|row| row.rsplit_once(" → ").unwrap());
    let wrong = rows.filter_map(|(input, expected)| {
        let actual = actual(input);
        (actual != expected).then(|| format!("{input} → {actual}    (expected {expected})"))
    });
    let wrong: Vec<String> = wrong.collect();
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

#[test]
fn every_format_family_is_read_with_no_configuration() {
    check(include_str!("../../fixtures/lines/formats.txt"), |text| {
        shown(parse_with(Format::default(), &text.replace(" ¶ ", "\n").replace('⇥', "\t")))
    });
}

#[test]
fn signals_get_their_role_and_state() {
    let lexicon = lexicon();
    check(include_str!("../../fixtures/lines/signals.txt"), |line| {
        let (text, status) = line.split_once('|').unwrap();
        let signal = lexicon.point("城东变", text, status).signal;
        let marks = [(signal.under_test, " test"), (signal.commanded, " commanded")]
            .map(|(on, mark)| if on { mark } else { "" });
        format!("{:?} {:?}{}", signal.role, signal.state, marks.concat())
    });
}

#[test]
fn bays_are_found_in_any_spelling() {
    let lexicon = lexicon();
    check(include_str!("../../fixtures/lines/bays.txt"), |text| {
        let bay = lexicon.point("城东变", text, "动作").signal.bay;
        format!("{:?}|{}|{}|{}", bay.kind, bay.name, bay.key, bay.breaker)
    });
}

#[test]
fn a_code_after_plant_with_no_breaker_is_the_signals_wording() {
    let lexicon = lexicon();
    for text in ["#1主变YX3301", "#1主变_YX3301", "#1主变遥信3301", "10kVⅠ母 3301", "10kV滨河线124YX3301", "YX3301"]
    {
        let signal = lexicon.point("城东变", text, "动作").signal;
        assert!(signal.wording.ends_with("3301") && !signal.bay.breaker.contains("3301"), "{text}: {signal:?}");
    }
    assert_eq!(lexicon.point("城东变", "#1主变K3301", "分闸").signal.bay.breaker, "K3301");
}

#[test]
fn spellings_of_a_station_share_a_key() {
    for name in ["城东站", "110kV城东变电站", "东川电网.城东变", "１１０KV城东变电所"] {
        assert_eq!(station_key(name), station_key("城东变"), "{name}");
    }
    assert_eq!(station_key("EASTGATE Substation"), station_key("Eastgate"));
    assert_ne!(station_key("城东厂"), station_key("城东变"));
}

#[test]
fn a_configured_layout_reads_any_arrangement() {
    let pattern = r"^(?<status>\S+) @(?<time>\d+) (?<text>.+)$".to_owned();
    let layout = Some(Layout { pattern, time_format: Some("%H%M%S%d%m%Y".into()) });
    let format = Format { layout, station: Some("城东变".into()), ..Format::default() };
    let lines = parse_with(format, "分闸 @08110205032024 124开关\nsomething else");
    assert_eq!(shown(lines), "240305 08:11:02.000|城东变|124开关|分闸 ¶ 2:NotLayout");
}

#[test]
fn a_taught_wording_holds_in_every_bay() {
    let mut lexicon = Lexicon::load(&Assets::default()).unwrap();
    let wording = lexicon.point("城东变", "10kV滨河线124甩闸", "动作").signal.wording;
    lexicon.teach(&wording, Role::Breaker);
    assert!(lexicon.point("北郊变", "35kV东山线301甩闸", "动作").signal.is_opening());
    assert!(!lexicon.point("北郊变", "35kV东山线301甩闸", "复归").signal.is_opening());
}
