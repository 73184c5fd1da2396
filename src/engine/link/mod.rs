//! The API between processes: a Unix socket in the data folder, with one connection for each request.

mod access;
mod accounts;
mod client;
mod connection;
mod exchange;
mod host;
mod service;
mod socket;
mod upload;
mod watch;
mod wire;

pub use client::Client;
pub use exchange::Part;
pub use service::run_service;
pub(super) use wire::{Answer, Ask, Frame, Wire, encode};
