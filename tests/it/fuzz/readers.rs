//! The readers of users' files, each with the code that takes what it read.

use std::sync::Arc;

use chrono::NaiveDateTime;
use gridtail::alarm::{self, FileState, Format, Lexicon, Line, Parser, Zone};
use gridtail::assets::{Asset, Assets};
use gridtail::chat::aiml::{Bot, NoFunctions, Session};
use gridtail::classify::{Classifier, EventJson, Memory};
use gridtail::event::{self, EventType, Grouping, NoGrid, TypeNames};
use gridtail::extract::{Extractor, Rules, read_labelled, write_bmes};
use gridtail::graph::model::Model;
use gridtail::graph::plans::{self, Plans};
use gridtail::graph::{Cause, Graph, Ontology, dispatch};
use gridtail::learn::{DispatchLog, Sample};
use gridtail::text::table::DayOrder;
use gridtail::text::{EncodingGuess, Lang, decode, document};

use super::{Target, fixture};
use crate::support::{docx, xlsx_of_rows};

fn fixtures(names: &[&str]) -> Vec<Vec<u8>> {
    names.iter().map(|name| fixture(name).into()).collect()
}

fn zone() -> Zone {
    "Europe/London".parse().unwrap()
}

fn now() -> NaiveDateTime {
    "2024-03-31T01:30:00".parse().unwrap()
}

fn lexicon() -> Lexicon {
    Lexicon::load(&Assets::default()).unwrap()
}

pub fn alarm_logs() -> Target {
    let rows = |name: &str| -> Vec<String> {
        let inputs = |row: &str| Some(row.rsplit_once(" → ")?.0.replace(" ¶ ", "\n").replace('⇥', "\t"));
        fixture(name).lines().skip(1).filter_map(inputs).collect()
    };
    let points = [rows("lines/bays.txt"), rows("lines/signals.txt")].concat();
    let line = |point: &String| format!("2024-03-05 08:11:02 城东变 {}\n", point.replace('|', " "));
    let logs = points.chunks(3).map(|points| points.iter().map(line).collect());
    let seeds = logs
        .chain(rows("lines/formats.txt"))
        .chain(["alarms.log", "fuzz/seeds/web.xls", "fuzz/seeds/reply.json"].map(fixture))
        .map(Vec::from)
        .collect();
    let mut parser = Parser::new(Arc::new(lexicon()), &Format { zone: zone(), ..Format::default() }).unwrap();
    let classifier = Classifier::load(&Assets::default(), None).unwrap();
    let read = move |bytes: &[u8]| {
        let mut alarms = Vec::new();
        let mut keep = |line| alarms.extend(if let Line::Alarm(alarm) = line { Some(alarm) } else { None });
        parser.begin(FileState::default());
        alarm::lines(bytes, None, &mut EncodingGuess::default(), |number, line, _| {
            parser.push(number, line, &mut keep);
            Ok(())
        })?;
        parser.finish(&mut keep);
        for station in alarms.chunk_by(|a, b| a.point.station_key == b.point.station_key) {
            for event in event::group(station, &Grouping::default(), &NoGrid) {
                serde_json::to_vec(&EventJson::new(&event, &classifier.verdict(&event, &Memory::default())?))?;
            }
        }
        Ok(())
    };
    Target { seeds, read: Box::new(read) }
}

/// The XML is changed before it is zipped, or the archive's checksums would refuse nearly every input.
pub fn documents() -> Target {
    let read = |bytes: &[u8]| {
        let xml = decode(bytes);
        let file = match () {
            () if xml.contains("<row") => xlsx_of_rows(&xml),
            () if xml.contains("<w:") => docx(&xml),
            () => bytes.to_vec(),
        };
        let lines = document::outline("a", &file)?;
        let cells = lines.iter().flat_map(|line| line.text.split('\t'));
        cells.for_each(|cell| drop(DayOrder::of([cell]).year_first(cell)));
        Ok(())
    };
    Target {
        seeds: fixtures(&[
            "fuzz/seeds/sheet.xml",
            "fuzz/seeds/word.xml",
            "fuzz/seeds/web.xls",
            "fuzz/seeds/faults.csv",
        ]),
        read: Box::new(read),
    }
}

/// Delimited tables of every kind go through the same code as these.
pub fn grids() -> Target {
    let ontology = Ontology::load(&Assets::default()).unwrap();
    let read = move |bytes: &[u8]| {
        let mut graph = Graph::default();
        graph.import(&Model::read(vec![("a".to_owned(), bytes.to_vec())], &ontology)?);
        for id in graph.ids().step_by(5).take(10) {
            drop((graph.outage(id, Cause::Opens), graph.restore(id), graph.supply_path(id), graph.breakers_of(id)));
        }
        Ok(())
    };
    let seeds = fixtures(&["grid.csv", "questions/grid-en.csv", "fuzz/seeds/grid-zh.csv", "fuzz/seeds/cgmes.xml"]);
    Target { seeds, read: Box::new(read) }
}

pub fn dispatch_text() -> Target {
    let extractor = Extractor::load(&Assets::default(), None).unwrap();
    let by_rules = Extractor::from_rules(Rules::load(&Assets::default()).unwrap());
    let grid = vec![("grid.csv".to_owned(), fixture("grid.csv").into())];
    let grid = Model::read(grid, &Ontology::load(&Assets::default()).unwrap()).unwrap();
    let read = move |bytes: &[u8]| {
        // The network is the slower by far.
        let extractor = if bytes.len().is_multiple_of(4) { &extractor } else { &by_rules };
        let mut records = dispatch::read("a", bytes, extractor, zone(), now())?.records;
        let mut graph = Graph::default();
        graph.import(&grid);
        graph.file_records(&mut records, |_| None);
        dispatch::Dispatch::new(records).outages(0, i64::MAX);
        Ok(())
    };
    let seeds =
        fixtures(&["dispatch/log.txt", "dispatch/outages.csv", "fuzz/seeds/forms.txt", "fuzz/seeds/faults.csv"]);
    Target { seeds, read: Box::new(read) }
}

pub fn plans() -> Target {
    let read = |bytes: &[u8]| {
        let book = plans::read("a", bytes, &Assets::default(), &[])?;
        let mut plans = Plans::load(&Assets::default())?;
        plans.add(book);
        plans.guidance(&decode(&bytes[..bytes.len().min(60)]), Lang::Zh);
        Ok(())
    };
    Target { seeds: fixtures(&["dispatch/plans.csv", "fuzz/seeds/guide.txt"]), read: Box::new(read) }
}

/// Exported labels, dispatch logs, and sentences with their entities. Each reader sees every input.
pub fn labels() -> Target {
    let (lexicon, mut log) = (lexicon(), DispatchLog::new(&Assets::default(), &EventType::BUILT_IN).unwrap());
    let types = TypeNames::load(&Assets::default(), &EventType::BUILT_IN).unwrap();
    let read = move |bytes: &[u8]| {
        let samples = Sample::read_all("a", bytes, &types);
        samples.iter().flatten().for_each(|sample| drop((sample.id(), sample.time(), sample.event(&lexicon))));
        let sentences = read_labelled(&decode(bytes), "a");
        sentences.iter().flatten().for_each(|sentence| write_bmes(sentence, &mut std::io::sink()).unwrap());
        log.entries.clear();
        let logged = log.read("a", bytes, now());
        log.pair(&[], &lexicon);
        samples.map(drop).or(sentences.map(drop)).or(logged)
    };
    let mut seeds = fixtures(&["fuzz/seeds/labels.jsonl", "fuzz/seeds/faults.csv"]);
    seeds.push(fixture("dispatch/prose.txt").split_inclusive('\n').take(3).collect::<String>().into());
    seeds.push("-DOCSTART- O\n\n城 B-s\n东 M-s\n站 E-s\n  O\n1\tS-n\n\n拉开 v B_op\n滨 I-line\n".into());
    Target { seeds, read: Box::new(read) }
}

pub fn aiml() -> Target {
    let read = |bytes: &[u8]| {
        let (mut bot, mut session) = (Bot::default(), Session::default());
        bot.learn(&Asset { origin: "a".into(), text: decode(bytes).into_owned().into() })?;
        for input in ["tell Ann about 124. 滨河线跳闸", "yes", "count", "", "#1主变"] {
            bot.respond(input, &mut session, &mut NoFunctions).ok();
        }
        Ok(())
    };
    Target { seeds: fixtures(&["fuzz/seeds/tags.aiml"]), read: Box::new(read) }
}
