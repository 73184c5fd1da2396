//! An event's verdict, from the network, the rules and past corrections.

mod classifier;
mod json;
mod memory;
pub mod network;
mod tokens;
mod verdict;
mod weights;

pub use classifier::{Classifier, SHIPPED};
pub use json::EventJson;
pub use memory::Memory;
pub use tokens::{line_tokens, tokens};
pub use verdict::{DecidedBy, Verdict};
