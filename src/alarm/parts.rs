//! Remembers a province's points in a few bytes each.
//!
//! A point is a place, something said of it, and a text. There are few places and sayings, and the text is in the line.

use std::hash::Hash;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Bay, Point, Signal};

/// Each takes about 20 bytes.
const MOST_POINTS: usize = 1_750_000;
/// Each takes about 300. Only a log of free text has so many.
const MOST_SHARED: usize = 100_000;
const MOST_TEXT_BYTES: usize = 32 << 20;

#[derive(PartialEq, Eq, Hash)]
struct Place {
    station: String,
    station_key: String,
    bay: Bay,
}

#[derive(PartialEq, Eq, Hash)]
struct Saying {
    status: String,
    /// With no bay.
    signal: Signal,
}

/// All of a point but its text.
pub struct Parts {
    place: Arc<Place>,
    saying: Arc<Saying>,
}

impl Parts {
    pub fn station(&self) -> &str {
        &self.place.station
    }

    pub fn status(&self) -> &str {
        &self.saying.status
    }

    pub fn point(&self, text: &str) -> Point {
        let (Place { station, station_key, bay }, Saying { status, signal }) = (&*self.place, &*self.saying);
        Point {
            station: station.clone(),
            station_key: station_key.clone(),
            text: text.to_owned(),
            status: status.clone(),
            signal: Signal { bay: bay.clone(), ..signal.clone() },
        }
    }
}

struct Numbered<T> {
    numbers: FxHashMap<Arc<T>, u32>,
    all: Vec<Arc<T>>,
}

impl<T> Default for Numbered<T> {
    fn default() -> Self {
        Self { numbers: FxHashMap::default(), all: Vec::new() }
    }
}

impl<T: Eq + Hash> Numbered<T> {
    fn number(&mut self, item: T) -> u32 {
        self.numbers.get(&item).copied().unwrap_or_else(|| {
            let (number, item) = (self.all.len() as u32, Arc::new(item));
            self.numbers.insert(item.clone(), number);
            self.all.push(item);
            number
        })
    }
}

#[derive(Clone, Copy)]
struct Brief {
    place: u32,
    saying: u32,
    /// How many bytes of the line's content are before its text, and after. A reading's length changes neither.
    margins: [u16; 2],
}

/// The text is not one stretch of the content.
const NO_MARGINS: [u16; 2] = [u16::MAX; 2];

/// By the key of a line's fields.
#[derive(Default)]
pub struct Briefs {
    /// In halves, as a whole key would be padded.
    briefs: FxHashMap<[u32; 2], Brief>,
    places: Numbered<Place>,
    sayings: Numbered<Saying>,
    /// Those that have no margins.
    texts: FxHashMap<u64, Box<str>>,
    text_bytes: usize,
}

fn halves(key: u64) -> [u32; 2] {
    [key as u32, (key >> 32) as u32]
}

fn margins(content: &str, text: &str) -> Option<[u16; 2]> {
    let before = memchr::memmem::find(content.as_bytes(), text.as_bytes())?;
    Some([before.try_into().ok()?, (content.len() - before - text.len()).try_into().ok()?])
}

impl Briefs {
    /// `content` is that of the line that the point was understood from.
    pub fn keep(&mut self, key: u64, content: &str, point: Point) {
        let shared = self.places.all.len() + self.sayings.all.len();
        if self.briefs.len() >= MOST_POINTS || shared >= MOST_SHARED || self.text_bytes >= MOST_TEXT_BYTES {
            *self = Self::default();
        }
        let Point { station, station_key, text, status, mut signal } = point;
        let margins = margins(content, &text).unwrap_or_else(|| {
            self.text_bytes += text.len() + size_of::<(u64, Box<str>)>();
            self.texts.insert(key, text.into());
            NO_MARGINS
        });
        let place = self.places.number(Place { station, station_key, bay: std::mem::take(&mut signal.bay) });
        self.briefs
            .insert(halves(key), Brief { place, saying: self.sayings.number(Saying { status, signal }), margins });
    }

    /// With its text, which may have another line's reading in it.
    pub fn get<'a>(&'a self, key: u64, content: &'a str) -> Option<(Parts, &'a str)> {
        let Brief { place, saying, margins } = *self.briefs.get(&halves(key))?;
        let text = match margins {
            NO_MARGINS => self.texts.get(&key)?,
            [before, after] => content.get(before.into()..content.len().checked_sub(after.into())?)?,
        };
        let (place, saying) = (self.places.all[place as usize].clone(), self.sayings.all[saying as usize].clone());
        Some((Parts { place, saying }, text))
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use crate::alarm::{Alarm, Format, Lexicon, Parser, Purpose};
    use crate::assets::Assets;
    use crate::text::EncodingGuess;

    /// In batches of three lines.
    fn read(log: &str, purpose: Purpose) -> Vec<Alarm> {
        let lexicon = Arc::new(Lexicon::load(&Assets::default()).unwrap());
        let (mut parser, mut batches) = (Parser::meant_for(purpose, lexicon, &Format::default()).unwrap(), Vec::new());
        let after_line = |parser: &mut Parser, _: &mut Vec<_>| {
            batches.extend(parser.has_gathered(3).then(|| parser.take_alarms()));
            Ok(())
        };
        parser.read(log.as_bytes(), None, &mut EncodingGuess::default(), after_line).unwrap();
        batches.push(parser.take_alarms());
        let stations = batches.iter().flat_map(|batch| batch.by_station());
        stations.flat_map(|(_, lines)| Vec::from_iter(lines.rows.iter().map(|row| lines.alarm(row)))).collect()
    }

    #[test]
    fn a_point_made_from_its_parts_is_the_point_that_was_understood() {
        let said = [
            "城东变 10kV滨河线124开关 分闸",
            "北郊变 10kV滨河线124开关 分闸",
            "城东变 #1主变油温{} 越上限",
            "城东变\t#1主变\t电流 {}\tA相\t越上限",
            "Northgate  Feeder 3 CB124  load {} A  ALARM",
        ];
        let lines =
            ["8.5", "1234.567", "85.25"].iter().flat_map(|reading| said.map(|said| said.replace("{}", reading)));
        let log: String = lines.zip(10..).map(|(line, second)| format!("2024-03-05 08:11:{second} {line}\n")).collect();
        let whole = read(&log, Purpose::Following);
        assert_eq!((whole.len(), read(&log, Purpose::Storing)), (15, whole));
    }
}
