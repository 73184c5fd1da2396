//! `[health]`

use serde::Deserialize;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct HealthLimits {
    pub flood_alarms: u32,
    pub chatter_changes: u32,
    pub standing_hours: u32,
    pub control_circuit_s: u32,
}

impl Default for HealthLimits {
    fn default() -> Self {
        Self { flood_alarms: 10, chatter_changes: 6, standing_hours: 24, control_circuit_s: 30 }
    }
}
