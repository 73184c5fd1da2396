//! What importing plans and dispatch text did, and the links that await review.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PlansImported {
    pub plans: usize,
    pub signals: usize,
    /// False if the store had them all already.
    pub changed: bool,
}

/// The counts of orders, outages, faults and notes are of new records.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TextImported {
    pub orders: usize,
    pub outages: usize,
    pub faults: usize,
    pub notes: usize,
    /// Records that were stored already.
    pub known: usize,
    /// Passages that name no station or equipment.
    pub passed_over: usize,
    /// The place and the words of each time that could not be read.
    pub unread_times: Vec<(String, String)>,
    /// Every name that now awaits review, from any import.
    pub doubts: Vec<Doubt>,
}

/// A name in dispatch text that is linked to nothing until someone says what it means.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Doubt {
    pub name: String,
    pub choices: Vec<String>,
    /// The file, line and words of one record that has it.
    pub place: String,
    pub text: String,
}

/// The imported record behind an opening.
#[derive(Serialize)]
pub struct Explanation {
    /// `order` or `outage`.
    pub kind: &'static str,
    pub text: String,
    /// Its file and line.
    pub source: String,
}

/// A record that is no longer stored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Withdrawn {
    /// Its file and line.
    pub place: String,
    pub text: String,
}
