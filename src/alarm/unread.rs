//! A line that is no alarm, and why.

use serde::{Deserialize, Serialize};

use super::LONGEST_ALARM_BYTES;
use crate::text::Phrases;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Unread {
    pub number: u64,
    pub text: String,
    pub why: Why,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Why {
    NoTime,
    NoSeconds,
    ImpossibleTime,
    AmbiguousDate,
    NoText,
    BadJson,
    NotLayout,
    TooLong,
    Garbled,
}

impl Why {
    pub fn describe(self, phrases: &Phrases) -> String {
        let key = match self {
            Self::NoTime => "unread.no-time",
            Self::NoSeconds => "unread.no-seconds",
            Self::ImpossibleTime => "unread.impossible-time",
            Self::AmbiguousDate => "unread.ambiguous-date",
            Self::NoText => "unread.no-text",
            Self::BadJson => "unread.bad-json",
            Self::NotLayout => "unread.not-layout",
            Self::TooLong => "unread.too-long",
            Self::Garbled => "unread.garbled",
        };
        phrases.fill(key, &[("most", &LONGEST_ALARM_BYTES)])
    }
}
