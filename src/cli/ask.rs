//! `gridtail ask`

use std::io::{BufRead, BufReader, Write};

use anyhow::{Context as _, Result};
use once_cell::unsync::OnceCell;

use super::Context;
use super::output::{Output, warn};
use crate::chat::{Answer, Conversation, Shape};
use crate::engine::Part;
use crate::engine::api::{Questions, Reply, Request};
use crate::hook::speak;
use crate::text::{Lang, Phrases, columns, decode, is_han};

/// The rows that are printed as text. JSON has them all.
const PRINTED: usize = 50;
const BAR_CELLS: u64 = 30;
/// Questions in one request.
const AT_ONCE: usize = 256;

#[derive(clap::Args)]
pub struct Args {
    /// In Chinese or English. With `-`, each line of standard input is a question, and may follow up the one before
    #[arg(required = true, value_name = "QUESTION")]
    words: Vec<String>,
    /// The event that "this event" means [default: the latest fault]
    #[arg(long, value_name = "ID")]
    event: Option<crate::event::EventId>,
    /// Also give each answer to the configured speech command
    #[arg(long)]
    speak: bool,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let speech = context.config.console.speak.as_deref().filter(|_| args.speak);
    anyhow::ensure!(
        speech.is_some() || !args.speak,
        "--speak needs a command: set `speak` under [console] in the config file"
    );
    let is_piped = args.words == ["-"];
    let question = args.words.join(" ").replace('\n', " ");
    anyhow::ensure!(!question.trim().is_empty(), "the question is empty");
    let (client, mut out, mut conversation) = (context.client()?, context.output(), Conversation::default());
    args.event.into_iter().for_each(|id| conversation.select(id));
    let phrases = [OnceCell::new(), OnceCell::new()];
    let mut spoken = context.lang;
    let mut ask = |text: &str| {
        let with_lang = |text: &str| {
            spoken = context.chosen_lang.unwrap_or_else(|| language_of(text, spoken));
            (text.to_owned(), spoken)
        };
        let texts: Vec<_> = text.lines().filter(|line| !line.trim().is_empty()).map(with_lang).collect();
        for texts in texts.chunks(AT_ONCE) {
            let request = Questions { texts: texts.to_vec(), conversation: std::mem::take(&mut conversation) };
            let mut langs = texts.iter().map(|&(_, lang)| lang);
            let mut show = |reply: Reply| {
                let Reply::Answer(reply) = reply else { return Err(reply.unexpected()) };
                let ((answer, later), lang) = (*reply, langs.next().unwrap_or(context.lang));
                conversation = later;
                if context.json {
                    out.json(&answer.json())?;
                } else {
                    let phrases = phrases[lang.pick(0, 1)].get_or_try_init(|| Phrases::load(&context.assets, lang))?;
                    print(&answer, phrases, &mut out)?;
                }
                out.flush()?;
                if let Some(Err(error)) = speech.map(|command| speak(command, &answer.text)) {
                    warn(context.phrases()?.fill("chat.speech-failed", &[("error", &error)]));
                }
                Ok(())
            };
            let last = client.exchange(Request::Ask(Box::new(request)), &[], &mut |part| match part {
                Part::Reply(reply) => show(reply),
                _ => Ok(()),
            })?;
            show(last)?;
        }
        Ok(())
    };
    if is_piped { as_lines_come(&mut ask) } else { ask(&question) }?;
    out.finish()
}

/// Gives the whole lines that have come so far, so that a person or a script can wait for each answer.
fn as_lines_come(take: &mut dyn FnMut(&str) -> Result<()>) -> Result<()> {
    let (mut input, mut bytes) = (BufReader::with_capacity(1 << 20, std::io::stdin()), Vec::new());
    loop {
        let more = input.fill_buf().context("cannot read standard input")?;
        let count = more.len();
        bytes.extend_from_slice(more);
        input.consume(count);
        if count == 0 || bytes.ends_with(b"\n") {
            take(&decode(&std::mem::take(&mut bytes)))?;
        }
        if count == 0 {
            return Ok(());
        }
    }
}

/// A Chinese name does not make an English question Chinese, nor a model's English name a Chinese one English.
fn language_of(question: &str, otherwise: Lang) -> Lang {
    let is_word = |word: &&str| word.len() > 2 && word[1..].bytes().all(|byte| byte.is_ascii_lowercase());
    let is_ascii_word = |word: &&str| word.starts_with(|c: char| c.is_ascii_alphabetic()) && is_word(word);
    match question.split([' ', '?', ',']).filter(is_ascii_word).count() {
        0 if question.contains(is_han) => Lang::Zh,
        0 => otherwise,
        words if question.chars().filter(|&c| is_han(c)).count() > 6 * words => Lang::Zh,
        _ => Lang::En,
    }
}

fn print(answer: &Answer, phrases: &Phrases, out: &mut Output) -> Result<()> {
    out.line(&answer.text)?;
    let most = answer.rows.iter().map(|row| row.count()).max().unwrap_or(0).max(1);
    let rows =
        answer.rows.iter().take(PRINTED).zip(1..).filter(|(row, _)| !row.cells.is_empty()).map(|(row, number)| {
            let mut cells: Vec<String> = row.cells.iter().map(|(_, text)| text.clone()).collect();
            match answer.shape {
                Shape::Bars => cells.push("#".repeat((row.count() * BAR_CELLS).div_ceil(most) as usize)),
                Shape::Path | Shape::Steps => cells.insert(0, format!("{number}.")),
                Shape::Table => {}
            }
            cells
        });
    let headings = (answer.shape == Shape::Table && !answer.headings.is_empty()).then(|| answer.headings.clone());
    for line in columns(&headings.into_iter().chain(rows).collect::<Vec<_>>()) {
        out.line(format!("  {line}"))?;
    }
    if let more @ 1.. = answer.total.saturating_sub(PRINTED) {
        out.line(format!("  {}", phrases.fill("chat.more-rows", &[("count", &more)])))?;
    }
    answer.suggestions.iter().try_for_each(|suggestion| out.line(format!("  {suggestion}")))?;
    answer.notes.iter().try_for_each(|note| out.line(note))
}
