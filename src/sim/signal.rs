//! What a substation can report. A dialect gives the words for each.

use serde::Deserialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Signal {
    // Positions, which are open or closed.
    Breaker,
    Pole,
    Disconnector,
    EarthSwitch,
    Trolley,
    MiniatureBreaker,
    // Auxiliary contacts, which are on while the breaker is as they say.
    OpenContact,
    ClosedContact,
    PoleOpenContact,
    // Protection and automation.
    Trip,
    PoleTrip,
    Overcurrent,
    EarthOvercurrent,
    Distance,
    LineDifferential,
    Reclose,
    Accelerate,
    BusDifferential,
    BreakerFailure,
    TransformerDifferential,
    HighBackup,
    LowBackup,
    Gas,
    TapGas,
    CoolerTrip,
    Capacitor,
    Undervoltage,
    StationTransformer,
    Reactor,
    LoadShedding,
    PoleDiscrepancy,
    RemoteTrip,
    TieProtection,
    AutoTransfer,
    BusEarth,
    BayFlag,
    // A dialect may leave out any from here on.
    StationFlag,
    FeederShedding,
    FeederEarth,
    TransferFailed,
    Pickup,
    StartBreakerFailure,
    RecloseBlocked,
    RecloseReady,
    LightGas,
    PressureRelief,
    Spring,
    ControlCircuit,
    Motor,
    Recorder,
    VoltageLoss,
    RemoteControl,
    VoltageControl,
    // Background.
    BayAlarm,
    TransformerAlarm,
    BusAlarm,
    StationAlarm,
    CurrentLimit,
    VoltageLimit,
    TemperatureLimit,
}

impl Signal {
    /// The signals without which some answer could not be read from the log.
    pub const NECESSARY: [Self; 26] = [
        Self::Trip,
        Self::Overcurrent,
        Self::EarthOvercurrent,
        Self::Distance,
        Self::LineDifferential,
        Self::Reclose,
        Self::Accelerate,
        Self::BusDifferential,
        Self::BreakerFailure,
        Self::TransformerDifferential,
        Self::HighBackup,
        Self::LowBackup,
        Self::Gas,
        Self::TapGas,
        Self::CoolerTrip,
        Self::Capacitor,
        Self::Undervoltage,
        Self::StationTransformer,
        Self::Reactor,
        Self::LoadShedding,
        Self::PoleDiscrepancy,
        Self::RemoteTrip,
        Self::TieProtection,
        Self::AutoTransfer,
        Self::BusEarth,
        Self::BayFlag,
    ];

    pub const COUNT: usize = Self::TemperatureLimit as usize + 1;

    pub fn is_position(self) -> bool {
        self <= Self::MiniatureBreaker
    }

    pub fn is_limit(self) -> bool {
        self >= Self::CurrentLimit
    }

    /// From 1 to 5: accident, abnormal, limit, position, notice.
    pub fn level(self) -> usize {
        match self {
            _ if self <= Self::PoleOpenContact => 4,
            _ if self.is_limit() => 3,
            Self::BusEarth => 2,
            _ if self <= Self::FeederShedding => 1,
            Self::Pickup | Self::RecloseReady | Self::Motor | Self::Recorder => 5,
            Self::RemoteControl | Self::VoltageControl => 5,
            _ => 2,
        }
    }
}

/// One line before it is worded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cue {
    /// Milliseconds on the wall clock.
    pub at: i64,
    pub bay: usize,
    pub signal: Signal,
    /// Acting, or closed.
    pub on: bool,
    /// Tells apart the points of one bay that carry the same signal, such as the stages of a relay.
    pub variant: u32,
    /// 0 to 2.
    pub phase: u8,
    /// Which of two duplicated relays: 0 or 1.
    pub set: u8,
    pub mark: Mark,
}

/// What the SCADA system adds to a status.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mark {
    None,
    Test,
    Dead,
    Remark,
    Soe,
}

impl Cue {
    pub fn new(at: i64, bay: usize, signal: Signal, on: bool) -> Self {
        Self { at, bay, signal, on, variant: 0, phase: 0, set: 0, mark: Mark::None }
    }
}
