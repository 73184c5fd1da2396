use super::*;
use crate::alarm::{Equipment, Side};

#[test]
fn a_name_is_found_however_it_is_put() {
    let site = Site::with(GRID);
    for (typed, label, likeness) in [
        ("110kV城东变电站", "城东变", Likeness::Exact),
        ("城东站10kV滨河线124断路器", "城东变 124开关", Likeness::Exact),
        ("breaker 124", "城东变 124开关", Likeness::Exact),
        ("学府线开关", "城东变 125开关", Likeness::Exact),
        ("城东变的1号主变", "城东变 #1主变", Likeness::Exact),
        ("城东10kV I母", "城东变 10kVⅠ段母线", Likeness::Exact),
        ("城东变望东线", "望江变 110kV望东线", Likeness::Exact),
        ("cdb", "城东变", Likeness::Initials),
        ("BHX", "城东变 10kV滨河线", Likeness::Initials),
        ("宾河线", "城东变 10kV滨河线", Likeness::Typo),
        ("Binhe line", "城东变 10kV滨河线", Likeness::Typo),
        ("成东站", "城东变", Likeness::Typo),
        ("城西变", "城东变", Likeness::Near),
    ] {
        let found = site.graph.find(typed, None);
        let labels: Vec<String> = found.ids.iter().map(|&id| site.graph.label(id)).collect();
        assert_eq!((labels, found.likeness), (vec![label.to_owned()], likeness), "{typed}");
    }
    assert_eq!(site.graph.find("1号主变", None).ids.len(), 2);
    for unknown in ["3号主变", "学府线124开关", "北郊变124开关", "35kV滨河线"] {
        assert_eq!(site.graph.find(unknown, None).ids, [], "{unknown}");
    }
    assert_eq!(site.graph.complete("bh", 2), ["滨河线", "滨河小区"]);
    let text = "城东站的10kV滨河线今年跳过几次";
    assert_eq!(
        site.graph.spot(text).into_iter().map(|mention| &text[mention.span]).collect::<Vec<_>>(),
        ["城东站", "10kV滨河线"]
    );
}

#[test]
fn alarms_and_the_model_meet_whichever_comes_first() {
    for model_first in [true, false] {
        let mut site = if model_first { Site::with(GRID) } else { Site::empty() };
        let near =
            site.fault(0, EventType::LineNoReclose, &["望江站 110kV望东线711距离Ⅰ段保护 动作", "望江站 711开关 分闸"]);
        let far =
            site.fault(7, EventType::LineNoReclose, &["城东站 110kV望东线701差动保护 动作", "城东站 701开关 分闸"]);
        site.fault(
            9,
            EventType::LineNoReclose,
            &["城东站 10kV学院线125过流Ⅰ段保护 动作", "城东站 10kV学院线125开关 分闸"],
        );
        assert_eq!(site.graph.far_end(site.graph.case(near).unwrap()).map(|case| case.id), Some(far));
        site.import("grid.csv", GRID);
        assert_eq!(site.graph.cases(&Filter { about: vec![site.id("望东线")], ..Filter::default() }).len(), 2);
        assert_eq!(site.id("学院线"), site.id("学府线"), "one breaker has one line");
        assert_eq!(site.graph.is_live(site.id("城东变")), Some(false));
        assert_eq!(site.outage_of(far).lost_mw, 8.0);
        assert!(site.graph.ids().all(|id| !site.graph[id].kind.is_equipment() || site.graph[id].wiring.is_some()));
        let (ontology, asset) = (ontology(), Assets::default().read("ontology.tsv").unwrap());
        let fits =
            |id: Id, classes: &str| classes.split(' ').any(|it| ontology.lineage(site.graph[id].kind).contains(&it));
        for (id, link) in
            site.graph.ids().flat_map(|id| site.graph.relations(id).into_iter().map(move |link| (id, link)))
        {
            let (_, row) = asset.rows().find(|(_, row)| row[..2] == ["relation", &link.relation.id()]).unwrap();
            assert!(fits(id, row[2]) && fits(link.to, row[3]), "{id:?} {link:?}");
        }
    }
}

#[test]
fn the_model_tells_the_grouping_whose_breaker_a_number_is() {
    let Site { graph, lexicon } = Site::with(GRID);
    let key = |name| lexicon.point("", name, "").signal.bay.key.clone();
    let bay = graph.bay_of("城东", "102", &lexicon).unwrap();
    assert_eq!((bay.key, bay.kind, bay.side), (key("2号主变"), Equipment::Transformer, Some(Side::Low)));
    assert_eq!(graph.bay_of("城东", "100", &lexicon).unwrap().kind, Equipment::Tie);
    let on = |number, bus| graph.is_on("城东", number, &key(bus), &lexicon);
    assert_eq!(
        [on("124", "Ⅰ母"), on("125", "Ⅰ母"), on("124", "Ⅲ母"), on("999", "Ⅰ母")],
        [Some(true), Some(false), None, None]
    );
}

#[test]
fn a_new_edition_replaces_the_old_and_a_patch_adds_to_it() {
    let mut site = Site::empty();
    let first = site.import("grid.csv", GRID);
    assert_eq!((first.added, first.stations, first.problems), (36, 3, vec![]));
    site.graph.take_changes();
    let again = site.import("copy.csv", GRID);
    assert_eq!((again.added, again.changed, again.removed, site.graph.take_changes().entities.len()), (0, 0, 0, 0));
    let patch = site.import(
        "patch.csv",
        "厂站,名称,类型,节点\n城东变,新小区,负荷,c15\n城东变,孤立线,线路,x|y\n城东变,126开关,断路器,c8|typo\n",
    );
    let problems: Vec<_> =
        patch.problems.iter().map(|problem| format!("{} {}", problem.place, problem.problem)).collect();
    assert_eq!(
        (patch.added, patch.removed, problems.join(", ").as_str()),
        (3, 0, "patch.csv:3 no-source, patch.csv:4 loose-end")
    );
    assert_eq!(site.import("new.csv", &GRID.replace("北郊变,联络190开关,breaker,10,b6|c13,open,,,\n", "")).removed, 1);
    assert_eq!(site.graph.outage(site.id("滨河线"), Cause::Fails).unwrap().ties, []);
}

#[test]
fn a_unit_in_a_heading_or_a_cell_is_converted() {
    let site = Site::with(
        "厂站,名称,类型,电压,节点,长度(m),负荷（kW）,限额(A)\nA,甲线,线路,10kV,a|b,1500,,400\nA,小区,负荷,,b,,2500,\n",
    );
    let wiring = |name| site.graph[site.id(name)].wiring.clone().unwrap();
    assert_eq!((wiring("甲线").length_km, wiring("小区").load_mw), (Some(1.5), Some(2.5)));
    assert_eq!(wiring("甲线").rating_mw.map(push::rounded), Some(6.928));
}

#[test]
fn a_breaker_without_a_number_is_found_by_its_bay_whichever_comes_first() {
    for model_first in [true, false] {
        let mut site = if model_first { Site::with(GRID) } else { Site::empty() };
        for line in ["城东变 #2主变低压侧开关 分闸", "城东变 10kV母联开关 合闸", "城东变 10kV滨河线开关 分闸"]
        {
            site.alarm(0, line);
        }
        site.import("grid.csv", GRID);
        let moved: Vec<Id> = site.graph.ids().filter(|&id| site.graph[id].position.is_some()).collect();
        assert_eq!(site.names(&moved), ["102开关", "100开关", "124开关"]);
    }
}
