//! A frozen BERT encoder, read from safetensors and run by tract.

mod convert;
mod fetch;

use std::path::Path;

use anyhow::{Context, Result, ensure};
use rustc_hash::FxHashMap;
use safetensors::SafeTensors;
use tract_onnx::prelude::*;

use self::convert::Config;
use super::WINDOW;
use crate::text::read_text;

const FILES: [&str; 3] = ["config.json", "vocab.txt", "model.safetensors"];

pub struct Encoder {
    /// The name or whole path to load it by again.
    pub source: String,
    network: Arc<TypedSimplePlan>,
    width: usize,
    characters: FxHashMap<char, i64>,
    /// `[CLS]`, `[SEP]` and `[UNK]`.
    marks: [i64; 3],
}

impl Encoder {
    /// From a folder, or else from Hugging Face by name.
    pub fn load(source: &str) -> Result<Self> {
        let load = || match Path::new(source) {
            folder if folder.is_dir() => Self::read(folder, folder.canonicalize()?.display().to_string()),
            _ => Self::read(&fetch::cached(source)?, source.to_owned()),
        };
        load().with_context(|| format!("cannot load the encoder {source}"))
    }

    fn read(folder: &Path, source: String) -> Result<Self> {
        let [config, vocabulary, weights] = FILES.map(|name| folder.join(name));
        let config: Config = serde_json::from_str(&read_text(&config)?).context("config.json is not BERT's")?;
        ensure!(config.max_position_embeddings >= WINDOW + 2, "it reads fewer than {WINDOW} characters at once");
        let vocabulary = read_text(&vocabulary)?;
        let tokens = || vocabulary.lines().zip(0..);
        let mark = |name| Some(tokens().find(|&(token, _)| token == name)?.1);
        let [Some(first), Some(last), Some(unknown)] = ["[CLS]", "[SEP]", "[UNK]"].map(mark) else {
            anyhow::bail!("vocab.txt lacks [CLS], [SEP] or [UNK]");
        };
        let characters = tokens().filter_map(|(token, id)| Some((token.parse().ok()?, id))).collect();
        let model = {
            let bytes = std::fs::read(&weights).with_context(|| format!("cannot read {}", weights.display()))?;
            let tensors =
                SafeTensors::deserialize(&bytes).with_context(|| format!("{} is damaged", weights.display()))?;
            convert::to_onnx(&config, &tensors)?
        };
        let network = tract_onnx::onnx().model_for_proto_model(&model)?;
        drop(model);
        let network = network.into_optimized()?.into_runnable()?;
        Ok(Self { source, network, width: config.hidden_size, characters, marks: [first, last, unknown] })
    }

    pub fn width(&self) -> usize {
        self.width
    }

    /// A row of `width` for each character of plain text. Each character is one token, so rows and tags line up.
    pub fn encode(&self, text: &[char]) -> Result<Vec<f32>> {
        let [first, last, unknown] = self.marks;
        let known = text.iter().map(|c| self.characters.get(c).copied().unwrap_or(unknown));
        let tokens: Vec<i64> = [first].into_iter().chain(known).chain([last]).collect();
        let positions: Vec<i64> = (0..tokens.len() as i64).collect();
        let output = self.network.run(tvec![tensor1(&tokens).into(), tensor1(&positions).into()])?;
        Ok(output[0].try_as_plain_ram()?.as_slice::<f32>()?[self.width..][..text.len() * self.width].to_vec())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(serde::Deserialize)]
    struct Reference {
        text: String,
        rows: Vec<Vec<f32>>,
    }

    /// `benches/peers/bert_reference.py` writes `reference.json` with transformers. GRIDTAIL_TEST_BERT may name
    /// another folder that has one.
    #[test]
    fn the_encoder_agrees_with_transformers() {
        let folder = std::env::var("GRIDTAIL_TEST_BERT").unwrap_or("./fixtures/tiny-bert".to_owned());
        let encoder = Encoder::load(&folder).unwrap();
        let references = read_text(&Path::new(&folder).join("reference.json")).unwrap();
        for Reference { text, rows } in serde_json::from_str::<Vec<Reference>>(&references).unwrap() {
            let (ours, theirs) = (encoder.encode(&text.chars().collect::<Vec<_>>()).unwrap(), rows.concat());
            assert_eq!(ours.len(), theirs.len());
            let furthest = ours.iter().zip(theirs).map(|(a, b)| (a - b).abs()).max_by(f32::total_cmp).unwrap();
            println!("{text}: at most {furthest:e} apart");
            assert!(furthest < 1e-3);
        }
    }
}
