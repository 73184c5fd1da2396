//! Text as control rooms write it: decoding, one spelling per name, words, and safe display.

mod decode;
mod fold;
mod harmless;
mod phrases;
pub mod table;

pub use decode::{EncodingGuess, decode, read_text};
pub use fold::{fold, fold_into, fold_name};
pub use harmless::harmless;
pub use phrases::{Lang, Phrases};
