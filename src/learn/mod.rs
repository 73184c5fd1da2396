//! Trains the networks with burn, scores them, and writes them as ONNX.

mod batch;
mod calibration;
mod dataset;
pub mod layers;
pub mod metrics;
mod model;
pub mod tagger;
mod train;
mod vocabulary;
pub mod weights;
mod word2vec;

pub use batch::Noise;
pub use dataset::{Dataset, Part};
pub use model::{Architecture, Epoch, Model, Shape, Size, Training};
pub use train::{Recipe, Watch, train};
pub use vocabulary::Vectors;
pub use word2vec::Word2vec;
