//! The console: a client of the engine, with no knowledge of grids or faults of its own.
//!
//! `run` turns the terminal, the clock and the engine into messages. `update` changes the `State` and returns effects
//! for `run` to carry out, and `view` draws the state. Neither does any I/O. Each screen is a `Pane`.

mod alarms;
pub mod draw;
pub mod event;
mod frame;
mod handling;
mod history;
pub mod keys;
mod monitor;
pub mod pane;
mod popup;
mod shift;
pub mod state;
pub mod terminal;
mod update;
pub mod watch;

pub use popup::Choice;
pub use {frame::view, history::look_up, update::update};
