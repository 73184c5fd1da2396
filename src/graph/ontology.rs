//! The kinds of entity and the relations between them, with their hierarchy from `assets/ontology.tsv`.

use anyhow::{Result, bail};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::spelling;
use crate::alarm::Equipment;
use crate::assets::Assets;
use crate::text::{Phrases, fold_name};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Station,
    VoltageLevel,
    /// An infeed from the grid above.
    Source,
    Generator,
    /// A neighbouring grid, at the model's boundary.
    Injection,
    Bus,
    Line,
    Transformer,
    StationTransformer,
    Capacitor,
    Reactor,
    Load,
    /// Any other equipment.
    Device,
    Breaker,
    /// Switches load, but clears no fault.
    LoadSwitch,
    Disconnector,
    EarthSwitch,
    Protection,
    Signal,
    Event,
    Phenomenon,
    Cause,
    Plan,
    Document,
    Organisation,
    Person,
}

impl Kind {
    pub fn id(self) -> String {
        serialised(self)
    }

    pub fn name(self, phrases: &Phrases) -> String {
        phrases.get(&format!("kind.{}", self.id())).to_owned()
    }

    pub fn is_switch(self) -> bool {
        (Self::Breaker..=Self::EarthSwitch).contains(&self)
    }

    pub fn is_equipment(self) -> bool {
        (Self::Source..=Self::EarthSwitch).contains(&self)
    }

    /// Whether it may be closed onto a load.
    pub fn switches_load(self) -> bool {
        matches!(self, Self::Breaker | Self::LoadSwitch)
    }

    pub fn supplies(self) -> bool {
        (Self::Source..=Self::Injection).contains(&self)
    }

    /// The kind of equipment that a name's last word says it is.
    pub fn of_name(name: &str) -> Option<Self> {
        const ENDINGS: [(&str, Kind); 15] = [
            ("地刀", Kind::EarthSwitch),
            ("刀闸", Kind::Disconnector),
            ("负荷开关", Kind::LoadSwitch),
            ("开关", Kind::Breaker),
            ("母", Kind::Bus),
            ("线", Kind::Line),
            ("电缆", Kind::Line),
            ("站用变", Kind::StationTransformer),
            ("接地变", Kind::StationTransformer),
            ("主变", Kind::Transformer),
            ("变压器", Kind::Transformer),
            ("电容器", Kind::Capacitor),
            ("电抗器", Kind::Reactor),
            ("发电机", Kind::Generator),
            ("机组", Kind::Generator),
        ];
        let key = spelling::key(name);
        let word = key.trim_end_matches(|c: char| c.is_ascii_digit() || c == '#');
        ENDINGS
            .into_iter()
            .find(|(ending, _)| word.ends_with(ending))
            .map(|(_, kind)| kind)
            .or(key.starts_with("开关").then_some(Self::Breaker))
    }

    pub(super) fn of_equipment(equipment: Equipment) -> Option<Self> {
        IN_ALARMS.into_iter().find(|(known, _)| *known == equipment).map(|(_, kind)| kind)
    }

    pub(super) fn equipment(self) -> Option<Equipment> {
        IN_ALARMS.into_iter().find(|(_, known)| *known == self).map(|(equipment, _)| equipment)
    }
}

const IN_ALARMS: [(Equipment, Kind); 7] = [
    (Equipment::Line, Kind::Line),
    (Equipment::Transformer, Kind::Transformer),
    (Equipment::Bus, Kind::Bus),
    (Equipment::Capacitor, Kind::Capacitor),
    (Equipment::Reactor, Kind::Reactor),
    (Equipment::StationTransformer, Kind::StationTransformer),
    (Equipment::Generator, Kind::Generator),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Relation {
    Contains,
    ConnectsTo,
    /// From a breaker to its bay's equipment.
    Switches,
    ProtectedBy,
    Raises,
    HappenedTo,
    Opened,
    Shows,
    CausedBy,
    HandledBy,
    AppliesTo,
    Mentions,
    Operates,
    TakesOut,
    IssuedBy,
    Describes,
}

impl Relation {
    pub fn id(self) -> String {
        serialised(self)
    }

    pub fn name(self, phrases: &Phrases) -> String {
        phrases.get(&format!("relation.{}", self.id())).to_owned()
    }

    /// Its name as seen from the entity that it points at.
    pub fn inverse_name(self, phrases: &Phrases) -> String {
        phrases.get(&format!("relation.{}.inverse", self.id())).to_owned()
    }
}

fn serialised(variant: impl Serialize) -> String {
    serde_json::to_string(&variant).unwrap_or_default().replace('"', "")
}

pub struct Ontology {
    parents: FxHashMap<String, String>,
    words: FxHashMap<String, Kind>,
}

impl Ontology {
    pub fn load(assets: &Assets) -> Result<Self> {
        let asset = assets.read("ontology.tsv")?;
        let mut ontology = Self { parents: <_>::default(), words: <_>::default() };
        for (line, cells) in asset.rows() {
            match cells[..] {
                ["class", id, parent, ref words @ ..] => {
                    // Parents come first, so the hierarchy has no cycle.
                    if ontology.parents.contains_key(id) || parent != "-" && !ontology.parents.contains_key(parent) {
                        bail!("{}:{line}: list each class once, below its parent", asset.origin);
                    }
                    ontology.parents.insert(id.to_owned(), parent.to_owned());
                    if let Some(kind) = serde_json::from_value(id.into()).ok().filter(|kind: &Kind| kind.is_equipment())
                    {
                        let words = words.iter().flat_map(|words| words.split_whitespace()).chain([id]);
                        ontology.words.extend(words.map(|word| (fold_name(word), kind)));
                    }
                }
                ["relation", _, _, _] => {}
                _ => bail!("{}:{line}: expected a class or a relation, with its cells separated by tabs", asset.origin),
            }
        }
        Ok(ontology)
    }

    /// The kind of equipment that a grid table calls by this word.
    pub fn kind_called(&self, word: &str) -> Option<Kind> {
        self.words.get(&fold_name(word)).copied()
    }

    /// The kind's own class and each one above it.
    pub fn lineage(&self, kind: Kind) -> Vec<&str> {
        let class = |id: &str| self.parents.get_key_value(id);
        std::iter::successors(class(&kind.id()), |(_, parent)| class(parent)).map(|(id, _)| id.as_str()).collect()
    }
}
