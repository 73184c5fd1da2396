//! gridtail turns SCADA alarm logs into classified events.
//!
//! Each module has one job and imports only from those above it.

pub mod text;

pub mod assets;

pub mod onnx;

pub mod alarm;

pub mod tail;

pub mod event;

pub mod classify;

pub mod extract;

pub mod graph;

pub mod chat;

pub mod sim;

pub mod learn;

pub mod hook;

pub mod config;

pub mod store;

pub mod engine;

pub mod tui;

pub mod cli;
