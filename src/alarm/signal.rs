//! What an alarm means: whose signal it is, its role, its state and its level.

use serde::{Deserialize, Serialize};

use crate::text::{Phrases, fold};

/// The meaning of one line's text and status.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Signal {
    pub bay: Bay,
    pub role: Role,
    pub state: State,
    pub level: Level,
    /// Marked 检修 or 调试.
    pub under_test: bool,
    /// Marked as commanded: 遥控, AVC and the like.
    pub commanded: bool,
    /// It says in so many words that something acted or tripped, and is not just the name of a protection.
    pub explicit: bool,
    /// Whether a reclose held, where the line itself says.
    pub held: Option<bool>,
    /// Of one phase only.
    pub phase: Option<char>,
    /// Some or all of its words are not in the lexicon.
    pub partly_unknown: bool,
    /// Its role is the [`Glossary`](super::Glossary)'s guess.
    pub guessed: bool,
    /// The folded text without names, numbers or state: the same for this signal in every bay.
    pub wording: String,
}

/// As much of its bay as one line names. Any part may be missing.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Bay {
    /// The equipment as the line spells it, without its voltage: `滨河线`, `#1主变`.
    pub name: String,
    /// The same for every spelling of the name.
    pub key: String,
    pub kind: Equipment,
    pub kv: Option<u16>,
    /// The breaker's number: `124`.
    pub breaker: String,
    pub side: Option<Side>,
}

impl Bay {
    /// Whether it is named like a piece of plant, not like a feeder, but of a kind that the lexicon lacks.
    pub fn is_unknown_plant(&self) -> bool {
        let is_plant = self.name.contains(['#', '号']) || self.name.ends_with(['柜', '器', '变', '组', '机', '置']);
        self.kind == Equipment::Unknown && is_plant
    }

    /// Where the lexicon cannot tell its kind, the end of its name is the only clue: a word, or two Chinese characters.
    /// Beside a unit's number there is no place's name, so more of it tells: 丙类装置 of 1号丙类装置, or `VAr Unit 1`.
    pub fn name_ending(&self) -> Option<String> {
        let name = (self.kind == Equipment::Unknown).then(|| self.bare_name())?;
        let mut words = name.rsplit(' ').filter(|word| word.chars().nth(1).is_some());
        let word = words.next()?;
        Some(match (word.is_ascii(), self.is_numbered()) {
            (true, true) => words.next().map_or_else(|| word.to_owned(), |before| format!("{before} {word}")),
            (false, false) => word[word.char_indices().nth_back(1)?.0..].to_owned(),
            _ => word.to_owned(),
        })
    }

    pub fn is_numbered(&self) -> bool {
        self.name.contains(|c: char| c.is_numeric() || c == '号')
    }

    /// The folded words of its name, without its number.
    pub fn bare_name(&self) -> String {
        let name = fold(&self.name);
        let words = name.split(|c: char| !c.is_alphabetic()).filter(|word| !matches!(*word, "" | "no"));
        words.collect::<Vec<_>>().join(" ")
    }

    /// Whether the line names neither equipment nor a breaker, and so speaks for the station.
    pub fn is_empty(&self) -> bool {
        self.key.is_empty() && self.breaker.is_empty()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Equipment {
    Line,
    Transformer,
    Bus,
    /// A bus coupler or section breaker.
    Tie,
    Capacitor,
    Reactor,
    /// A station service or earthing transformer.
    StationTransformer,
    Generator,
    #[default]
    Unknown,
}

/// A transformer's winding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Side {
    High,
    Middle,
    Low,
}

impl Side {
    pub fn letters(self) -> &'static str {
        match self {
            Self::High => "HV",
            Self::Middle => "MV",
            Self::Low => "LV",
        }
    }
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, clap::ValueEnum,
)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    /// A circuit breaker's position.
    Breaker,
    /// The position of a disconnector, earth switch or trolley.
    Isolator,

    /// A protection trip that names no element: 保护出口, A相跳闸.
    Protection,
    Overcurrent,
    Distance,
    Differential,
    /// Tripping at once after closing onto a fault: 后加速.
    Accelerated,
    BusProtection,
    BreakerFailure,
    /// Heavy gas in the main tank.
    Gas,
    TapChangerGas,
    Backup,
    Unbalance,
    Overvoltage,
    Undervoltage,
    /// Load shedding, islanding or stability control.
    Scheme,
    /// 三相不一致, 远跳, 冷却器全停 and the like.
    OtherProtection,

    Reclose,
    RecloseBlocked,
    AutoTransfer,
    /// 事故总.
    TripFlag,
    /// An earth fault on an AC bus or feeder.
    Earth,
    /// A remote or automatic command to a breaker.
    Command,
    /// A relay started, and tripped nothing.
    Pickup,

    /// The spring or pump of a breaker that has just moved.
    Mechanism,
    ControlCircuit,
    Recorder,
    VoltageLoss,

    /// A breaker that cannot operate: SF6 or oil pressure lockout.
    Lockout,
    DcLoss,
    LightGas,
    Communication,
    Abnormal,
    Limit,
    Notice,
    /// Wording that is not in the lexicon.
    #[default]
    Unknown,
}

impl Role {
    /// Whether it is a protection that opens breakers.
    pub fn trips(self) -> bool {
        (Self::Protection..=Self::OtherProtection).contains(&self)
    }

    /// Its name for people.
    pub fn name(self, phrases: &Phrases) -> &str {
        let id = serde_json::to_value(self).unwrap_or_default();
        phrases.find(&format!("signal.{}", id.as_str().unwrap_or_default())).unwrap_or_default()
    }

    pub fn is_position(self) -> bool {
        matches!(self, Self::Breaker | Self::Isolator)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum State {
    #[default]
    On,
    Off,
    Open,
    Closed,
    /// An open-position contact dropped, which alone does not prove a close.
    NotOpen,
}

/// 事故, 异常, 越限, 变位 and 告知, worst first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Level {
    Accident,
    Abnormal,
    Limit,
    Position,
    #[default]
    Notice,
}

impl Signal {
    pub fn is_opening(&self) -> bool {
        self.role == Role::Breaker && self.state == State::Open
    }

    pub fn is_closing(&self) -> bool {
        self.role == Role::Breaker && self.state == State::Closed
    }

    pub fn is_trip(&self) -> bool {
        self.role.trips() && self.state == State::On
    }

    pub fn acts(&self, role: Role) -> bool {
        self.role == role && self.state == State::On
    }

    /// Whether the rules go by it, though the lexicon knew only some of its words.
    pub fn is_half_known(&self) -> bool {
        self.is_trigger() && self.partly_unknown && !self.role.is_position()
    }

    /// Whether this line alone opens an event.
    pub fn is_trigger(&self) -> bool {
        match self.role {
            Role::Breaker => self.state == State::Open,
            Role::TripFlag => self.state == State::On && !self.bay.is_empty(),
            Role::Earth | Role::AutoTransfer | Role::Reclose => self.state == State::On,
            _ => self.is_trip(),
        }
    }
}
