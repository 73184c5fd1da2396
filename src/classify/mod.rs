//! An event's verdict, from the network, the rules and past corrections.

mod verdict;

pub use verdict::{DecidedBy, Verdict};
