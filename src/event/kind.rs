//! The types of event. Their ids are public: JSON, commands and stored labels use them.

use std::fmt;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::alarm::Equipment;
use crate::assets::Assets;
use crate::text::{Lang, Phrases, fold_name};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub enum EventType {
    LineReclosed,
    LineRecloseFailed,
    LineNoReclose,
    CapacitorFault,
    StationTransformerFault,
    TransformerElectrical,
    TransformerGas,
    TapChangerGas,
    BusFault,
    BreakerFailure,
    BackupTrip,
    SchemeTrip,
    OtherTrip,
    ReactorFault,
    AutoTransfer,
    AutoTransferFailed,
    EarthFault,
    Switching,
    MaintenanceTest,
    Unknown,
    /// A type that a site added.
    Site(String),
}

impl EventType {
    /// The paper's nine come first.
    pub const BUILT_IN: [Self; 20] = [
        Self::LineReclosed,
        Self::LineRecloseFailed,
        Self::LineNoReclose,
        Self::CapacitorFault,
        Self::StationTransformerFault,
        Self::TransformerElectrical,
        Self::TransformerGas,
        Self::TapChangerGas,
        Self::BusFault,
        Self::BreakerFailure,
        Self::BackupTrip,
        Self::SchemeTrip,
        Self::OtherTrip,
        Self::ReactorFault,
        Self::AutoTransfer,
        Self::AutoTransferFailed,
        Self::EarthFault,
        Self::Switching,
        Self::MaintenanceTest,
        Self::Unknown,
    ];

    pub fn id(&self) -> &str {
        match self {
            Self::LineReclosed => "line-reclosed",
            Self::LineRecloseFailed => "line-reclose-failed",
            Self::LineNoReclose => "line-no-reclose",
            Self::CapacitorFault => "capacitor-fault",
            Self::StationTransformerFault => "station-transformer-fault",
            Self::TransformerElectrical => "transformer-electrical",
            Self::TransformerGas => "transformer-gas",
            Self::TapChangerGas => "tap-changer-gas",
            Self::BusFault => "bus-fault",
            Self::BreakerFailure => "breaker-failure",
            Self::BackupTrip => "backup-trip",
            Self::SchemeTrip => "scheme-trip",
            Self::OtherTrip => "other-trip",
            Self::ReactorFault => "reactor-fault",
            Self::AutoTransfer => "auto-transfer",
            Self::AutoTransferFailed => "auto-transfer-failed",
            Self::EarthFault => "earth-fault",
            Self::Switching => "switching",
            Self::MaintenanceTest => "maintenance-test",
            Self::Unknown => "unknown",
            Self::Site(id) => id,
        }
    }

    /// Its name for people.
    pub fn name<'a>(&'a self, phrases: &'a Phrases) -> &'a str {
        phrases.find(&format!("type.{self}")).unwrap_or(self.id())
    }

    /// Whether it names a fault. `unknown` does not, though it alerts like one on any sign of a trip.
    pub fn is_fault(&self) -> bool {
        !self.is_routine() && *self != Self::Unknown
    }

    pub fn is_line_fault(&self) -> bool {
        matches!(self, Self::LineReclosed | Self::LineRecloseFailed | Self::LineNoReclose)
    }

    /// Whether it says that nothing is wrong.
    pub fn is_routine(&self) -> bool {
        matches!(self, Self::Switching | Self::MaintenanceTest)
    }

    /// The kind of plant that it is a fault of, where nothing but its name tells that from a feeder.
    pub fn plant(&self) -> Option<Equipment> {
        match self {
            Self::CapacitorFault => Some(Equipment::Capacitor),
            Self::ReactorFault => Some(Equipment::Reactor),
            Self::StationTransformerFault => Some(Equipment::StationTransformer),
            _ => None,
        }
    }

    pub fn is_in_paper(&self) -> bool {
        *self <= Self::BusFault
    }
}

/// Finds a type by what a person would write: its id, or its name in either language, in any case or punctuation.
pub struct TypeNames(Vec<(EventType, [String; 3])>);

impl TypeNames {
    pub fn load(assets: &Assets, types: &[EventType]) -> Result<Self> {
        let (zh, en) = (Phrases::load(assets, Lang::Zh)?, Phrases::load(assets, Lang::En)?);
        let names = |kind: &EventType| (kind.clone(), [kind.id(), kind.name(&zh), kind.name(&en)].map(fold_name));
        Ok(Self(types.iter().map(names).collect()))
    }

    pub fn find(&self, name: &str) -> Result<&EventType> {
        let folded = fold_name(name);
        let types = || self.0.iter().map(|(kind, _)| kind);
        let by_name = || self.0.iter().find(|(_, names)| names.contains(&folded)).map(|(kind, _)| kind);
        types().find(|kind| kind.id() == name).or_else(by_name).with_context(|| {
            let ids = types().map(EventType::id).collect::<Vec<_>>().join(", ");
            format!("there is no event type {name}; the types are {ids}, and `gridtail model add-type` adds one")
        })
    }
}

/// An id that is not built in is taken as a site's.
impl From<&str> for EventType {
    fn from(id: &str) -> Self {
        Self::BUILT_IN.into_iter().find(|known| known.id() == id).unwrap_or_else(|| Self::Site(id.to_owned()))
    }
}

impl From<String> for EventType {
    fn from(id: String) -> Self {
        id.as_str().into()
    }
}

impl From<EventType> for String {
    fn from(kind: EventType) -> Self {
        kind.id().to_owned()
    }
}

impl fmt::Display for EventType {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.id())
    }
}
