//! Tests of the real binary. They are modules of one test program, as each link is slow.
#![allow(clippy::unwrap_used)]

pub mod support;

mod aiml;
mod cli;
mod engine;
mod watch;
