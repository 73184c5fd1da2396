//! What a word of an alarm line can say. `assets/lexicon/terms.tsv` gives each tag its words.

use std::ops::BitOr;

use serde::Deserialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Tag {
    Line,
    Transformer,
    StationTransformer,
    Capacitor,
    Reactor,
    Bus,
    Tie,
    Generator,
    High,
    Middle,
    Low,
    TapChanger,

    Breaker,
    Recloser,
    Isolator,
    /// Low-voltage and building plant, whose switches and trips are not the grid's.
    Auxiliary,
    Setting,
    /// Remote or local: a setting, except in 远方切负荷 or "intertrip from remote end".
    Place,
    Dc,
    Position,
    OpenContact,
    ClosedContact,

    Open,
    Closed,
    Accident,
    Rise,
    Fall,
    Act,
    On,
    Off,
    /// 消失: a reset as a status, a loss inside a name.
    Gone,
    Test,
    Command,
    /// The command itself, as against the movement that it causes.
    Order,
    /// How the change was reported: SOE, 全数据判定.
    Source,

    Protection,
    Trip,
    Overcurrent,
    Distance,
    Differential,
    Accelerated,
    BusProtection,
    /// The bus's protection, unless the line names a bay of its own: arc flash, the lockout relay 86B.
    OrBay,
    BreakerFailure,
    Gas,
    Heavy,
    LightGas,
    Backup,
    Unbalance,
    Overvoltage,
    Undervoltage,
    Scheme,
    OtherProtection,
    /// A state of the plant that trips only where the line says so: 油温高, 压力释放.
    Condition,
    Reclose,
    /// How a reclose or a transfer came out, where the line itself says.
    Failed,
    Succeeded,
    AutoTransfer,
    TripFlag,
    Earth,

    Pickup,
    Alarm,
    Block,
    LockedOut,
    Fault,
    Limit,

    Mechanism,
    ControlCircuit,
    Recorder,
    VoltageLoss,
    Pressure,
    Communication,
    Power,
    Measure,

    Phase,
    Filler,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tags(u128);

impl Tags {
    pub const EQUIPMENT: Self = {
        use Tag::*;
        Self::of(&[Line, Transformer, StationTransformer, Capacitor, Reactor, Bus, Tie, Generator])
    };
    /// Words that can be a line's status.
    pub const STATE: Self = {
        use Tag::*;
        Self::of(&[Open, Closed, OpenContact, ClosedContact, Rise, Fall, Act, On, Off, Gone, Alarm, Trip, Limit])
    };
    /// Protection elements that trip unless the line says otherwise.
    pub const ELEMENT: Self = {
        use Tag::*;
        Self::of(&[Overcurrent, Distance, Differential, Accelerated, BusProtection, BreakerFailure, Gas, Backup])
            .with(Self::of(&[Scheme, OtherProtection]))
    };

    pub const fn of(mut tags: &[Tag]) -> Self {
        let mut bits = 0;
        while let [tag, rest @ ..] = tags {
            bits |= 1 << *tag as u8;
            tags = rest;
        }
        Self(bits)
    }

    pub const fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn has(self, tag: Tag) -> bool {
        self.0 & (1 << tag as u8) != 0
    }

    pub fn any(self, tags: &[Tag]) -> bool {
        self.meets(Self::of(tags))
    }

    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn is_within(self, other: Self) -> bool {
        self.0 & !other.0 == 0
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }
}

impl BitOr for Tags {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.with(other)
    }
}

impl FromIterator<Tags> for Tags {
    fn from_iter<I: IntoIterator<Item = Tags>>(all: I) -> Self {
        all.into_iter().fold(Self::default(), Self::with)
    }
}
