use chrono::NaiveDateTime;

use super::*;
use crate::alarm::Zone;
use crate::assets::Assets;
use crate::extract::Extractor;
use crate::graph::{Filter, Graph};

fn wall(text: &str) -> NaiveDateTime {
    NaiveDateTime::parse_from_str(text, "%F %R").unwrap()
}

fn at(text: &str) -> Time {
    "+08:00".parse::<Zone>().unwrap().resolve(wall(text))
}

fn records(text: &str) -> Vec<Record> {
    let extractor = Extractor::load(&Assets::default(), None).unwrap();
    read("t", text.as_bytes(), &extractor, "+08:00".parse().unwrap(), wall("2024-03-10 12:00")).unwrap().records
}

fn subjects(record: &Record) -> Vec<String> {
    record.equipment.iter().map(Named::written).collect()
}

fn order(operation: &str, from_state: &str, to_state: &str) -> Fact {
    Fact::Order { operation: operation.into(), from_state: from_state.into(), to_state: to_state.into() }
}

#[test]
fn orders_give_their_device_and_states() {
    let found = records(
        "10kV滨河线锦绣花园#2环网柜03开关由冷备用转检修\n拉开城东变220kV东山线2051刀闸，合上20517接地刀闸\n\
         110kV城东变#2主变停电期间，10kV负荷调#1主变送",
    );
    let found: Vec<_> = found.iter().map(|record| (subjects(record).join(" "), record.fact.clone())).collect();
    let expected = [
        ("10kV滨河线锦绣花园#2环网柜03开关", order("", "冷备用", "检修")),
        ("城东变220kV东山线2051刀闸", order("拉开", "", "")),
        ("城东变20517接地刀闸", order("合上", "", "")),
        ("城东变#2主变 城东变#1主变", Fact::Note),
    ];
    assert_eq!(found, expected.map(|(names, fact)| (names.to_owned(), fact)));
}

#[test]
fn an_outage_plan_reads_alike_as_a_table_a_form_and_a_sentence() {
    for text in [
        "三月停电计划\n序号,计划编号,申请单位,厂站,停电设备,开始时间,结束时间,工作内容,保护意见\n\
         1,JX2024-031,变电检修一班,城东变,#2主变,2024/3/12 8:00,2024/3/12 18:00,更换套管,退出#2主变差动保护\n",
        "计划编号：JX2024-031\n申请单位：变电检修一班\n停电设备：城东变#2主变\n停电时间：3月12日8:00至18:00\n工作内容：更换套管\n保护意见：退出#2主变差动保护",
        "计划JX2024-031：变电检修一班申请2024年3月12日8:00至18:00城东变#2主变停电，更换套管，退出#2主变差动保护。",
    ] {
        let [record] = &records(text)[..] else { panic!("{text}") };
        let [number, unit, work, opinion] =
            ["JX2024-031", "变电检修一班", "更换套管", "退出#2主变差动保护"].map(String::from);
        assert_eq!(record.fact, Fact::Outage { number, unit, work, opinion }, "{text}");
        assert_eq!(subjects(record), ["城东变#2主变"], "{text}");
        assert_eq!((record.from, record.to), (Some(at("2024-03-12 08:00")), Some(at("2024-03-12 18:00"))), "{text}");
    }
}

#[test]
fn a_fault_record_becomes_one_case_however_often_it_is_filed() {
    let mut found =
        records("3月5日8时11分，城东变滨河线过流Ⅱ段保护动作，开关跳闸，重合不成功，巡线发现12号杆树障，清除后试送成功");
    let mut graph = Graph::default();
    (0..2).for_each(|_| graph.file_records(&mut found, |_| None));
    let [case] = graph.cases(&Filter::default())[..] else { panic!("{found:?}") };
    let closing = case.closing.as_ref().unwrap();
    assert_eq!((case.time, &case.kind), (at("2024-03-05 08:11"), &EventType::LineRecloseFailed));
    assert_eq!(
        [graph.label(case.equipment).as_str(), &closing.cause, &closing.handling],
        ["城东变 滨河线", "树障", "清除后试送成功"]
    );
}

#[test]
fn only_a_dated_opening_order_for_that_breaker_explains_an_opening() {
    let dispatch = Dispatch::new(records(
        "2024年3月5日 城东变倒闸操作票\n1. 拉开10kV滨河线124开关\n2. 合上10kV农场线125开关\n3. 拉开1261刀闸\n\
         2024年3月6日9:00，城东变10kV果园线锦绣花园#2环网柜127开关由运行转检修",
    ));
    let explained = |station, equipment, breaker: &str, time| {
        dispatch.explains(station, equipment, &[breaker.into()], at(time)).is_some()
    };
    assert!(explained("110kV城东站", "10kV滨河线", "124", "2024-03-05 09:30"));
    assert!(!explained("城东变", "10kV滨河线", "124", "2024-03-06 09:30"));
    assert!(!explained("北郊变", "10kV滨河线", "124", "2024-03-05 09:30"));
    assert!(!explained("城东变", "10kV农场线", "125", "2024-03-05 09:30"));
    assert!(!explained("城东变", "", "1261", "2024-03-05 09:30"));
    assert!(!explained("城东变", "10kV果园线", "127", "2024-03-06 09:01"));
    assert_eq!(records("9:00 拉开城东变124开关")[0].from, None);
}

#[test]
fn a_name_that_could_be_two_things_or_a_typo_is_not_guessed() {
    let mut graph = Graph::default();
    for (station, name) in
        [("城东变", "#1主变"), ("北郊变", "#1主变"), ("城东变", "滨河线"), ("锦绣花园2＃环网柜", "03断路器")]
    {
        let station = graph.ensure(Kind::Station, station, None);
        graph.ensure(Kind::of_name(name).unwrap(), name, Some(station));
    }
    let mut found = records(
        "城东站1号主变转检修\n锦绣花园#2环网柜03开关转检修\n#1主变转检修\n城东变宾河线转检修\n城西变#1主变转检修",
    );
    graph.file_records(&mut found, |_| None);
    let link = |record: &Record| match &record.equipment[0].link {
        Link::Sure { id, .. } => graph.label(*id),
        other => format!("{other:?}"),
    };
    let doubts = [r#"Doubtful(["城东变 #1主变", "北郊变 #1主变", "城西变 #1主变"])"#, r#"Doubtful(["城东变 滨河线"])"#];
    assert_eq!(
        found.iter().map(link).collect::<Vec<_>>(),
        ["城东变 #1主变", "锦绣花园2＃环网柜 03断路器", doubts[0], doubts[1], "New"]
    );
}

#[test]
fn a_breaker_written_with_another_bays_line_is_in_doubt() {
    let mut graph = Graph::default();
    graph.file_records(&mut records("拉开城东变滨河线124开关\n拉开城东变学府线125开关"), |_| None);
    let mut found = records("合上城东变学府线124开关\n合上城东变学府线125开关");
    graph.file_records(&mut found, |_| None);
    assert_eq!(found.iter().map(Record::has_doubts).collect::<Vec<_>>(), [true, false]);
}

#[test]
fn a_night_outage_ends_the_next_day_and_tomorrow_counts_from_now() {
    let found = records("3月22日22:00至次日6:00 城东变10kVⅠ段母线停电检修\n明天9:00至16:00，望江变110kV望东线计划停电");
    assert_eq!([found[0].to, found[1].from], [Some(at("2024-03-23 06:00")), Some(at("2024-03-11 09:00"))]);
}

#[test]
fn what_a_record_denies_is_no_cause_phenomenon_or_type() {
    let fault = |rest: &str| match records(&format!("3月5日8时11分，城东变{rest}")).remove(0) {
        Record { fact: Fact::Fault { kind, phenomena, cause, .. }, terms, .. } => (kind, phenomena, cause, terms),
        other => panic!("{other:?}"),
    };
    for (rest, cause) in [
        ("排除雷击，原因为鸟害", "鸟害"),
        ("巡线未发现树障，查明为吊车碰线", "吊车碰线"),
        ("巡线未见树障、鸟害但有雷击", "雷击"),
        ("现场无雷击、树障，系鸟害", "鸟害"),
        ("不是雷击而是鸟害", "鸟害"),
        ("雷击的可能性已排除，判断为鸟害", "鸟害"),
        ("不排除雷击", "疑似雷击"),
        ("排除树障后试送成功", "树障"),
        ("巡线未发现异常，疑为雷击", "疑似雷击"),
        ("疑似鸟害，待进一步核实", "疑似鸟害"),
    ] {
        let (.., found, terms) = fault(&format!("滨河线跳闸，重合成功，{rest}。"));
        let filed: Vec<_> = terms.iter().filter(|(kind, _)| *kind == Kind::Cause).map(|(_, name)| name).collect();
        assert!(found == cause && filed == [cause], "{rest}: {found} {filed:?}");
    }
    let (kind, phenomena, ..) = fault("#1主变差动保护动作跳闸，本体重瓦斯、失灵保护未动作，检查无漏油、着火");
    assert_eq!((kind, phenomena), (Some(EventType::TransformerElectrical), vec!["跳闸".to_owned()]));
    assert_eq!(fault("滨河线A相接地，开关未跳闸").0, Some(EventType::EarthFault));
    assert_eq!(fault("滨河线速断跳闸，未重合").0, Some(EventType::LineNoReclose));
}

#[test]
fn an_order_or_outage_that_is_denied_is_only_a_note() {
    for rest in [
        "124开关暂不转检修",
        "124开关未由运行转检修",
        "124开关由运行未转检修",
        "124开关未拉开",
        "计划对滨河线不停电作业",
    ] {
        let found = records(&format!("3月5日8时11分，城东变{rest}"));
        assert!(matches!(found[..], [Record { fact: Fact::Note, .. }]), "{found:?}");
    }
}
