use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use super::*;

#[test]
fn supply_is_traced_through_closed_switches_only() {
    let site = Site::with(GRID);
    let path = site.graph.supply_path(site.id("滨河小区")).unwrap();
    let way = "系统电源 110kV母线 711开关 望东线 701开关 110kVⅠ段母线 501开关 #1主变 101开关 10kVⅠ段母线 1241刀闸 124开关 滨河线 滨河小区";
    assert_eq!(site.names(&path.steps).join(" "), way);
    assert!((path.km - 15.2).abs() < 1e-3);
    let across = site.graph.path(site.id("锦绣花园"), site.id("北苑新村"), By::Hops).unwrap();
    assert!(site.names(&across.steps).contains(&"望北线"), "the open tie is no way through");
    let mut fed = site.graph.feeds(site.id("城东变#1主变")).unwrap();
    fed.retain(|&id| site.graph[id].kind == Kind::Load);
    assert_eq!(site.names(&fed), ["滨河小区", "锦绣花园"]);
}

#[test]
fn the_fewest_hops_and_the_fewest_kilometres_differ() {
    let site = Site::with(
        "station,name,kind,nodes,length_km\nA,in,source,a,\nA,long,line,a|c,9\nA,one,line,a|b,1\nA,two,line,b|c,1\nC,town,load,c,",
    );
    let way = |by| site.names(&site.graph.path(site.id("in"), site.id("town"), by).unwrap().steps).join(" ");
    assert_eq!((way(By::Hops).as_str(), way(By::Length).as_str()), ("in long town", "in one two town"));
}

#[test]
fn a_tie_comes_with_the_opening_that_isolates_the_fault() {
    let mut site = Site::with(GRID);
    let event = site.feeder_fault(0);
    let outage = site.outage_of(event);
    assert_eq!((site.names(&outage.lost), outage.lost_mw), (vec!["滨河小区", "锦绣花园"], 4.0));
    assert_eq!(outage.ties.len(), 1);
    assert_eq!(
        site.graph.tie_text(&outage.ties[0], &english()),
        "first open 城东变 滨河线东60开关; first confirm that the fault is not on 城东变 10kV锦绣支线; close 北郊变 联络190开关; \
         restores 1.5 MW (锦绣花园); leaves 3.5 MW spare; 2 switch state(s) from the model, with no alarm to confirm"
    );
    assert_eq!(
        site.graph.restore(site.id("锦绣花园")).unwrap().ties,
        outage.ties,
        "a question knows of the standing fault"
    );
    site.alarm(600, "城东站 10kV滨河线124开关 合闸");
    assert_eq!(site.outage_of(event).ties, []);
}

#[test]
fn an_unsafe_tie_is_refused_with_its_reason() {
    let refusal = |table: &str, alarm: Option<&str>| {
        let mut site = Site::with(table);
        alarm.map(|line| site.alarm(0, line));
        let outage = site.graph.outage(site.id("滨河线"), Cause::Fails).unwrap();
        assert_eq!(outage.ties, []);
        site.graph.refusal_text(&outage.refused[0], &english())
    };
    assert!(refusal(GRID, Some("城东变 607接地刀闸 合闸")).ends_with("607接地刀闸 is earthed"));
    assert!(refusal(GRID, Some("北郊变 联络190开关 分闸(检修)")).contains("190开关 is tagged"));
    assert!(refusal(&GRID.replace("b6,,,3,", "b6,,,7,"), None).ends_with("北苑线 would be overloaded by 0.5 MW"));
    assert!(refusal(&GRID.replace("b6|c13", "b6|c11"), None).ends_with("滨河线, which is faulted or out"));
    assert!(refusal(&GRID.replace("190开关,breaker", "190刀闸,disconnector"), None).ends_with("must not pick up load"));
}

#[test]
fn a_bus_coupler_covers_a_transformer_but_never_a_bus_that_may_be_faulted() {
    let closings = |kind, lines: &[&str]| {
        let mut site = Site::with(GRID);
        let event = site.fault(0, kind, lines);
        site.outage_of(event).ties.iter().map(|tie| site.names(&tie.close).join(" ")).collect::<Vec<_>>()
    };
    let gas = ["城东变 #1主变本体重瓦斯 动作", "城东变 501开关 分闸", "城东变 101开关 分闸"];
    assert_eq!(closings(EventType::TransformerGas, &gas), ["100开关", "联络190开关"]);
    let backup = ["城东变 #1主变低后备保护 动作", "城东变 101开关 分闸"];
    assert_eq!(closings(EventType::BackupTrip, &backup), [""; 0]);
    let bus = ["城东变 10kVⅠ母差动保护 动作", "城东变 101开关 分闸", "城东变 124开关 分闸"];
    assert_eq!(closings(EventType::BusFault, &bus), ["联络190开关"]);
    let shed = ["城东变 低频减载 动作", "城东变 124开关 分闸"];
    assert_eq!(closings(EventType::SchemeTrip, &shed), [""; 0]);
}

#[test]
fn a_stuck_breaker_is_isolated_by_its_disconnector() {
    let mut site = Site::with(&format!("{GRID}城东变,站内负荷,load,10,c5,,,1,\n"));
    let event =
        site.fault(0, EventType::BreakerFailure, &["城东变 10kV滨河线124过流Ⅱ段保护 动作", "城东变 101开关 分闸"]);
    let ties = site.outage_of(event).ties;
    let coupler = ties.iter().find(|tie| site.names(&tie.close) == ["100开关"]).unwrap();
    assert_eq!(site.names(&coupler.open_first), ["1241刀闸"]);
}

#[test]
fn old_history_never_overrides_a_newer_state() {
    let mut site = Site::with(GRID);
    site.alarm(100, "城东变 124开关 分闸");
    site.alarm(50, "城东变 124开关 合闸");
    site.import("grid.csv", GRID);
    assert_eq!(site.graph.is_live(site.id("滨河小区")), Some(false));
    site.alarm(101, "110kV城东变电站 10kV滨河线124断路器 合闸");
    assert_eq!(site.graph.is_live(site.id("滨河小区")), Some(true));
}

#[test]
fn following_any_advice_on_random_grids_restores_the_load_and_leaves_the_fault_dead() {
    let (mut random, mut tried) = (StdRng::seed_from_u64(7), 0);
    for _ in 0..60 {
        let mut table = String::from("station,name,kind,nodes,state\nS,in,source,n0,\nS,main,bus,n0,\n");
        for node in 1..25 {
            let from = random.random_range(0..node);
            let kind = if from == 0 {
                "breaker"
            } else {
                ["breaker", "line", "line", "disconnector"][random.random_range(0..4)]
            };
            table += &format!("S,e{node}x,{kind},n{from}|n{node},\n");
            if random.random_bool(0.6) {
                table += &format!("S,l{node}x,load,n{node},\n");
            }
        }
        for tie in 0..5 {
            table +=
                &format!("S,t{tie}x,breaker,n{}|n{},open\n", random.random_range(0..25), random.random_range(0..25));
        }
        let site = Site::with(&table);
        for line in site.graph.all(Kind::Line) {
            for tie in site.graph.outage(line, Cause::Fails).unwrap().ties {
                let mut after = Graph::from_pages(vec![site.graph.entities.to_vec()], Vec::new());
                let mut set = |ids: &[Id], state| {
                    ids.iter().for_each(|&id| {
                        after.report_position(id, Position { state, since: at(0), tagged: false, closed_at: None })
                    });
                };
                let path = site.graph.supply_path(line).unwrap().steps;
                set(
                    &Vec::from_iter(path.into_iter().rfind(|&id| site.graph[id].kind == Kind::Breaker)),
                    crate::alarm::State::Open,
                );
                set(&tie.open_first, crate::alarm::State::Open);
                set(&tie.close, crate::alarm::State::Closed);
                assert_eq!(after.is_live(line), Some(false), "{table}{tie:?}");
                assert!(tie.restores.iter().all(|&load| after.is_live(load) == Some(true)), "{table}{line:?}{tie:?}");
                tried += 1;
            }
        }
    }
    assert!(tried > 100, "{tried}");
}

#[test]
fn a_lost_station_is_covered_from_its_neighbour_once_cut_off_from_its_bus() {
    let site = Site::with(GRID);
    let outage = site.graph.outage(site.id("城东变"), Cause::Fails).unwrap();
    assert_eq!(outage.lost_mw, 8.0);
    let [tie] = &outage.ties[..] else { panic!("{outage:?}") };
    assert_eq!([&tie.open_first, &tie.close].map(|ids| site.names(ids).join(" ")), ["124开关", "联络190开关"]);
}

#[test]
fn a_bay_moves_to_the_other_busbar_with_its_breaker_closed_last() {
    let site = Site::with(
        "station,name,kind,nodes,state\nS,in one,source,a,\nS,in two,source,b,\nS,main,bus,a,\nS,reserve,bus,b,\n\
         S,1241,disconnector,a|c,\nS,1242,disconnector,b|c,open\nS,124,breaker,c|d,\nS,town,load,d,",
    );
    let outage = site.graph.outage(site.id("main"), Cause::Fails).unwrap();
    let [tie] = &outage.ties[..] else { panic!("{outage:?}") };
    assert_eq!([&tie.open_first, &tie.close].map(|ids| site.names(ids).join(" ")), ["124 1241", "1242 124"]);
}
