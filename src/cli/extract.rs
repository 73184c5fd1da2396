//! `gridtail extract`: the entities in each line of dispatch text.

use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;

use super::{Context, input};
use crate::extract::{Entity, Extractor, Rules, on_all_cores};
use crate::text::document;

/// Lines tagged between one write and the next.
const AT_ONCE: usize = 2048;

#[derive(clap::Args)]
pub struct Args {
    /// Text, CSV, xlsx or docx files, or folders of them; `-` is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    method: Method,
}

#[derive(clap::Args)]
pub struct Method {
    /// A model from `gridtail entities train` [default: the site's, or else the shipped one]
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
    /// Use the dictionary and patterns alone
    #[arg(long, conflicts_with = "model")]
    rules: bool,
}

impl Method {
    pub fn load(&self, context: &Context) -> Result<Extractor> {
        if self.rules {
            return Ok(Extractor::from_rules(Rules::load(&context.assets)?));
        }
        Extractor::load(&context.assets, self.model.as_deref())
    }
}

#[derive(Serialize)]
struct Tagged<'a> {
    text: &'a str,
    entities: Vec<Entity>,
}

impl Tagged<'_> {
    /// The notation that `gridtail entities train` reads back.
    fn marked(&self) -> String {
        let mut entities = self.entities.iter().peekable();
        let mut marked = String::new();
        for (at, c) in self.text.chars().enumerate() {
            if let Some(entity) = entities.peek().filter(|entity| entity.start == at) {
                marked += &format!("[{}:", entity.kind);
            }
            marked.push(match c {
                '[' => '［',
                ']' => '］',
                _ => c,
            });
            marked.extend(entities.next_if(|entity| entity.end == at + 1).map(|_| ']'));
        }
        marked
    }
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let extractor = args.method.load(context)?;
    let mut out = context.output();
    for path in input::files(&args.files)? {
        let lines = document::lines(&path.display().to_string(), &input::read(&path)?)?;
        for lines in lines.chunks(AT_ONCE) {
            for (line, entities) in lines.iter().zip(on_all_cores(lines, |line| extractor.entities(&line.text))?) {
                let tagged = Tagged { text: &line.text, entities };
                out.row(&tagged, || tagged.marked())?;
            }
        }
    }
    out.finish()
}
