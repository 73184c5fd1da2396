use super::*;

const DAY: i64 = 86_400;

fn closing(cause: &str) -> Closing {
    Closing { cause: cause.to_owned(), handling: "清除后试送".to_owned(), by: "op".to_owned(), at: at(0) }
}

#[test]
fn the_clusters_rank_past_faults_with_no_grid_model() {
    let mut site = Site::empty();
    let own = site.feeder_fault(0);
    let mut other = |day, kind, line: &str, protection: &str| {
        let lines = [format!("北郊变 10kV{line}{protection} 动作"), format!("北郊变 10kV{line}开关 分闸")];
        site.fault(day * DAY, kind, &[&lines[0], &lines[1]])
    };
    let alike = other(1, EventType::LineNoReclose, "北苑线131", "过流Ⅱ段保护");
    let less = other(2, EventType::LineNoReclose, "机场线132", "接地距离Ⅰ段保护");
    other(3, EventType::LineReclosed, "机场线132", "接地距离Ⅰ段保护");
    other(4, EventType::CapacitorFault, "#1电容器141", "过流Ⅱ段保护");
    site.graph.close_case(own, Some(closing("树障")));
    site.graph.close_case(alike, Some(closing("树障")));
    site.graph.close_case(less, Some(closing("雷击")));
    let now = site.feeder_fault(5 * DAY);
    let clusters = site.graph.clusters(site.graph.case(now).unwrap());
    let ids = |cluster: &[Ranked]| cluster.iter().map(|ranked| ranked.case.id).collect::<Vec<_>>();
    assert_eq!((ids(&clusters.same), ids(&clusters.alike)), (vec![own], vec![alike, less]));
    assert!(site.graph.reason(&clusters.alike[0], &english()).starts_with("(100% alike: same type; also showed 过流"));
    let ways: Vec<_> = clusters.handling.iter().map(|way| (way.cause.as_str(), way.count, way.here)).collect();
    assert_eq!(ways, [("树障", 2, 1), ("雷击", 1, 0)]);
    let weakest = &site.graph.weak_points(&Filter::default(), 1)[0];
    assert_eq!((weakest.equipment, weakest.faults, weakest.cause.as_deref()), (site.id("滨河线"), 2, Some("树障")));
}

#[test]
fn what_people_wrote_survives_regrouping_and_rebuilding() {
    let mut site = Site::empty();
    let first = site.feeder_fault(0);
    let subject = site.graph.subject(first).unwrap();
    site.graph.close_case(first, Some(closing("树障")));
    site.graph.forget(first);
    let second = site.feeder_fault(2);
    assert_eq!(
        site.graph.cases(&Filter::default()).iter().map(|case| (case.id, case.closing.is_some())).collect::<Vec<_>>(),
        [(second, true)]
    );

    let mut rebuilt = Site::empty();
    let id = rebuilt.graph.case_of(&subject);
    rebuilt.graph.close_case(id, Some(closing("树障")));
    let second = rebuilt.feeder_fault(2);
    let Changes { entities, cases } = rebuilt.graph.take_changes();
    let loaded = Graph::from_pages(
        entities.into_iter().map(|page| page.1).collect(),
        cases.into_iter().map(|page| page.1).collect(),
    );
    assert_eq!(loaded.case(second).unwrap().closing, Some(closing("树障")));
    assert_eq!(loaded.cases(&Filter::default()).len(), 1);
}

#[test]
fn a_written_record_joins_its_event_or_stands_alone() {
    let mut site = Site::with(GRID);
    let event = site.feeder_fault(0);
    let mut write = |seconds, text: &str| {
        let (equipment, source) = (site.id("124开关"), site.graph.ensure(Kind::Document, text, None));
        let kind = EventType::LineNoReclose;
        site.graph.add_record(Record {
            equipment,
            time: at(seconds),
            kind,
            phenomena: Vec::new(),
            closing: closing(text),
            source,
        })
    };
    assert_eq!([write(300, "树障"), write(300, "树障")], [event; 2]);
    assert_ne!(write(-DAY, "雷击"), event);
    let causes: Vec<_> = site
        .graph
        .cases(&Filter::default())
        .iter()
        .map(|case| (case.logged, site.graph[case.cause.unwrap()].name.clone()))
        .collect();
    assert_eq!(causes, [(true, "树障".to_owned()), (false, "雷击".to_owned())]);
}
