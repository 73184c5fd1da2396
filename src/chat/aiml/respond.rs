//! Evaluates templates, within limits of depth, work and size.

use std::fmt::Write;

use anyhow::{Result, bail, ensure};
use rustc_hash::FxHashMap;

use super::session::{Session, remember};
use super::template::{Element, Part, Tag};
use super::{Bot, words};
use crate::text::capitalised;

/// Of tags within tags, counted through `<srai>`.
const DEEPEST: usize = 96;
/// Of matching and evaluating, for one reply.
const MOST_STEPS: usize = 1_000_000;
const LONGEST_TEXT: usize = 64 * 1024;
const MOST_PREDICATES: usize = 256;

/// A reply went past one of those limits.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Runaway(String);

/// What `<graph name="…" covers="…">argument</graph>` calls.
pub trait Functions {
    fn call(&mut self, name: &str, covers: Option<&str>, argument: &str) -> Result<String>;
}

pub struct NoFunctions;

impl Functions for NoFunctions {
    fn call(&mut self, name: &str, _: Option<&str>, _: &str) -> Result<String> {
        bail!("there is no graph function named {name}")
    }
}

impl Bot {
    /// Answers each sentence of `input` in turn. One that matches no pattern adds nothing.
    pub fn respond(&self, input: &str, session: &mut Session, functions: &mut dyn Functions) -> Result<String> {
        self.respond_to(input, words::sentences(input), session, functions)
    }

    /// Answers `input` as one sentence, whatever its punctuation.
    pub fn respond_whole(&self, input: &str, session: &mut Session, functions: &mut dyn Functions) -> Result<String> {
        self.respond_to(input, [input].into_iter(), session, functions)
    }

    fn respond_to<'a>(
        &self,
        input: &str,
        sentences: impl Iterator<Item = &'a str>,
        session: &mut Session,
        functions: &mut dyn Functions,
    ) -> Result<String> {
        ensure!(input.len() <= LONGEST_TEXT, "the input is longer than {LONGEST_TEXT} bytes");
        let mut turn = Turn { bot: self, session, functions, steps: MOST_STEPS, depth: 0 };
        let mut response = String::new();
        for sentence in sentences {
            remember(&mut turn.session.inputs, sentence);
            let reply = turn.reply(&self.substitute("input", sentence))?;
            if !response.is_empty() && !reply.is_empty() {
                response.push(' ');
            }
            response += &reply;
        }
        remember(&mut session.requests, input);
        remember(&mut session.responses, &response);
        Ok(response)
    }

    fn substitute(&self, name: &str, text: &str) -> String {
        self.substitutions.get(name).map_or_else(|| text.to_owned(), |table| table.apply(text))
    }

    /// The property, or else the one that holds the default for its kind.
    fn or_default(&self, value: Option<&str>, default: &str) -> String {
        value.or(self.properties.get(default).map(String::as_str)).unwrap_or_default().to_owned()
    }

    fn map(&self, name: &str, key: &str) -> String {
        let step = |by| key.parse::<i64>().ok()?.checked_add(by).map(|number| number.to_string());
        let value = match (self.maps.get(&name.to_lowercase()), name) {
            (Some(map), _) => map.get(&words::key(key)).cloned(),
            (None, "successor") => step(1),
            (None, "predecessor") => step(-1),
            _ => None,
        };
        self.or_default(value.as_deref(), "default-map")
    }
}

struct Turn<'a> {
    bot: &'a Bot,
    session: &'a mut Session,
    functions: &'a mut dyn Functions,
    steps: usize,
    depth: usize,
}

/// What belongs to one category while its template runs.
struct Scope<'a> {
    stars: [Vec<&'a str>; 3],
    vars: FxHashMap<String, String>,
}

impl Turn<'_> {
    fn reply(&mut self, input: &str) -> Result<String> {
        let (that, topic) = (self.session.that(0, 0).to_owned(), self.session.get("topic").unwrap_or("").to_owned());
        self.spend(input.len() + that.len() + topic.len())?;
        let found = self.bot.patterns.find([input, &that, &topic], &mut self.steps);
        self.spend(1)?;
        let Some(found) = found else { return Ok(String::new()) };
        self.trimmed(&self.bot.templates[found.category], &mut Scope { stars: found.stars, vars: FxHashMap::default() })
    }

    fn spend(&mut self, steps: usize) -> Result<()> {
        ensure!(
            self.steps >= steps,
            Runaway(format!("the AIML took more than {MOST_STEPS} steps; look for a loop that never ends"))
        );
        self.steps -= steps;
        Ok(())
    }

    fn text(&mut self, parts: &[Part], scope: &mut Scope) -> Result<String> {
        ensure!(
            self.depth < DEEPEST,
            Runaway(format!("the AIML went more than {DEEPEST} tags deep; look for a <srai> that never ends"))
        );
        self.depth += 1;
        let mut text = String::new();
        for part in parts {
            match part {
                Part::Text(more) if text.ends_with([' ', '\n']) => text += more.trim_start(),
                Part::Text(more) | Part::Verbatim(more) => text += more,
                Part::Element(element) => text += &self.element(element, scope)?,
            }
            ensure!(
                text.len() <= LONGEST_TEXT,
                Runaway(format!("the AIML made a reply longer than {LONGEST_TEXT} bytes"))
            );
        }
        self.spend(1 + parts.len() + text.len() / 16)?;
        self.depth -= 1;
        Ok(text)
    }

    fn trimmed(&mut self, parts: &[Part], scope: &mut Scope) -> Result<String> {
        Ok(self.text(parts, scope)?.trim().to_owned())
    }

    fn attribute(&mut self, element: &Element, name: &str, scope: &mut Scope) -> Result<Option<String>> {
        element.attribute(name).map(|value| self.trimmed(value, scope)).transpose()
    }

    fn element(&mut self, element: &Element, scope: &mut Scope) -> Result<String> {
        match element.tag {
            Tag::Condition => self.condition(element, scope),
            Tag::Random => {
                let count = element.children_tagged(Tag::Item).count();
                let item = element.children_tagged(Tag::Item).nth(rand::random_range(0..count.max(1)));
                item.map_or(Ok(String::new()), |item| self.trimmed(&item.children, scope))
            }
            Tag::Srai => {
                let input = self.text(&element.children, scope)?;
                self.reply(&input)
            }
            _ => {
                let inner = self.text(&element.children, scope)?;
                self.apply(element, &inner, scope)
            }
        }
    }

    /// A tag whose content, `inner`, is evaluated once and first.
    fn apply(&mut self, element: &Element, inner: &str, scope: &mut Scope) -> Result<String> {
        let name = self.attribute(element, "name", scope)?.unwrap_or_default();
        let index = self.attribute(element, "index", scope)?.unwrap_or_default();
        let mut indexes = index.split(',').map(|number| number.trim().parse().map_or(0, |n: usize| n.wrapping_sub(1)));
        let index = indexes.next().unwrap_or(0);
        Ok(match element.tag {
            Tag::Star(part) => scope.stars[part].get(index).copied().unwrap_or_default().to_owned(),
            Tag::That => self.session.that(index, indexes.next().unwrap_or(0)).to_owned(),
            Tag::Input => self.session.inputs.get(index).cloned().unwrap_or_default(),
            Tag::Request => self.session.requests.get(index).cloned().unwrap_or_default(),
            Tag::Response => self.session.responses.get(index).cloned().unwrap_or_default(),
            Tag::Get => self.bot.or_default(self.variable(element, scope)?.flatten().as_deref(), "default-get"),
            Tag::Set => {
                match self.attribute(element, "var", scope)? {
                    Some(var) => drop(scope.vars.insert(var, inner.trim().to_owned())),
                    None => self.session.set(&name, inner.trim()),
                }
                let count = self.session.predicates.len();
                ensure!(
                    count <= MOST_PREDICATES,
                    Runaway(format!("the AIML set more than {MOST_PREDICATES} predicates"))
                );
                inner.trim().to_owned()
            }
            Tag::Bot => self.bot.or_default(self.bot.properties.get(&name).map(String::as_str), "default-property"),
            Tag::Map => self.bot.map(&name, inner.trim()),
            Tag::Substitute(table) => self.bot.substitute(table, inner),
            Tag::Uppercase => inner.to_uppercase(),
            Tag::Lowercase => inner.to_lowercase(),
            Tag::Formal => inner.to_lowercase().split_inclusive(' ').map(capitalised).collect(),
            Tag::Sentence => capitalised(inner.trim()),
            Tag::Explode => {
                inner.chars().filter(|c| c.is_alphanumeric()).map(String::from).collect::<Vec<_>>().join(" ")
            }
            Tag::First => inner.split_whitespace().next().unwrap_or_default().to_owned(),
            Tag::Rest => inner.split_whitespace().skip(1).collect::<Vec<_>>().join(" "),
            Tag::Date => {
                let format = self.attribute(element, "format", scope)?.unwrap_or_else(|| "%Y-%m-%d %H:%M".into());
                let mut date = String::new();
                ensure!(write!(date, "{}", chrono::Local::now().format(&format)).is_ok(), "bad date format {format}");
                date
            }
            Tag::Id => self.session.get("id").unwrap_or("localhost").to_owned(),
            Tag::Size => self.bot.size().to_string(),
            Tag::Version => env!("CARGO_PKG_VERSION").to_owned(),
            Tag::Graph => {
                let covers = self.attribute(element, "covers", scope)?;
                // A graph function does far more work than a tag.
                self.spend(MOST_STEPS / 64)?;
                self.functions.call(&name, covers.as_deref(), inner.trim())?
            }
            Tag::Item => inner.to_owned(),
            Tag::Think | Tag::Loop | Tag::Condition | Tag::Random | Tag::Srai => String::new(),
        })
    }

    /// The value of the variable that `element` names, if it names one.
    fn variable(&mut self, element: &Element, scope: &mut Scope) -> Result<Option<Option<String>>> {
        if let Some(var) = self.attribute(element, "var", scope)? {
            return Ok(Some(scope.vars.get(&var).cloned()));
        }
        Ok(self.attribute(element, "name", scope)?.map(|name| self.session.get(&name).map(str::to_owned)))
    }

    /// Whether `item` applies. It tests its own variable, or else its condition's.
    fn holds(&mut self, item: &Element, condition: &Element, scope: &mut Scope) -> Result<bool> {
        let Some(wanted) = self.attribute(item, "value", scope)? else { return Ok(true) };
        let value = match self.variable(item, scope)? {
            Some(value) => value,
            None => self.variable(condition, scope)?.flatten(),
        };
        self.spend(value.as_ref().map_or(0, String::len) * (1 + wanted.len() / 16))?;
        Ok(match value {
            Some(value) => words::fits(&value, &wanted),
            None => wanted.is_empty() || wanted.eq_ignore_ascii_case("unknown"),
        })
    }

    fn condition(&mut self, condition: &Element, scope: &mut Scope) -> Result<String> {
        let items: Vec<&Element> = match condition.attribute("value") {
            Some(_) => vec![condition],
            None => condition.children_tagged(Tag::Item).collect(),
        };
        let mut text = String::new();
        'again: loop {
            for item in &items {
                if self.holds(item, condition, scope)? {
                    text += &self.text(&item.children, scope)?;
                    if item.children_tagged(Tag::Loop).next().is_some() {
                        continue 'again;
                    }
                    break;
                }
            }
            return Ok(text.trim().to_owned());
        }
    }
}
