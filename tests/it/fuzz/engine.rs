//! What the engine parses: questions, the socket's frames, and its own files.

use std::fs;
use std::io::{Read, Write};
use std::os::unix::net::UnixStream;

use anyhow::{Result, ensure};
use gridtail::alarm::Format;
use gridtail::chat::Conversation;
use gridtail::engine::api::{
    Cursor, Flag, GraphRequest, Handle, Learn, Query, Questions, Reading, Reply, Request, Subject, Topic,
};
use gridtail::engine::{Client, rebuild};
use gridtail::event::EventType;
use gridtail::graph::view::Place;
use gridtail::text::{Lang, Period, decode};
use serde_json::json;

use super::{Target, fixture};
use crate::engine::{HELLO, frame, setup};
use crate::support::{Site, fixture_path};

/// What a client hears when its request has panicked.
const PANICKED: &str = "internal error";

/// An engine in this process, with a grid, four events and some dispatch text.
fn filled() -> (Site, Client) {
    let site = Site::new();
    let client = Client::connect(setup(&site)).unwrap();
    for (request, name) in [
        (Request::Graph(GraphRequest::Import), "grid.csv"),
        (Request::ImportAlarms(Reading { format: Format::default(), encoding: None }), "alarms.log"),
        (Request::ImportText(Default::default()), "dispatch/outages.csv"),
    ] {
        client.exchange(request, &[fixture_path(name).into()], &mut |_| Ok(())).unwrap();
    }
    (site, client)
}

pub fn questions() -> Target {
    let ((site, client), mut conversation) = (filled(), Conversation::default());
    let read = move |bytes: &[u8]| {
        let (_in_use, text, now) = (&site, decode(bytes).into_owned(), "2024-02-29T00:00:00".parse()?);
        for (at, _) in text.char_indices().take(20) {
            _ = (Period::parse(&text[at..], now), Period::parse_ahead(&text[at..], now));
        }
        let question =
            Questions { texts: vec![(text.clone(), Lang::Zh)], conversation: std::mem::take(&mut conversation) };
        // A question that makes no sense gets an answer too.
        let Reply::Answer(reply) = client.call(Request::Ask(Box::new(question))).unwrap() else { panic!("no answer") };
        client.call(Request::Complete(text)).unwrap();
        conversation = reply.1;
        Ok(())
    };
    let questions = ["kinds", "mended"].map(|name| fixture(&format!("questions/{name}.tsv"))).concat();
    let questions =
        questions.lines().take(300).filter_map(|line| Some(line.split_once('\t')?.0.replace("{last-year}", "2024")));
    let periods = fixture("fuzz/seeds/periods.txt");
    Target { seeds: questions.chain(periods.lines().map(str::to_owned)).map(Vec::from).collect(), read: Box::new(read) }
}

/// One of most kinds, in an order in which each succeeds. None names a path, or starts a long job.
fn valid_requests(client: &Client) -> Vec<Request> {
    let Ok(Reply::Events(events)) = client.call(Request::Events(Query::default())) else { panic!("no events") };
    let Ok(Reply::Alarms(found)) = client.call(Request::Search { query: Query::default(), context: 0 }) else {
        panic!("no alarms")
    };
    let (id, since, until) = (events[0].id, Some(1_709_500_000_000), Some(1_709_800_000_000));
    let around = Cursor { millis: events[0].time.millis, id: 2 };
    let (stations, text) = (vec!["城东变".to_owned()], Some("开关".to_owned()));
    let query = Query { since, until, stations: stations.clone(), text, limit: Some(9), ..Query::default() };
    let handle = |handle| Request::Handle { handle, note: Some("note".to_owned()) };
    vec![
        Request::EventsJson(Query { after: Some(around), ..query.clone() }),
        Request::Search { query: query.clone(), context: 2 },
        Request::Context { around, station: None, lines: 3 },
        Request::Histogram { query: query.clone(), of: Subject::Alarms, buckets: 40 },
        Request::Histogram { query, of: Subject::Events, buckets: 40 },
        Request::Unread { limit: 5 },
        Request::Report { topic: Topic::Shift { since, until, stations }, lang: Lang::En },
        Request::Report { topic: Topic::Fault(id), lang: Lang::Zh },
        Request::Graph(GraphRequest::Page(Place::WeakPoints(since), Lang::En)),
        Request::Graph(GraphRequest::Page(serde_json::from_value(json!({"Entity": 3})).unwrap(), Lang::En)),
        Request::Graph(GraphRequest::Close { event: id, cause: "树障".into(), handling: "试送".into() }),
        Request::Learn(Learn::AddType("our-type".into())),
        handle(Handle::Label(vec![id], EventType::TransformerGas)),
        handle(Handle::Equipment(id, "#2主变".into())),
        handle(Handle::Flag(id, Some(Flag::Maloperation))),
        handle(Handle::Shelve { station: "城东变".into(), text: "#2主变油温高告警".into(), minutes: 30 }),
        handle(Handle::Merge(events[2].id, events[3].id)),
        Request::Undo(None),
        handle(Handle::Make(vec![found[5].alarm.clone()])),
        handle(Handle::Split(id, vec![found[2].alarm.clone()])),
    ]
}

/// An input that does not begin as JSON is sent as it is, frames and all.
pub fn requests() -> Target {
    let (site, client) = filled();
    let call = |request| json!({"Call": {"id": "ID", "operator": "夜班", "request": request}}).to_string().into_bytes();
    let mut seeds: Vec<Vec<u8>> = valid_requests(&client).into_iter().map(call).collect();
    seeds.push([frame(HELLO.as_bytes()), frame(br#"{"Call":{"id":0,"request":"Status"}}"#)].concat());
    let mut id = 0;
    let read = move |bytes: &[u8]| {
        id += 1;
        let (_hosting, mut answer) = (&client, Vec::new());
        let mut stream = UnixStream::connect(site.path("data/socket")).unwrap();
        let numbered = String::from_utf8_lossy(bytes).replace(r#""ID""#, &id.to_string());
        let framed = [frame(HELLO.as_bytes()), frame(numbered.as_bytes())].concat();
        stream.write_all(if bytes.starts_with(b"{") { &framed } else { bytes })?;
        stream.shutdown(std::net::Shutdown::Write)?;
        stream.read_to_end(&mut answer)?;
        let answer = String::from_utf8_lossy(&answer);
        assert!(!answer.contains(PANICKED), "{}", numbered.split_once("request").unwrap_or_default().1);
        ensure!(answer.contains(r#"{"Done":"#), "{answer}");
        Ok(())
    };
    Target { seeds, read: Box::new(read) }
}

/// A rebuild reads the journal and the blocks. A journal's lines get right checksums, so that their JSON is reached.
pub fn store() -> Target {
    let (site, client) = filled();
    valid_requests(&client).into_iter().for_each(|request| drop(client.call(request).unwrap()));
    client.close();
    let (journal, setup) = (site.path("data/journal"), setup(&site));
    let block = site.path("data/blocks").read_dir().unwrap().next().unwrap().unwrap().path();
    let acts = fs::read_to_string(&journal).unwrap();
    let acts: String = acts.split_inclusive('\n').map(|line| &line[9..]).collect();
    let seeds = vec![acts.into_bytes(), fs::read(&block).unwrap()];
    let sound = seeds.clone();
    let read = move |bytes: &[u8]| -> Result<()> {
        let (_in_use, is_journal) = (&site, bytes.starts_with(b"{"));
        let [acts, lines] = if is_journal { [bytes, &sound[1]] } else { [&[], bytes] };
        let checked = |json: &[u8]| [format!("{:08x} ", crc32fast::hash(json)).as_bytes(), json, b"\n"].concat();
        let acts = acts.split(|&byte| byte == b'\n').filter(|line| !line.is_empty());
        fs::write(&journal, acts.flat_map(checked).collect::<Vec<u8>>())?;
        fs::write(&block, lines)?;
        let rebuilt = rebuild(&setup, &mut |_, _| Ok(())).unwrap();
        fs::remove_dir_all(&rebuilt.set_aside)?;
        assert!(rebuilt.status.alarms == 20 || rebuilt.damaged_blocks.len() == 1, "lines are lost without a word");
        ensure!(rebuilt.lost_acts.is_empty() && rebuilt.damaged_blocks.is_empty(), "{:?}", rebuilt.lost_acts);
        Ok(())
    };
    Target { seeds, read: Box::new(read) }
}
