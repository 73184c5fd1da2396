//! Streaming, regrouping and grouping all at once must agree, whatever the lines.

use std::collections::BTreeMap;

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use super::*;
use crate::alarm::Lexicon;
use crate::assets::Assets;

const SIGNALS: [(&str, &str); 14] = [
    ("滨河线124过流Ⅰ段", "动作"),
    ("滨河线124开关", "分闸"),
    ("滨河线124开关", "合闸"),
    ("滨河线124重合闸", "动作"),
    ("318开关", "分闸"),
    ("318开关", "分闸"),
    ("318开关", "合闸"),
    ("#1主变差动", "动作"),
    ("#1主变101开关", "分闸"),
    ("10kV母差保护", "动作"),
    ("10kV备自投", "动作"),
    ("全站事故总", "动作"),
    ("#1主变油温高", "动作"),
    ("甲乙丙", "动作"),
];

/// Bursts of lines with distinct times, in time order.
fn random_lines(lexicon: &Lexicon, random: &mut ChaCha8Rng) -> Vec<Alarm> {
    let mut millis = 1_700_000_000_000;
    let line = |_| {
        let longest = [100, 100, 3000, 40_000, 1_500_000][random.random_range(0..5)];
        millis += random.random_range(1..longest);
        let (text, status) = SIGNALS[random.random_range(0..SIGNALS.len())];
        Alarm { time: Time { millis, offset: 0 }, point: lexicon.point("城东变", text, status).into() }
    };
    (0..80).map(line).collect()
}

fn for_random_logs(check: impl Fn(&mut ChaCha8Rng, Vec<Alarm>, Vec<Event>)) {
    let lexicon = Lexicon::load(&Assets::default()).unwrap();
    for seed in 0..60 {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let lines = random_lines(&lexicon, &mut random);
        let events = group(&lines, &Grouping::default(), &NoGrid);
        check(&mut random, lines, events);
    }
}

fn outline<'a>(events: impl IntoIterator<Item = &'a Event>) -> BTreeMap<(i64, EventId), (usize, u32)> {
    events.into_iter().map(|event| ((event.time.millis, event.id), (event.alarms.len(), event.chatter))).collect()
}

#[test]
fn every_trigger_is_in_exactly_one_event() {
    for_random_logs(|_, lines, events| {
        for line in lines.iter().filter(|line| line.signal().is_trigger()) {
            assert_eq!(events.iter().filter(|event| event.alarms.contains(line)).count(), 1, "{line:?}");
        }
    });
}

#[test]
fn a_stream_gives_the_same_events_despite_one_wrong_time() {
    for_random_logs(|random, mut lines, events| {
        let quiet = lines.iter().find(|line| !line.signal().is_trigger()).unwrap().point.clone();
        lines.insert(10, Alarm { time: Time { millis: 4_000_000_000_000, offset: 0 }, point: quiet });
        let (mut windows, mut streamed) = (Windows::new(Grouping::default()), Vec::new());
        for batch in lines.chunks(random.random_range(1..20)) {
            windows.push(0, batch.iter().cloned().collect());
            streamed.extend(windows.take_closed(&NoGrid));
        }
        assert!(windows.disordered().is_empty());
        streamed.extend(windows.finish(&NoGrid));
        assert_eq!(outline(&streamed), outline(&events));
    });
}

#[test]
fn a_station_that_is_never_quiet_still_gives_events() {
    let point = std::sync::Arc::new(Lexicon::load(&Assets::default()).unwrap().point("城东变", "124速断", "动作"));
    let lines: Vec<Alarm> =
        (0..1000).map(|at| Alarm { time: Time { millis: at * 20_000, offset: 0 }, point: point.clone() }).collect();
    let mut windows = Windows::new(Grouping::default());
    windows.push(0, lines.iter().cloned().collect());
    let mut streamed = windows.take_closed(&NoGrid);
    assert!(streamed.len() > 800);
    streamed.extend(windows.finish(&NoGrid));
    assert_eq!(outline(&streamed), outline(&group(&lines, &Grouping::default(), &NoGrid)));
}

#[test]
fn regrouping_after_each_line_in_any_order_gives_the_same_events() {
    for_random_logs(|random, mut lines, events| {
        rand::seq::SliceRandom::shuffle(&mut lines[..], random);
        let mut stored: Vec<Event> = Vec::new();
        for (index, line) in lines.iter().enumerate() {
            let fetch = |from, to| {
                Ok(lines[..=index].iter().filter(|line| (from..=to).contains(&line.time.millis)).cloned().collect())
            };
            let found = regroup(line.time.millis, line.time.millis, &Grouping::default(), &NoGrid, fetch).unwrap();
            stored.retain(|event| !(found.from..=found.to).contains(&event.time.millis));
            stored.extend(found.events);
        }
        assert_eq!(outline(&stored), outline(&events));
    });
}

#[test]
fn regrouping_a_station_that_is_never_quiet_reads_hours_and_agrees_with_grouping_it_whole() {
    let (lexicon, grouping) = (Lexicon::load(&Assets::default()).unwrap(), Grouping::default());
    let (mut random, mut millis, mut lines) = (ChaCha8Rng::seed_from_u64(1), 1_700_000_000_000, Vec::new());
    let trip = [SIGNALS[0], SIGNALS[1], SIGNALS[2]].map(|(text, status)| lexicon.point("城东变", text, status));
    let trip = trip.map(std::sync::Arc::new);
    for _ in 0..1500 {
        millis += random.random_range(8000..29_000);
        let line =
            |nth: usize| Alarm { time: Time { millis: millis + nth as i64 * 60, offset: 0 }, point: trip[nth].clone() };
        lines.extend([0, 1, 2].map(line));
    }
    let mut stored: Vec<Event> = Vec::new();
    for end in (0..lines.len()).step_by(200).skip(1).chain([lines.len()]) {
        let (from, to) = (lines[end - 200].time.millis, lines[end - 1].time.millis);
        let fetch = |start, stop| {
            assert!(from - start < 4 * crate::alarm::HOUR_MS);
            Ok(lines[..end].iter().filter(|line| (start..=stop).contains(&line.time.millis)).cloned().collect())
        };
        let found = regroup(from, to, &grouping, &NoGrid, fetch).unwrap();
        stored.retain(|event| !(found.from..=found.to).contains(&event.time.millis));
        stored.extend(found.events);
    }
    assert!(stored == group(&lines, &grouping, &NoGrid) && stored.iter().all(Event::shows_trip));
}
