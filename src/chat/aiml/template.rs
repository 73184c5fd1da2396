//! A category's template, read from its XML.

use anyhow::Result;
use roxmltree::Node;

use super::load::Source;

const DEEPEST: usize = 32;

pub type Template = Box<[Part]>;

pub enum Part {
    /// Text whose white space was reduced to single spaces.
    Text(Box<str>),
    Verbatim(Box<str>),
    Element(Box<Element>),
}

pub struct Element {
    pub tag: Tag,
    /// Written as XML attributes or, in AIML 2.0, as child elements.
    attributes: Box<[(&'static str, Template)]>,
    pub children: Template,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tag {
    /// With the part of the path that it reads: the input, `that` or the topic.
    Star(usize),
    That,
    Input,
    Request,
    Response,
    Get,
    Set,
    Bot,
    Map,
    Srai,
    Think,
    Random,
    Condition,
    Item,
    Loop,
    Substitute(&'static str),
    Uppercase,
    Lowercase,
    Formal,
    Sentence,
    Explode,
    First,
    Rest,
    Date,
    Id,
    Size,
    Version,
    Graph,
}

impl Element {
    pub fn attribute(&self, name: &str) -> Option<&Template> {
        self.attributes.iter().find(|(known, _)| *known == name).map(|(_, value)| value)
    }

    pub fn children_tagged(&self, tag: Tag) -> impl Iterator<Item = &Element> {
        self.children.iter().filter_map(move |part| match part {
            Part::Element(element) if element.tag == tag => Some(&**element),
            _ => None,
        })
    }
}

/// A tag, and the attributes that it takes.
fn known(name: &str) -> Option<(Tag, &'static [&'static str])> {
    const INDEX: &[&str] = &["index"];
    const TEST: &[&str] = &["name", "var", "value"];
    Some(match name {
        "star" => (Tag::Star(0), INDEX),
        "thatstar" => (Tag::Star(1), INDEX),
        "topicstar" => (Tag::Star(2), INDEX),
        "that" => (Tag::That, INDEX),
        "input" => (Tag::Input, INDEX),
        "request" => (Tag::Request, INDEX),
        "response" => (Tag::Response, INDEX),
        "get" => (Tag::Get, &["name", "var"]),
        "set" => (Tag::Set, &["name", "var"]),
        "bot" => (Tag::Bot, &["name"]),
        "map" => (Tag::Map, &["name"]),
        "srai" | "sr" => (Tag::Srai, &[]),
        "think" => (Tag::Think, &[]),
        "random" => (Tag::Random, &[]),
        "condition" => (Tag::Condition, TEST),
        "li" => (Tag::Item, TEST),
        "loop" => (Tag::Loop, &[]),
        "person" => (Tag::Substitute("person"), &[]),
        "person2" => (Tag::Substitute("person2"), &[]),
        "gender" => (Tag::Substitute("gender"), &[]),
        "normalize" => (Tag::Substitute("normalize"), &[]),
        "denormalize" => (Tag::Substitute("denormalize"), &[]),
        "uppercase" => (Tag::Uppercase, &[]),
        "lowercase" => (Tag::Lowercase, &[]),
        "formal" => (Tag::Formal, &[]),
        "sentence" => (Tag::Sentence, &[]),
        "explode" => (Tag::Explode, &[]),
        "first" => (Tag::First, &[]),
        "rest" => (Tag::Rest, &[]),
        "date" => (Tag::Date, &["format"]),
        "id" => (Tag::Id, &[]),
        "size" => (Tag::Size, &[]),
        "version" => (Tag::Version, &[]),
        "graph" => (Tag::Graph, &["name", "covers"]),
        _ => return None,
    })
}

pub fn read(source: &Source, template: Node) -> Result<Template> {
    children(source, template, &[], false, 0)
}

fn children(source: &Source, parent: Node, attributes: &[&str], preserve: bool, depth: usize) -> Result<Template> {
    if depth > DEEPEST {
        return Err(source.error(parent, &format!("tags are nested more than {DEEPEST} deep")));
    }
    let preserve = parent.attribute((roxmltree::NS_XML_URI, "space")).map_or(preserve, |space| space == "preserve");
    let mut parts = Vec::new();
    for node in parent.children() {
        let name = node.tag_name().name();
        if node.is_text() {
            let text = node.text().unwrap_or_default();
            parts.push(if preserve { Part::Verbatim(text.into()) } else { Part::Text(single_spaced(text)) });
        } else if !node.is_element() || attributes.contains(&name) {
            continue;
        } else if let Some((tag, attributes)) = known(name) {
            parts.push(Part::Element(Box::new(element(source, node, tag, attributes, preserve, depth + 1)?)));
        } else if name.eq_ignore_ascii_case("br") {
            parts.push(Part::Verbatim("\n".into()));
        } else if !matches!(name, "system" | "javascript" | "sraix" | "learn" | "learnf" | "gossip") {
            let written: String = node.attributes().map(|it| format!(" {}=\"{}\"", it.name(), it.value())).collect();
            parts.push(Part::Verbatim(format!("<{name}{written}>").into()));
            parts.extend(children(source, node, &[], preserve, depth + 1)?);
            parts.push(Part::Verbatim(format!("</{name}>").into()));
        }
    }
    Ok(parts.into())
}

fn element(
    source: &Source,
    node: Node,
    tag: Tag,
    names: &[&'static str],
    preserve: bool,
    depth: usize,
) -> Result<Element> {
    let mut attributes = Vec::new();
    for &name in names {
        if let Some(value) = node.attribute(name) {
            attributes.push((name, [Part::Verbatim(value.into())].into()));
        } else if let Some(child) = node.children().find(|child| child.has_tag_name(name)) {
            attributes.push((name, children(source, child, &[], false, depth)?));
        }
    }
    let mut children = children(source, node, names, preserve, depth)?;
    // `<sr/>`, `<person/>` and their like work on the first wildcard.
    if children.is_empty() && matches!(tag, Tag::Srai | Tag::Substitute(_)) {
        let star = Element { tag: Tag::Star(0), attributes: [].into(), children: [].into() };
        children = [Part::Element(Box::new(star))].into();
    }
    let element = Element { tag, attributes: attributes.into(), children };
    let is_named = element.attribute("name").or(element.attribute("var")).is_some();
    if !is_named && matches!(tag, Tag::Set | Tag::Map | Tag::Graph) {
        return Err(source.error(node, &format!("<{}> needs a name", node.tag_name().name())));
    }
    Ok(element)
}

fn single_spaced(text: &str) -> Box<str> {
    let mut spaced = String::with_capacity(text.len());
    for c in text.chars() {
        if !c.is_ascii_whitespace() {
            spaced.push(c);
        } else if !spaced.ends_with(' ') {
            spaced.push(' ');
        }
    }
    spaced.into()
}
