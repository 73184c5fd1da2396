//! Tests of the real binary. They are modules of one test program, as each link is slow.
#![allow(clippy::unwrap_used)]

pub mod support;
pub mod terminal;

mod aiml;
mod chat;
mod classify;
mod cli;
mod console;
mod dispatch;
mod docs;
mod engine;
mod fuzz;
mod grid;
mod layers;
mod learning;
mod manual;
mod over_ssh;
mod simulate;
mod watch;
