//! The Grid screen and the push, on the sample grid with the city's failed reclose in it.

use std::sync::LazyLock;

use super::Rig;
use super::city::{City, at};
use crate::alarm::{Alarm, Lexicon};
use crate::assets::Assets;
use crate::engine::api::{ActId, GraphReply, GraphRequest, Reply, Request};
use crate::event::{Event, EventId, EventType};
use crate::graph::model::Model;
use crate::graph::plans::Plans;
use crate::graph::{Closing, Graph, Judged, Ontology};
use crate::text::{Lang, Phrases};

const KIND: EventType = EventType::LineRecloseFailed;

static GRAPH: LazyLock<Graph> = LazyLock::new(|| {
    let (assets, mut graph) = (Assets::default(), Graph::default());
    let table = ("grid.csv".to_owned(), include_bytes!("../../../fixtures/grid.csv").to_vec());
    graph.import(&Model::read(vec![table], &Ontology::load(&assets).unwrap()).unwrap());
    let lexicon = Lexicon::load(&assets).unwrap();
    for (id, days_ago) in [(1, 20), (662, 0)] {
        let lines = City::stormy().alarms.into_iter().filter(|line| line.station == "城东变").map(|line| Alarm {
            time: crate::alarm::Time { millis: line.time.millis - days_ago * crate::alarm::DAY_MS, ..line.time },
            point: lexicon.point(&line.station, &line.text, &line.status).into(),
        });
        let event = Event { id: EventId(id), ..Event::from_lines(lines.collect()).unwrap() };
        graph.record(&event, &Judged { kind: &KIND, alerts: true, reviewed: false, equipment: &event.equipment });
    }
    let closing =
        Closing { cause: "树障".into(), handling: "清除后试送".into(), by: "desk".into(), at: at(0.0) };
    graph.close_case(EventId(1), Some(closing));
    graph
});
static PLANS: LazyLock<Plans> = LazyLock::new(|| Plans::load(&Assets::default()).unwrap());

pub fn answer(request: &GraphRequest, acts: ActId) -> Option<Reply> {
    let phrases = |lang| Phrases::load(&Assets::default(), lang).unwrap();
    Some(match request {
        GraphRequest::Page(place, lang) => Reply::Graph(GraphReply::Page(GRAPH.page(place, &phrases(*lang)))),
        GraphRequest::Push(event, lang) => {
            let plan = PLANS.plan(&KIND, "", "", &phrases(*lang));
            Reply::Graph(GraphReply::Push(GRAPH.push(*event, &plan, &phrases(*lang))))
        }
        GraphRequest::Tick { .. } | GraphRequest::Close { .. } => Reply::Saved { act: acts, events: Vec::new() },
        GraphRequest::Import | GraphRequest::Export(..) => return None,
    })
}

#[test]
fn the_walk_goes_by_name_and_comes_back_to_the_same_row() {
    let mut rig = Rig::stormy();
    let station = rig.press("4 / c d b enter down down").text(80, 24);
    assert!(station.contains("> ├─■ 501开关 ─ #1主变"), "{station}");
    assert!(rig.press("enter").text(80, 24).contains("transformer · 110 kV · rated 20 MW · live"));
    assert_eq!(rig.press("esc").text(80, 24), station);
}

#[test]
fn space_finds_the_next_step_before_it_ticks_and_a_case_closes_with_both_answers() {
    let mut rig = Rig::new(Lang::Zh, City::stormy());
    assert_eq!(rig.press("enter tab space").acts, []);
    rig.press("space o 雷 enter 换 enter");
    let step = PLANS.plan(&KIND, "", "", &rig.state.phrases).steps.remove(0);
    let event = EventId(662);
    let acts = [
        GraphRequest::Tick { event, step, done: true },
        GraphRequest::Close { event, cause: "雷".into(), handling: "换".into() },
    ];
    assert_eq!(rig.acts, acts.map(Request::Graph));
}
