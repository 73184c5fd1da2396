//! A city grid and its protection, as alarm logs with known answers.

pub mod dispatch;
