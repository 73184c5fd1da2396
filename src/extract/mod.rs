//! Finds the entities in dispatch text: a character BiLSTM-CRF, helped by a dictionary and patterns.

mod bert;
mod crf;
mod inventory;
mod labelled;
mod rules;
mod sentence;
mod tagger;

use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

pub use bert::Encoder;
pub use crf::{Tags, viterbi};
pub use inventory::Inventory;
pub use labelled::{read_labelled, write_bmes};
pub use rules::Rules;
pub use sentence::{Sentence, Span, plain};
use tagger::Tagger;

use crate::assets::Assets;

/// The kinds that the dictionary and the shipped model know. A site's own model may have others.
pub const KINDS: [&str; 12] = [
    "station",
    "voltage",
    "line",
    "device",
    "state",
    "operation",
    "protection",
    "phenomenon",
    "cause",
    "organisation",
    "person",
    "time",
];

/// The most characters that a network reads at once.
pub const WINDOW: usize = 250;

static SHIPPED: &[u8] = include_bytes!("../../models/entities.onnx");

/// A site's model under this name in its assets folder replaces the shipped one.
const SITE_MODEL: &str = "extract/entities.onnx";

/// `start` and `end` count characters.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entity {
    pub kind: String,
    pub text: String,
    pub start: usize,
    pub end: usize,
}

pub struct Extractor {
    rules: Rules,
    tagger: Option<Tagger>,
}

impl Extractor {
    /// With the given model, or else the site's, or else the shipped one.
    pub fn load(assets: &Assets, model: Option<&Path>) -> Result<Self> {
        let tagger = match model.map(Path::to_owned).or_else(|| assets.site_file(SITE_MODEL)) {
            Some(path) => {
                let bytes = std::fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
                Tagger::load(&bytes).with_context(|| format!("cannot use {} as an entity model", path.display()))?
            }
            None => Tagger::load(SHIPPED)?,
        };
        Ok(Self { rules: Rules::load(assets)?, tagger: Some(tagger) })
    }

    /// The dictionary and patterns decide alone.
    pub fn from_rules(rules: Rules) -> Self {
        Self { rules, tagger: None }
    }

    pub fn spans(&self, text: &[char]) -> Result<Vec<Span>> {
        let text = plain(text);
        let Some(tagger) = &self.tagger else { return Ok(self.rules.guess(&text)) };
        let mut spans = Vec::new();
        for window in windows(&text) {
            let part = &text[window.clone()];
            let found = tagger.tag(part, &self.rules.hints(part))?;
            spans.extend(found.into_iter().map(|span| span.moved(window.start)));
        }
        Ok(spans)
    }

    pub fn entities(&self, line: &str) -> Result<Vec<Entity>> {
        let text: Vec<char> = line.chars().collect();
        let entity = |Span { kind, mut start, mut end }| {
            while start < end && text[start].is_whitespace() {
                start += 1;
            }
            while start < end && text[end - 1].is_whitespace() {
                end -= 1;
            }
            // The network knows Chinese, and may cut an English word anywhere.
            let cuts = |at: usize| {
                at > 0 && text.get(at - 1..=at).is_some_and(|pair| pair.iter().all(char::is_ascii_lowercase))
            };
            (start < end && !cuts(start) && !cuts(end)).then(|| Entity {
                kind,
                text: text[start..end].iter().collect(),
                start,
                end,
            })
        };
        Ok(self.spans(&text)?.into_iter().filter_map(entity).collect())
    }
}

/// `work` done on each item, in order, with a share for every core.
pub fn on_all_cores<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> Result<R> + Sync) -> Result<Vec<R>> {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    std::thread::scope(|scope| {
        let shares = items.chunks(items.len().div_ceil(cores).max(8));
        let work = &work;
        let workers = shares.map(|share| scope.spawn(move || share.iter().map(work).collect::<Result<Vec<_>>>()));
        let mut all = Vec::with_capacity(items.len());
        for worker in workers.collect::<Vec<_>>() {
            all.extend(worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?);
        }
        Ok(all)
    })
}

/// Cuts plain text into pieces that fit the window, at the strongest punctuation that there is.
pub fn windows(text: &[char]) -> Vec<Range<usize>> {
    let mut pieces = Vec::new();
    let mut start = 0;
    while start < text.len() {
        let rest = &text[start..];
        let after = |marks: &str| rest[..WINDOW].iter().rposition(|&c| marks.contains(c)).map(|at| at + 1);
        let length = match rest.len() {
            ..=WINDOW => rest.len(),
            _ => ["。;!?", ",、", " "].into_iter().find_map(after).unwrap_or(WINDOW),
        };
        pieces.push(start..start + length);
        start += length;
    }
    pieces
}
