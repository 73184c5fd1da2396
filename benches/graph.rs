//! The knowledge graph at scale, on a made-up grid: `cargo bench --bench graph`.
//!
//! With a folder as its argument it also writes `grid.csv` and `alarms.log` there, for timing the commands.

use std::fmt::Write;
use std::hint::black_box;
use std::time::Instant;

use anyhow::{Context, Result};
use gridtail::alarm::{Alarm, Lexicon, Time};
use gridtail::assets::Assets;
use gridtail::event::{Event, EventId, EventType};
use gridtail::graph::model::Model;
use gridtail::graph::plans::Plans;
use gridtail::graph::view::Place;
use gridtail::graph::{By, Cause, Changes, Filter, Graph, Id, Judged, Kind, Ontology};
use gridtail::text::{Lang, Phrases};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

const STATIONS: usize = 1000;
const FEEDERS: usize = 16;
const EVENTS: usize = 100_000;
const RUNS: usize = 300;
const SYLLABLES: &str = "安白宝北滨昌长城春大德东丰凤福高光广海河和红湖华江金锦井康兰乐林龙梅明南宁平青泉仁荣山石双松泰天同望文西新兴阳永玉云泽中";

fn name(number: usize, length: u32) -> String {
    let syllables: Vec<char> = SYLLABLES.chars().collect();
    (0..length).map(|place| syllables[number / syllables.len().pow(place) % syllables.len()]).collect()
}

/// A tree of 110 kV stations. Each feeder has two sections, and a tie to the next station's.
fn grid() -> Result<String> {
    let mut table =
        String::from("station,name,kind,kv,nodes,state,length_km,load_mw,rating_mw\n,系统,source,110,root,,,,\n");
    for s in 0..STATIONS {
        let (station, above) = (name(s, 2) + "变", if s < 50 { "root".to_owned() } else { format!("h{}", s / 20 - 2) });
        let mut row = |row: String| writeln!(table, "{station},{row}");
        row(format!("{}线,line,110,{above}|i{s},,9,,2000", name(s, 2)))?;
        row(format!("701开关,breaker,110,i{s}|h{s},,,,"))?;
        row(format!("110kV母线,bus,110,h{s},,,,"))?;
        row(format!("#1主变,transformer,110,h{s}|t{s},,,,50"))?;
        row(format!("101开关,breaker,10,t{s}|b{s},,,,"))?;
        row(format!("10kV母线,bus,10,b{s},,,,"))?;
        for f in 0..FEEDERS {
            let (n, line) = (s * FEEDERS + f, name(s * FEEDERS + f, 3));
            row(format!("{}开关,breaker,10,b{s}|f{n},,,,", 120 + f))?;
            row(format!("{line}线,line,10,f{n}|m{n},,3,,8"))?;
            row(format!("{line}线分段开关,load-switch,10,m{n}|k{n},,,,"))?;
            row(format!("{line}支线,line,10,k{n}|e{n},,2,,8"))?;
            row(format!("{line}小区,load,10,e{n},,,1.5,"))?;
            row(format!("{line}联络开关,breaker,10,e{n}|e{},open,,,", (n + FEEDERS) % (STATIONS * FEEDERS)))?;
        }
    }
    Ok(table)
}

/// Feeder faults ten minutes apart. All but the last 300 are closed again after five minutes.
fn faults(graph: &mut Graph, random: &mut StdRng) -> Result<String> {
    let (lexicon, mut log) = (Lexicon::load(&Assets::default())?, String::new());
    for number in 0..EVENTS {
        let feeder = random.random_range(0..STATIONS * FEEDERS);
        let (station, bay) =
            (name(feeder / FEEDERS, 2) + "变", format!("10kV{}线{}", name(feeder, 3), 120 + feeder % FEEDERS));
        let protection = ["过流Ⅰ段保护", "过流Ⅱ段保护", "零序过流保护"][number % 3];
        let lines = [
            (0, protection, "动作"),
            (60, "开关", "分闸"),
            (70, "间隔事故总", "动作"),
            (90, "弹簧未储能", "动作"),
            (300_000, "开关", "合闸"),
        ];
        let mut alarms = Vec::new();
        for (after, signal, status) in lines.into_iter().take(if number + RUNS < EVENTS { 5 } else { 4 }) {
            let time = Time { millis: 1_640_000_000_000 + number as i64 * 600_000 + after, offset: 0 };
            writeln!(log, "{} {station} {bay}{signal} {status}", time.local().format("%F %T%.3f"))?;
            alarms.push(Alarm { time, point: lexicon.point(&station, &format!("{bay}{signal}"), status).into() });
        }
        let event =
            Event { id: EventId(number as u64), ..Event::from_lines(alarms[..4].to_vec()).context("no event")? };
        graph.record(
            &event,
            &Judged { kind: &EventType::LineNoReclose, alerts: true, reviewed: false, equipment: &event.equipment },
        );
        alarms.last().and_then(|alarm| graph.observe(alarm));
    }
    Ok(log)
}

fn once<T>(what: &str, work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let done = work();
    println!("{what:34} {:8.1} ms", start.elapsed().as_secs_f64() * 1e3);
    done
}

fn each<T>(what: &str, mut work: impl FnMut(usize) -> T) {
    let mut times: Vec<f64> =
        (0..RUNS).map(|run| (Instant::now(), black_box(work(run))).0.elapsed().as_secs_f64() * 1e3).collect();
    times.sort_by(f64::total_cmp);
    println!("{what:34} {:8.1} ms median {:6.1} ms p99", times[RUNS / 2], times[RUNS * 99 / 100]);
}

fn main() -> Result<()> {
    let (assets, table, mut random, mut graph) =
        (Assets::default(), grid()?, StdRng::seed_from_u64(1), Graph::default());
    let (ontology, plans, phrases) =
        (Ontology::load(&assets)?, Plans::load(&assets)?, Phrases::load(&assets, Lang::Zh)?);
    let model = once("read the table", || Model::read(vec![("grid.csv".into(), table.clone().into())], &ontology))?;
    once("import it", || graph.import(&model));
    let log = once("make and record the events", || faults(&mut graph, &mut random))?;
    if let Some(folder) = std::env::args().skip(1).find(|argument| !argument.starts_with("--")) {
        std::fs::write(format!("{folder}/grid.csv"), &table)
            .and(std::fs::write(format!("{folder}/alarms.log"), log))?;
    }
    let Changes { entities, cases } = graph.take_changes();
    let (entities, cases): (Vec<_>, Vec<_>) =
        (entities.into_iter().map(|page| page.1).collect(), cases.into_iter().map(|page| page.1).collect());
    let bytes = postcard::to_vec(&(entities, cases))?;
    let graph = once("load its pages", || {
        postcard::from_bytes(&bytes).map(|(entities, cases)| Graph::from_pages(entities, cases))
    })?;
    println!(
        "{} entities, {} events, {} MB",
        graph.ids().count(),
        graph.cases(&Filter::default()).len(),
        bytes.len() >> 20
    );
    let [loads, lines, transformers, stations] =
        [Kind::Load, Kind::Line, Kind::Transformer, Kind::Station].map(|kind| graph.all(kind).collect::<Vec<Id>>());
    let any = |ids: &[Id], run: usize| ids[run * 7919 % ids.len()];
    once("first name", || graph.find("安安变", None));
    once("first typo", || graph.find("按安安线", None));
    once("first path", || graph.supply_path(loads[0]));
    each("name", |run| graph.find(&graph.label(any(&lines, run)), None));
    each("mistyped name", |run| graph.find(&format!("{}现", name(run * 31, 3)), None));
    each("names in a sentence", |run| graph.spot(&format!("{}上个月一共跳过几次闸", graph.label(any(&lines, run)))));
    each("supply path", |run| graph.supply_path(any(&loads, run)));
    each("shortest path", |run| graph.path(any(&loads, run), any(&loads, run + 1), By::Length));
    each("what it feeds", |run| graph.feeds(any(&stations, run)));
    each("line fails, with ties", |run| graph.outage(any(&lines, run), Cause::Fails));
    each("transformer fails, with ties", |run| graph.outage(any(&transformers, run), Cause::Fails));
    each("station fails, with ties", |run| graph.outage(any(&stations, run), Cause::Fails));
    each("a station's faults", |run| {
        graph.cases(&Filter { about: vec![any(&stations, run)], ..Filter::default() }).len()
    });
    each("all faults, newest first", |_| graph.cases(&Filter::default()).len());
    each("weak points", |_| graph.weak_points(&Filter::default(), 20));
    let plan = plans.plan(&EventType::LineNoReclose, "", "", &phrases);
    each("push", |run| graph.push(EventId((EVENTS - 1 - run) as u64), &plan, &phrases));
    each("a station's page", |run| graph.page(&Place::Entity(any(&stations, run)), &phrases));
    each("the page of stations", |_| graph.page(&Place::Stations, &phrases));
    Ok(())
}
