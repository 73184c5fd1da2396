//! Answers questions about the grid and its past.

pub mod aiml;
