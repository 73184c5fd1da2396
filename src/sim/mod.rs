//! A city grid and its protection, played as alarm logs with known answers.
//!
//! `grid` builds the city, `play` scripts what its relays and breakers do, `noise` spoils the script as a SCADA system
//! would, and `site` words it in a dialect. `Simulation` puts them in time order, and `Score` marks a classifier.

mod answer;
mod chance;
mod demo;
pub mod dispatch;
mod grid;
mod noise;
mod output;
mod pairing;
mod play;
mod schedule;
mod score;
mod settings;
mod signal;
mod simulation;
mod site;
#[cfg(test)]
mod tests;

pub use answer::{Answer, Found};
pub use demo::Demo;
pub use output::{Output, TextEncoding};
pub use pairing::pair;
pub use score::{Score, TypeScore};
pub use settings::{Mix, Noise, Settings};
pub use simulation::{Item, Log, Simulation, run};
pub use site::Dialect;
