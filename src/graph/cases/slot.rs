//! A case as it is held in memory. Most are never looked at, so each stays packed, at a third of the size, until it is.

use std::sync::OnceLock;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Case;
use crate::event::EventId;
use crate::graph::Id;

/// It is stored as an `Option<Case>`.
#[derive(Clone)]
pub struct Slot {
    /// These are what the cases are indexed and sifted by, without unpacking any.
    pub(super) id: EventId,
    pub(super) station: Id,
    pub(super) equipment: Id,
    pub(super) millis: i64,
    pub(super) alerts: bool,
    packed: Option<Box<[u8]>>,
    unpacked: OnceLock<Box<Case>>,
}

fn unpack(bytes: &[u8]) -> Case {
    postcard::from_bytes(bytes).expect("this process packed it")
}

impl Slot {
    pub(super) fn empty() -> Self {
        let (id, station, equipment) = (EventId(0), Id(0), Id(0));
        Self { id, station, equipment, millis: 0, alerts: false, packed: None, unpacked: OnceLock::new() }
    }

    pub(super) fn new(case: &Case) -> Self {
        let mut packed = Vec::with_capacity(256);
        postcard::to_extend(case, &mut packed).expect("a case is plain data");
        let Case { id, station, equipment, time, alerts, .. } = *case;
        Self { id, station, equipment, millis: time.millis, alerts, packed: Some(packed[..].into()), ..Self::empty() }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.packed.is_none()
    }

    pub(super) fn places(&self) -> impl Iterator<Item = Id> + use<> {
        [self.station].into_iter().chain((self.equipment != self.station).then_some(self.equipment))
    }

    /// It stays unpacked from then on.
    pub(super) fn get(&self) -> Option<&Case> {
        self.packed.as_deref().map(|bytes| &**self.unpacked.get_or_init(|| unpack(bytes).into()))
    }

    /// Leaves it packed.
    pub(super) fn copy(&self) -> Option<Case> {
        self.packed.as_deref().map(unpack)
    }
}

impl Serialize for Slot {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        self.copy().serialize(to)
    }
}

impl<'de> Deserialize<'de> for Slot {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        Ok(Option::deserialize(from)?.as_ref().map_or_else(Self::empty, Self::new))
    }
}
