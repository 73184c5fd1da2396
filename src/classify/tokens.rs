//! An event as the network reads it: a bag of tokens for each line, with no names or numbers.

use crate::alarm::{Alarm, Equipment, Role, Signal, State};
use crate::event::Event;
use crate::text::{Segmenter, is_han};

/// The paper's longest event has 137 lines; past this many, the least telling are left out.
const MOST_LINES: usize = 64;

/// One bag for each line that the network reads. Tokens that start with `@` are the lexicon's hints.
pub fn tokens(event: &Event, segmenter: &Segmenter) -> Vec<Vec<String>> {
    placed_tokens(event, segmenter).into_iter().map(|(_, bag)| bag).collect()
}

/// The same, each with its line's place in the event.
pub fn placed_tokens(event: &Event, segmenter: &Segmenter) -> Vec<(usize, Vec<String>)> {
    let own = event.alarms.iter().map(Alarm::signal).filter(|signal| signal.is_trigger() && !signal.bay.is_empty());
    let own = own.min_by_key(|signal| signal.bay.kind != event.kind).map(|signal| &signal.bay);
    let bag = |at: usize| {
        let (line, signal) = (&event.alarms[at], event.alarms[at].signal());
        let bay = &signal.bay;
        let is_own = own.is_some_and(|own| {
            !bay.key.is_empty() && bay.key == own.key || !bay.breaker.is_empty() && bay.breaker == own.breaker
        });
        let mut bag = line_tokens(signal, segmenter);
        let kind = if is_own && bay.kind == Equipment::Unknown { event.kind } else { bay.kind };
        bag.push(if bay.is_empty() {
            "=station".into()
        } else {
            format!("={kind:?}{}", if is_own { "" } else { " nearby" })
        });
        bag.push(format!("={}", moment(line.time.millis - event.time.millis)));
        if signal.role == Role::Unknown || signal.is_half_known() {
            bag.extend(whole_wording(&signal.wording, segmenter));
        }
        if (signal.is_trigger() || signal.role == Role::Unknown)
            && event.alarms[..at].iter().any(|first| first.point == line.point && first.time != line.time)
        {
            bag.push("=again".into());
        }
        (at, bag)
    };
    telling_lines(event).into_iter().map(bag).collect()
}

/// The tokens of one line by itself.
pub fn line_tokens(signal: &Signal, segmenter: &Segmenter) -> Vec<String> {
    let mut bag: Vec<String> = Vec::with_capacity(16);
    for word in segmenter.words(&signal.wording) {
        bag.push(word.to_owned());
        // A word that was never met still counts through its characters, or its stem.
        if word.starts_with(is_han) && word.chars().nth(1).is_some() {
            bag.extend(word.chars().map(String::from));
        } else if word.len() > 4 && word.is_ascii() {
            bag.push(word[..4].to_owned());
        }
    }
    if let Some(ending) = signal.bay.name_ending() {
        bag.extend(segmenter.words(&ending).into_iter().map(|word| format!("#{word}")));
    }
    bag.push(format!("={:?}", signal.state));
    let marks = [(signal.under_test, "=test"), (signal.commanded, "=commanded"), (signal.phase.is_some(), "=phase")];
    bag.extend(marks.into_iter().filter(|(is_set, _)| *is_set).map(|(_, mark)| mark.to_owned()));
    bag.extend(signal.bay.side.map(|side| format!("={side:?} side")));
    if signal.role != Role::Unknown {
        // Twice, so that a long wording does not drown it in the average.
        bag.extend([format!("@{:?}", signal.role), format!("@{:?} {:?}", signal.role, signal.state)]);
    }
    bag
}

/// Only labelled events give a model this token, so having it shows that the model has learnt what the wording means.
pub fn whole_wording(wording: &str, segmenter: &Segmenter) -> Option<String> {
    Some(segmenter.words(wording).concat()).filter(|words| !words.is_empty()).map(|words| format!("~{words}"))
}

fn moment(after_opening_ms: i64) -> &'static str {
    match after_opening_ms {
        ..-2000 => "earlier",
        // These two are all that a log in whole seconds gives.
        -1000 => "last second",
        0 => "same time",
        -2000..-300 => "leading",
        -300..0 => "just before",
        1..400 => "at once",
        400..4000 => "dead time",
        _ => "later",
    }
}

/// Resets and exact repeats tell nothing of the type, and are half of all lines.
fn telling_lines(event: &Event) -> Vec<usize> {
    let lines = &event.alarms;
    let is_repeat = |at: usize| lines[..at].iter().rev().take(8).any(|earlier| *earlier == lines[at]);
    let mut places: Vec<usize> =
        (0..lines.len()).filter(|&at| lines[at].signal().state != State::Off && !is_repeat(at)).collect();
    if places.len() > MOST_LINES {
        let worth = |signal: &Signal| match signal.role {
            Role::Breaker => 1,
            _ if signal.is_trigger() && signal.role != Role::TripFlag => 0,
            Role::Unknown => 2,
            _ => 3,
        };
        places.sort_by_key(|&at| worth(lines[at].signal()));
        places.truncate(MOST_LINES);
        places.sort_unstable();
    }
    places
}
