//! Routes each request to the code that answers it. It runs on the caller's own thread, with no lock held.

use std::sync::Arc;

use anyhow::Result;

use super::api::{Reply, Request};
use super::events::event_json;
use super::{Call, Engine, Part};

/// Rows in each piece of a long answer.
const PIECE: usize = 512;

pub fn serve(engine: &Arc<Engine>, call: &mut Call, request: Request) -> Result<Reply> {
    Ok(match request {
        Request::Status => Reply::Status(engine.status()?),
        Request::Monitor { stations } => Reply::Monitor(Box::new(engine.monitor(stations)?)),
        Request::Events(query) => in_pieces(call, Reply::Events, |give| engine.each_event(&query, give))?,
        Request::EventsJson(query) => in_pieces(call, Reply::EventsJson, |give| {
            engine.each_event(&query, |row| give((row.cursor(), event_json(engine, &row, &engine.whole(&row)?)?)))
        })?,
        Request::Event(id) => Reply::Event(Box::new(engine.detail(id)?)),
        Request::Search { query, context } => {
            in_pieces(call, Reply::Alarms, |give| engine.search(&query, context, give))?
        }
        Request::Context { around, station, lines } => Reply::Alarms(engine.context(around, station, lines)?),
        Request::Histogram { query, of, buckets } => Reply::Histogram(engine.histogram(query, of, buckets)?),
        Request::Unread { limit } => Reply::Unread(engine.unread(limit)?),
        Request::Health => Reply::Health(Box::new(engine.health()?)),
        Request::StillOut => Reply::StillOut(engine.still_out()?),
        Request::Related(id) => Reply::Events(engine.related(id)?),
        Request::Report { topic, lang } => Reply::Report(engine.report(topic, lang)?),
        Request::Ask(questions) => engine.ask(call, *questions)?,
        Request::Complete(typed) => engine.complete(&typed)?,
        Request::Types => Reply::Types(engine.types()?),
        Request::Stations => Reply::Stations(engine.stations()?),
        Request::Graph(request) => engine.serve_graph(call, request)?,
        Request::Handle { handle, note } => engine.handle(call, handle, note)?,
        Request::Undo(act) => engine.undo(call, act)?,
        Request::Cancel(job) => engine.jobs.cancel(job).map(|()| Reply::Done)?,
        Request::Follow(paths) => engine.follow(&paths).map(|()| Reply::Done)?,
        Request::ImportAlarms(reading) => Reply::Imported(engine.import_alarms(call, &reading)?),
        Request::ImportPlans => Reply::PlansImported(engine.import_plans(call)?),
        Request::Learn(request) => super::learning::serve(engine, call, request)?,
        Request::ImportText(zone) => Reply::TextImported(engine.import_text(call, zone)?),
        Request::Withdraw { place, text } => {
            Reply::Withdrawn(engine.withdraw_records(call, &place, &text.unwrap_or_default())?)
        }
        Request::Doubts => Reply::Doubts(engine.doubts()?),
        Request::Settle { name, meant } => Reply::Doubts(engine.settle_link(call, name, meant)?),
        Request::Backup => engine.backup(call).map(|()| Reply::Done)?,
    })
}

/// Sends all but the last piece as it goes, so that a long answer takes little memory.
fn in_pieces<T>(
    call: &mut Call,
    reply: fn(Vec<T>) -> Reply,
    rows: impl FnOnce(&mut dyn FnMut(T) -> Result<()>) -> Result<()>,
) -> Result<Reply> {
    let mut piece = Vec::new();
    rows(&mut |row| {
        piece.push(row);
        if piece.len() < PIECE { Ok(()) } else { call.send(Part::Reply(reply(std::mem::take(&mut piece)))) }
    })?;
    Ok(reply(piece))
}
