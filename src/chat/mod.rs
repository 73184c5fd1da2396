//! Answers questions about the grid and its past.
//!
//! ```text
//! question ─ AIML ─ reading ─ AIML ─ function ─ answer
//! ```
//!
//! A site's own patterns see the question first. The rest is read into standard words and filters, from which the
//! patterns in `assets/aiml` choose a function. Whatever that function would not apply declines the question.

pub mod aiml;
mod answer;
mod completion;
mod conversation;
mod decline;
mod follow_up;
mod functions;
mod reading;
mod sources;

use anyhow::Result;

pub use answer::{Answer, Row, Shape, Target};
pub use completion::completions;
pub use conversation::Conversation;
pub use sources::{Logged, Logs, Review, Sources};

use crate::assets::Assets;
use aiml::Bot;
use decline::Examples;
use functions::Turn;
use reading::{Problem, Terms};

/// In characters.
const LONGEST_QUESTION: usize = 1000;
const SECOND_THOUGHTS: usize = 2;

pub struct Chat {
    bot: Bot,
    terms: Terms,
    examples: Examples,
}

impl Chat {
    pub fn load(assets: &Assets) -> Result<Self> {
        Ok(Self {
            bot: Bot::load(assets, functions::names())?,
            terms: Terms::load(assets)?,
            examples: Examples::load(assets)?,
        })
    }

    pub fn ask(&self, question: &str, conversation: &mut Conversation, sources: &Sources) -> Result<Answer> {
        if question.chars().nth(LONGEST_QUESTION).is_some() {
            return Ok(Answer::plain(sources.phrases.fill("chat.too-long", &[("most", &LONGEST_QUESTION)])));
        }
        conversation.forget_stale(sources.graph);
        let (question, chosen) = conversation.resume(question, sources.graph);
        let attempt = |second_look, skipped| -> Result<_> {
            let (mut turn, mut session) =
                (Turn::new(self, sources, conversation, &chosen), conversation.session.clone());
            (turn.second_look, turn.skipped) = (second_look, skipped);
            let outcome = match self.bot.respond_whole(&question, &mut session, &mut turn) {
                Ok(text) if text.is_empty() => Err(Problem::Unclear(String::new())),
                Ok(text) => Ok(text),
                Err(error) if error.is::<aiml::Runaway>() => Err(Problem::Runaway(error.to_string())),
                Err(error) => Err(error.downcast::<Problem>()?),
            };
            Ok((turn, session, outcome))
        };
        let (mut turn, mut session, mut outcome) = attempt(false, 0)?;
        // On a second look, or led by a later word, it may reach an intent that does account for them all.
        let (misled, is_unclear) = (
            turn.misled,
            matches!(outcome, Err(Problem::Unclear(_) | Problem::UnknownName { .. } | Problem::Needs(_))),
        );
        let thoughts = (0..=SECOND_THOUGHTS).flat_map(|skipped| [(false, skipped), (true, skipped)]).skip(1);
        for (second_look, skipped) in thoughts.filter(|&(_, skipped)| is_unclear && (misled || skipped == 0)) {
            if let (other, remembered, Ok(text)) = attempt(second_look, skipped)? {
                (turn, session, outcome) = (other, remembered, Ok(text));
                break;
            }
        }
        let mut answer = match outcome.clone() {
            Ok(text) => turn.finish(text),
            Err(problem) => decline::answer(&turn, &problem),
        };
        answer.text = turn.with_cautions(answer.text);
        let Turn { reading, shown, .. } = turn;
        conversation.session = session;
        match outcome {
            Ok(_) => conversation.answered(reading, &answer, shown, sources.graph),
            Err(Problem::Ambiguous { ids, .. }) => conversation.asked_back(question, &ids, &chosen, sources.graph),
            Err(_) => conversation.declined(),
        }
        let keys = answer.rows.first().into_iter().flat_map(|row| &row.cells);
        answer.headings = keys.map(|(key, _)| sources.phrases.get(&format!("chat.column.{key}")).to_owned()).collect();
        Ok(answer)
    }
}
