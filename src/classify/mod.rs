//! An event's verdict, from the network, the rules and past corrections.

pub mod network;
mod verdict;

pub use verdict::{DecidedBy, Verdict};
