//! The expert rules, from `assets/rules.toml`: the signals that each type of event must, may and must not show.

use anyhow::Result;
use serde::Deserialize;
use serde::de::IntoDeserializer;

use super::facts::Fact;
use super::{Event, EventType};
use crate::alarm::Equipment;
use crate::assets::Assets;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rules {
    rule: Vec<Rule>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Rule {
    #[serde(rename = "type")]
    kind: EventType,
    #[serde(default)]
    equipment: Vec<Equipment>,
    necessary: Vec<AnyOf>,
    #[serde(default)]
    optional: Vec<AnyOf>,
    #[serde(default)]
    absent: Vec<AnyOf>,
}

/// `differential|gas`.
#[derive(Debug, Deserialize)]
#[serde(try_from = "String")]
struct AnyOf(Vec<(String, Fact)>);

impl TryFrom<String> for AnyOf {
    type Error = String;

    fn try_from(names: String) -> Result<Self, String> {
        let fact = |name: &str| {
            let known = Fact::deserialize(IntoDeserializer::<serde::de::value::Error>::into_deserializer(name));
            let unknown =
                |_| format!("there is no signal named {name:?}; the top of the built-in rules.toml lists them");
            known.map(|fact| (name.to_owned(), fact)).map_err(unknown)
        };
        names.split('|').map(str::trim).map(fact).collect::<Result<_, _>>().map(Self)
    }
}

impl AnyOf {
    fn seen(&self, event: &Event) -> Option<&str> {
        self.0.iter().find(|(_, fact)| event.shows(*fact)).map(|(name, _)| name.as_str())
    }
}

/// A signal that a rule looks for.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, Deserialize)]
pub struct Expected {
    /// A phrase key.
    pub signal: String,
    pub necessary: bool,
    pub seen: bool,
}

impl Rule {
    fn fits_equipment(&self, event: &Event) -> bool {
        self.equipment.is_empty() || self.equipment.contains(&event.kind)
    }

    fn holds(&self, event: &Event) -> bool {
        self.fits_equipment(event)
            && self.necessary.iter().all(|signal| signal.seen(event).is_some())
            && self.absent.iter().all(|signal| signal.seen(event).is_none())
    }
}

impl Rules {
    pub fn load(assets: &Assets) -> Result<Self> {
        assets.read("rules.toml")?.toml()
    }

    /// The type of the first rule that holds.
    pub fn decide(&self, event: &Event) -> Option<EventType> {
        self.rule.iter().find(|rule| rule.holds(event)).map(|rule| rule.kind.clone())
    }

    /// Whether the event's equipment can have that type: a feeder has no capacitor fault.
    pub fn can_befall(&self, event: &Event, kind: &EventType) -> bool {
        self.rule.iter().any(|rule| rule.kind == *kind && rule.fits_equipment(event))
    }

    /// What that type's best fitting rule expects, and which of it the event shows.
    pub fn check(&self, event: &Event, kind: &EventType) -> Vec<Expected> {
        let missing = |rule: &&Rule| {
            (
                !rule.holds(event),
                !rule.fits_equipment(event),
                rule.necessary.iter().filter(|signal| signal.seen(event).is_none()).count(),
            )
        };
        let Some(rule) = self.rule.iter().filter(|rule| rule.kind == *kind).min_by_key(missing) else {
            return Vec::new();
        };
        let signals = rule
            .necessary
            .iter()
            .map(|signal| (signal, true))
            .chain(rule.optional.iter().map(|signal| (signal, false)));
        let expected = |(signal, necessary): (&AnyOf, bool)| {
            let seen = signal.seen(event);
            Expected { signal: format!("signal.{}", seen.unwrap_or(&signal.0[0].0)), necessary, seen: seen.is_some() }
        };
        signals.map(expected).collect()
    }
}
