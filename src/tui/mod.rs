//! The console: a client of the engine, with no knowledge of grids or faults of its own.
//!
//! `run` turns the terminal, the clock and the engine into messages. `update` changes the `State` and returns effects
//! for `run` to carry out, and `view` draws the state. Neither does any I/O. Each screen is a `Pane`.

mod alarms;
mod calls;
pub mod chat;
mod draw;
pub mod event;
mod frame;
mod grid;
mod handling;
mod health;
mod history;
pub mod keys;
mod model;
mod monitor;
pub mod pane;
mod popup;
mod push;
mod review;
mod run;
mod shift;
mod state;
mod still_out;
mod terminal;
#[cfg(test)]
mod tests;
mod update;
pub mod watch;

pub use popup::Choice;
pub use run::run;
