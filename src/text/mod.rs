//! Text as control rooms write it: decoding, one spelling per name, words, and safe display.

mod columns;
mod cursor;
mod decode;
mod discover;
pub mod document;
mod fold;
mod harmless;
pub mod input;
mod percent;
mod period;
mod phrases;
mod segment;
pub mod table;

pub use columns::columns;
pub use cursor::{Cursor, half_width, is_han};
pub use decode::{EncodingGuess, decode, encoding_named};
pub use discover::{Discovery, NewWord, discover};
pub use fold::{capitalised, fold, fold_into, fold_name};
pub use harmless::harmless;
pub use input::read_text;
pub use percent::percent;
pub use period::Period;
pub use phrases::{Lang, Phrases};
pub use segment::Segmenter;
