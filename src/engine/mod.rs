//! Owns the store and the pipeline, behind one API of requests, replies and updates.

pub mod api;
