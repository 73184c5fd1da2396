//! Widgets that are safe with wide characters, hostile text and areas of any size.

mod ascii;
mod canvas;
pub mod chart;
mod cursor;
mod field;
pub mod style;
mod table;
pub mod text;

pub use canvas::{Canvas, Frame, HEADER_ROWS, Spot, cut_bottom, cut_left, cut_right, cut_top};
pub use cursor::Cursor;
pub use field::{Edit, Field};
pub use table::{Column, Row, Table};
