//! Trains the networks with burn, scores them, and writes them as ONNX.

mod batch;
mod calibration;
mod card;
mod dataset;
mod dispatch_log;
mod evaluation;
mod gate;
pub mod layers;
mod library;
pub mod metrics;
mod model;
mod names;
mod retrain;
mod sample;
mod simulated;
mod syllabus;
pub mod tagger;
mod train;
mod vocabulary;
pub mod weights;
mod word2vec;

pub use batch::Noise;
pub use card::card;
pub use dataset::{Dataset, Part};
pub use dispatch_log::{Candidate, DispatchLog};
pub use evaluation::Evaluation;
pub use library::held_out;
pub use model::{Architecture, Epoch, Model, Shape, Size, Training};
pub use names::Names;
pub use retrain::{Report, Retraining};
pub use sample::{Labeller, Sample, type_named};
pub use simulated::{Corpus, Simulated};
pub use syllabus::Syllabus;
pub use train::{Recipe, Watch, train};
pub use vocabulary::Vectors;
pub use word2vec::Word2vec;
