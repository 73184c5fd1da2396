//! Protection logic: what the relays and breakers do in each type of event.

mod automation;
mod background;
mod lines;
mod plant;
mod routine;
mod script;
mod switchgear;

pub use background::background;
pub use script::{Episode, Script, Truth};

use crate::alarm::MINUTE_MS as MINUTE;
use crate::event::EventType;

const SECOND: i64 = 1000;

impl Script<'_> {
    /// Plays one event from time 0. Gives `None` if the station has no equipment for it.
    pub fn play(&mut self, kind: &EventType) -> Option<()> {
        match kind {
            EventType::LineReclosed | EventType::LineRecloseFailed | EventType::LineNoReclose => self.line_fault(kind),
            EventType::CapacitorFault | EventType::StationTransformerFault | EventType::ReactorFault => {
                self.shunt_fault(kind)
            }
            EventType::TransformerElectrical | EventType::TransformerGas | EventType::TapChangerGas => {
                self.transformer_fault(kind)
            }
            EventType::BusFault => self.bus_fault(),
            EventType::BreakerFailure => self.breaker_failure(),
            EventType::BackupTrip => self.backup_trip(),
            EventType::SchemeTrip => self.load_shedding(),
            EventType::OtherTrip => self.other_trip(),
            EventType::AutoTransfer | EventType::AutoTransferFailed => self.lost_supply(kind),
            EventType::EarthFault => self.earth_fault(),
            EventType::Switching => self.switching(),
            EventType::MaintenanceTest => self.maintenance_test(),
            EventType::Unknown => self.unexplained_trip(),
            EventType::Site(_) => None,
        }
    }
}
