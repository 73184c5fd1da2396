//! Writes a simulation as a site's system would: one stream, or a file per alarm, in its encoding.

use std::borrow::Cow;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};

use super::answer::wall;
use super::simulation::{Item, Simulation};

const CHUNK: usize = 64 * 1024;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum TextEncoding {
    #[default]
    #[value(name = "utf-8", alias = "utf8")]
    Utf8,
    #[value(alias = "gb18030")]
    Gbk,
    /// Little-endian, with a byte order mark
    #[value(name = "utf-16", alias = "utf16")]
    Utf16,
}

impl TextEncoding {
    fn encode(self, text: &str) -> Cow<'_, [u8]> {
        match self {
            Self::Utf8 => text.as_bytes().into(),
            Self::Gbk => encoding_rs::GB18030.encode(text).0,
            Self::Utf16 => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        }
    }

    fn opening(self) -> &'static str {
        if self == Self::Utf16 { "\u{feff}" } else { "" }
    }
}

pub enum Output<'a> {
    Stream(&'a mut dyn Write),
    /// A folder that gets one small file per line.
    Spool(&'a Path),
}

impl Simulation {
    /// Writes the log to its end, and the answers as JSON Lines.
    pub fn write(&mut self, mut output: Output, encoding: TextEncoding, answers: &mut dyn Write) -> Result<()> {
        let (mut text, mut line, mut count) = (String::new(), String::new(), 0_u64);
        while let Some(item) = self.advance() {
            let at_ms = match item {
                Item::Answer(answer) => {
                    writeln!(answers, "{}", serde_json::to_string(&answer)?)?;
                    continue;
                }
                Item::Line { at_ms, text } => {
                    text.clone_into(&mut line);
                    at_ms
                }
            };
            if count == 0 || matches!(output, Output::Spool(_)) {
                text += encoding.opening();
                push_lines(&mut text, &self.header(at_ms));
            }
            push_lines(&mut text, &line);
            count += 1;
            match &mut output {
                Output::Spool(folder) => {
                    push_lines(&mut text, &self.footer());
                    let path = folder.join(format!("ALARM_{}_{count:09}.txt", wall(at_ms).format("%Y%m%d%H%M%S")));
                    std::fs::write(&path, encoding.encode(&text))
                        .with_context(|| format!("cannot write {}", path.display()))?;
                }
                Output::Stream(_) if text.len() < CHUNK => continue,
                Output::Stream(out) => out.write_all(&encoding.encode(&text))?,
            }
            text.clear();
        }
        if let (Output::Stream(out), 1..) = (output, count) {
            push_lines(&mut text, &self.footer());
            out.write_all(&encoding.encode(&text))?;
            out.flush()?;
        }
        Ok(answers.flush()?)
    }
}

fn push_lines(text: &mut String, lines: &str) {
    if !lines.is_empty() {
        text.push_str(lines);
        text.push('\n');
    }
}
