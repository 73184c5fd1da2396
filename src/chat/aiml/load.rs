//! Reads an AIML file's categories.

use anyhow::{Error, Result, anyhow};
use roxmltree::{Document, Node};

use super::patterns::{CARET, DIVIDER, HASH, PRIORITY, STAR, Symbol, UNDERSCORE};
use super::{Bot, template, words};
use crate::assets::Asset;

/// Matching recurses once for each word of a pattern.
const LONGEST_PATH: usize = 128;

pub struct Source<'a> {
    origin: &'a str,
}

impl Source<'_> {
    pub fn error(&self, node: Node, problem: &str) -> Error {
        anyhow!("{}:{}: {problem}", self.origin, node.document().text_pos_at(node.range().start).row)
    }
}

impl Bot {
    /// Adds a file's categories. Sets may come later, but the properties that its patterns name must be there.
    pub fn learn(&mut self, asset: &Asset) -> Result<()> {
        let source = Source { origin: &asset.origin };
        let document = Document::parse(&asset.text).map_err(|error| anyhow!("{}: {error}", place(&error, asset)))?;
        let root = document.root_element();
        if !root.has_tag_name("aiml") {
            return Err(source.error(root, "expected <aiml>"));
        }
        for node in root.children().filter(Node::is_element) {
            if node.has_tag_name("topic") {
                let name = node.attribute("name").ok_or_else(|| source.error(node, "<topic> needs a name"))?;
                for category in node.children().filter(Node::is_element) {
                    self.category(&source, category, name)?;
                }
            } else {
                self.category(&source, node, "*")?;
            }
        }
        Ok(())
    }

    fn category(&mut self, source: &Source, category: Node, topic: &str) -> Result<()> {
        if !category.has_tag_name("category") {
            return Err(source.error(category, &format!("expected <category>, not <{}>", category.tag_name().name())));
        }
        let child = |name: &str| category.children().find(|node| node.has_tag_name(name));
        let needed = |name| child(name).ok_or_else(|| source.error(category, &format!("<category> needs a <{name}>")));
        let mut path = Vec::with_capacity(16);
        self.pattern(source, needed("pattern")?, &mut path)?;
        for (name, default) in [("that", "*"), ("topic", topic)] {
            path.push(DIVIDER);
            match child(name) {
                Some(node) => self.pattern(source, node, &mut path)?,
                None => self.pattern_text(default, &mut path),
            }
        }
        if path.len() > LONGEST_PATH {
            return Err(source.error(category, &format!("the pattern has more than {LONGEST_PATH} words")));
        }
        for call in category.descendants().filter(|node| node.has_tag_name("graph")) {
            if let Some(name) = call.attribute("name").filter(|name| !self.functions.contains(name)) {
                let known = self.functions.join(", ");
                return Err(source.error(call, &format!("there is no graph function named {name}; there are {known}")));
            }
        }
        self.templates.push(template::read(source, needed("template")?)?);
        self.patterns.insert(&path, self.templates.len() - 1);
        Ok(())
    }

    fn pattern(&mut self, source: &Source, pattern: Node, path: &mut Vec<Symbol>) -> Result<()> {
        for node in pattern.children().filter(|node| node.is_text() || node.is_element()) {
            let text = node.attribute("name").or(node.attribute("words")).or(node.text()).unwrap_or_default().trim();
            match node.tag_name().name() {
                "" => self.pattern_text(text, path),
                "set" => path.push(self.patterns.set(text)),
                "iset" => {
                    // Its members are its name, so equal lists share one branch.
                    self.patterns.add_set(text, text.split([',', '，']));
                    path.push(self.patterns.set(text));
                }
                "bot" => {
                    let value = self.properties.get(text).cloned();
                    self.pattern_text(value.as_deref().unwrap_or(text), path);
                }
                other => return Err(source.error(node, &format!("a pattern cannot hold <{other}>"))),
            }
        }
        Ok(())
    }

    fn pattern_text(&mut self, text: &str, path: &mut Vec<Symbol>) {
        let (mut done, mut scratch) = (0, String::new());
        for span in words::spans(text).chain(std::iter::once(text.len()..text.len())) {
            let gap = &text[done..span.start];
            for (at, mark) in gap.match_indices(['#', '_', '^', '*']) {
                // The marks in `#1主变` and `CB_12` are part of the name.
                let (before, after) = (&text[..done + at], &text[done + at + 1..]);
                let is_plain = |c: char| c.is_ascii_alphanumeric();
                let in_name = before.ends_with(is_plain) || after.starts_with(is_plain);
                path.extend(match mark {
                    "^" => Some(CARET),
                    "*" => Some(STAR),
                    _ if in_name => None,
                    "#" => Some(HASH),
                    _ => Some(UNDERSCORE),
                });
            }
            done = span.end;
            if !span.is_empty() {
                let priority = if gap.ends_with('$') { PRIORITY } else { 0 };
                path.push(self.patterns.symbol(&text[span], &mut scratch) | priority);
            }
        }
    }
}

/// The parser gives no position for a file that ends too soon.
fn place(error: &roxmltree::Error, asset: &Asset) -> String {
    use roxmltree::Error::*;
    let line = match error {
        // The parser does not say where it met a limit.
        NodesLimitReached | AttributesLimitReached | NamespacesLimitReached => return asset.origin.clone(),
        UnexpectedEndOfStream | UnclosedRootNode => asset.text.lines().count(),
        _ => error.pos().row as usize,
    };
    format!("{}:{line}", asset.origin)
}
