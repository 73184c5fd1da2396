//! `gridtail classify`: one thread reads while the other groups and judges.

mod reading;
mod spool;

use std::sync::Arc;

use anyhow::{Result, anyhow, bail};
use rustc_hash::FxHashMap;

use self::reading::Outcome;
use self::spool::Spool;
use super::{Context, events, logs, output};
use crate::alarm::{Alarm, Alarms};
use crate::classify::{Classifier, EventJson, Memory};
use crate::event::{self, Event, NoGrid, Windows};

pub use logs::Args;

pub fn run(args: Args, context: &Context) -> Result<()> {
    let logs = args.open(context)?;
    let (lexicon, classifier) = context.understanding()?;
    let (lexicon, grouping) = (Arc::new(lexicon), context.config.grouping);
    let (phrases, memory) = (context.phrases()?, context.memory()?);
    let mut spool = Spool::default();
    let judge = |spool: &mut Spool, events: Vec<Event>| {
        events.iter().try_for_each(|event| spool.add(event, &describe(event, &classifier, &memory, context)?))
    };

    let mut windows = Windows::new(grouping);
    let (sender, batches) = crossbeam_channel::bounded::<(u32, Alarms)>(8);
    let outcome: Outcome = std::thread::scope(|scope| {
        let reader =
            scope.spawn(|| reading::read(&logs, &lexicon, phrases, move |file, batch| Ok(sender.send((file, batch))?)));
        classifier.network()?;
        for (file, batch) in batches {
            windows.push(file, batch);
            judge(&mut spool, windows.take_closed(&NoGrid))?;
        }
        reader.join().map_err(|_| anyhow!("reading failed"))?
    })?;
    let disordered = windows.disordered();
    judge(&mut spool, windows.finish(&NoGrid))?;

    // Only the stations whose lines were far out of order are read again, and all the lines of their events held.
    if !disordered.is_empty() {
        spool.drop_stations(disordered.keys());
        let mut held = Vec::new();
        reading::read(&logs, &lexicon, phrases, |file, batch| {
            let triggers: Vec<_> = batch.stations().iter().map(|key| disordered.get(key)).collect();
            let wanted = batch.rows.iter().filter(|row| triggers[row.station()].is_some_and(|it| it.reach(row.millis)));
            held.extend(wanted.map(|row| (file, batch.alarm(row))));
            Ok(())
        })?;
        for lines in by_station(event::once_each(held)) {
            judge(&mut spool, event::group(&lines, &grouping, &NoGrid))?;
        }
    }
    for lines in outcome.pasted.into_iter().flat_map(by_station) {
        judge(&mut spool, event::group_pasted(lines, &grouping))?;
    }

    let mut out = context.output();
    spool.write_in_order(&mut out)?;
    out.finish()?;
    outcome.warnings.iter().for_each(output::warn);
    if !outcome.refusals.is_empty() {
        bail!(outcome.refusals.join("\n"));
    }
    Ok(())
}

fn by_station(lines: Vec<Alarm>) -> impl Iterator<Item = Vec<Alarm>> {
    let mut stations: FxHashMap<String, Vec<Alarm>> = FxHashMap::default();
    for line in lines {
        stations.entry(line.point.station_key.clone()).or_default().push(line);
    }
    stations.into_values()
}

fn describe(event: &Event, classifier: &Classifier, memory: &Memory, context: &Context) -> Result<Vec<u8>> {
    let verdict = classifier.verdict(event, memory)?;
    let mut line = if context.json {
        serde_json::to_vec(&EventJson::new(event, &verdict))?
    } else {
        let Event { id, time, station, equipment, chatter, .. } = event;
        events::line(*id, *time, [station, equipment], &verdict, *chatter, context.phrases()?, std::iter::empty())
            .into()
    };
    line.push(b'\n');
    Ok(line)
}
