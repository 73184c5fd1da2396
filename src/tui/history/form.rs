//! What History is asked to look for.
//!
//! ```text
//!  Text 重合闸            Station 城东      Equipment 滨河线
//!  Time last week                           Type all
//! ```

use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use crate::alarm::{Zone, station_key};
use crate::engine::api::Query;
use crate::event::EventType;
use crate::text::Period;
use crate::tui::draw::{Canvas, Field, Spot, cut_left, cut_top, style};
use crate::tui::keys::Action;
use crate::tui::watch::Watch;

pub(super) const TEXT: usize = 0;
pub(super) const STATION: usize = 1;
const EQUIPMENT: usize = 2;
pub(super) const TIME: usize = 3;
/// The label of each field, and what it says when empty.
const PHRASES: [(&str, &str); 4] = [
    ("history.text", "history.any-text"),
    ("history.station", "history.any"),
    ("history.equipment", "history.any"),
    ("history.time", "history.any-time"),
];

#[derive(Clone, Default, PartialEq)]
pub(super) enum Types {
    #[default]
    All,
    Faults,
    One(EventType),
}

#[derive(Default)]
pub(super) struct Form {
    pub fields: [Field; 4],
    pub typing: Option<usize>,
    pub types: Types,
}

impl Form {
    pub const NAME: &str = "form";

    fn value(&self, field: usize) -> Option<String> {
        Some(self.fields[field].text().trim().to_owned()).filter(|text| !text.is_empty())
    }

    /// `None` while the time is not understood: a search that ignored it would look like an answer.
    pub fn query(&self, watch: &Watch) -> Option<Query> {
        let now = watch.now;
        let period = match self.value(TIME) {
            Some(text) => Some(Period::parse(&text, now.local().naive_local())?),
            None => None,
        };
        let millis = |wall| Zone::Fixed(*now.local().offset()).resolve(wall).millis;
        let stations = self.fields[STATION].text().split([',', '，', '、']).map(str::trim);
        Some(Query {
            since: period.filter(|period| period.has_start()).map(|period| millis(period.from)),
            until: period.filter(|period| period.has_end()).map(|period| millis(period.to)),
            stations: stations
                .filter(|name| !name.is_empty())
                .flat_map(|name| stations_like(name, &watch.stations))
                .collect(),
            equipment: self.value(EQUIPMENT),
            types: if let Types::One(kind) = &self.types { vec![kind.clone()] } else { Vec::new() },
            faults: self.types == Types::Faults,
            text: self.value(TEXT),
            newest_first: true,
            ..Query::default()
        })
    }

    pub fn render(&self, mut area: Rect, canvas: &mut Canvas) {
        let (mut first, mut second) = (cut_top(&mut area, 1), area);
        let third = first.width / 3;
        let places =
            [cut_left(&mut first, third), cut_left(&mut first, third), first, cut_left(&mut second, 2 * third)];
        for (index, (place, (label, hint))) in places.into_iter().zip(PHRASES).enumerate() {
            let (label, typing) = (format!(" {} ", canvas.phrases.get(label)), self.typing == Some(index));
            canvas.field(place, &label, &self.fields[index], &canvas.say(hint), typing);
            canvas.spot(place, Spot::List(Self::NAME, Some(index)));
            if typing {
                canvas.tint(Rect { x: place.x + 1, width: place.width.saturating_sub(2), ..place }, style::TYPED_IN);
            }
        }
        let phrases = canvas.phrases;
        let types = match &self.types {
            Types::All => Span::styled(canvas.say("history.any-type"), style::FAINT),
            Types::Faults => Span::raw(phrases.get("history.faults")),
            Types::One(kind) => Span::raw(kind.name(phrases)),
        };
        canvas.line(
            second,
            Line::from(vec![Span::styled(format!(" {} ", phrases.get("history.type")), style::KEY), types]),
        );
        canvas.spot(second, Spot::Key(Action::Kind));
    }
}

/// The station of that name, or else every one whose name has it, so that results narrow as it is typed.
fn stations_like(name: &str, known: &[String]) -> Vec<String> {
    let key = station_key(name);
    let like: Vec<_> = known.iter().filter(|station| station_key(station).contains(&key)).cloned().collect();
    let is_whole = like.iter().any(|station| station_key(station) == key);
    if is_whole || like.is_empty() { vec![name.to_owned()] } else { like }
}
