//! Writes ONNX files, and opens them for tract.

mod file;
mod graph;
mod matrix;

pub use file::ModelFile;
pub use graph::{Attribute, DataType, Dim, Graph};
pub use matrix::Matrix;
