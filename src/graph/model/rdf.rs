//! CIM's RDF/XML files as objects. One object's properties are spread over several files.

use anyhow::{Context, Result, ensure};
use rustc_hash::FxHashMap;

use crate::text::{decode, document, table};

const RDF: &str = "http://www.w3.org/1999/02/22-rdf-syntax-ns#";
/// In one file: about 500,000 pieces of equipment.
const MOST_TAGS: usize = 20_000_000;

#[derive(Default)]
pub struct Object {
    pub id: String,
    /// Empty for an object that files only refer to.
    pub class: String,
    pub place: (String, u64),
    properties: Vec<(String, String)>,
}

impl Object {
    /// By its name without the class: `open` for `cim:Switch.open`.
    pub fn get(&self, property: &str) -> Option<&str> {
        self.properties.iter().rfind(|(name, _)| name == property).map(|(_, value)| value.as_str())
    }

    pub fn flag(&self, property: &str) -> Option<bool> {
        self.get(property).map(|value| value.eq_ignore_ascii_case("true") || value == "1")
    }

    pub fn number(&self, property: &str) -> Option<f32> {
        self.get(property)?.parse().ok().filter(|number: &f32| number.is_finite())
    }
}

#[derive(Default)]
pub struct Objects {
    all: Vec<Object>,
    by_id: FxHashMap<String, usize>,
}

pub fn is_xml(bytes: &[u8]) -> bool {
    decode(&bytes[..bytes.len().min(256)]).trim_start().starts_with('<') && !table::is_workbook(bytes)
}

fn plain_id(reference: &str) -> &str {
    reference.trim_start_matches("urn:uuid:").trim_start_matches(['#', '_'])
}

impl Objects {
    pub fn add(&mut self, name: &str, bytes: &[u8]) -> Result<()> {
        let text = decode(bytes);
        let document = document::xml(&text, MOST_TAGS).with_context(|| format!("cannot read {name} as XML"))?;
        ensure!(
            document.root_element().has_tag_name((RDF, "RDF")),
            "{name} is XML, but no CGMES file: its root is not rdf:RDF"
        );
        let (mut counted, mut line) = (0, 1);
        for element in document.root_element().children().filter(|node| node.is_element()) {
            let defined = element.attribute((RDF, "ID"));
            let Some(id) = defined.or_else(|| element.attribute((RDF, "about"))).map(plain_id) else { continue };
            line += memchr::memchr_iter(b'\n', &text.as_bytes()[counted..element.range().start]).count() as u64;
            counted = element.range().start;
            let at = *self.by_id.entry(id.to_owned()).or_insert(self.all.len());
            if at == self.all.len() {
                self.all.push(Object { id: id.to_owned(), ..Object::default() });
            }
            let object = &mut self.all[at];
            for property in element.children().filter(|node| node.is_element()) {
                let name = property.tag_name().name().rsplit('.').next().unwrap_or_default();
                let value = property.attribute((RDF, "resource")).map(plain_id).or(property.text()).unwrap_or_default();
                object.properties.push((name.to_owned(), value.trim().to_owned()));
            }
            if defined.is_some()
                || object.class.is_empty() && (object.get("name").is_some() || object.get("mRID").is_some())
            {
                (object.class, object.place) = (element.tag_name().name().to_owned(), (name.to_owned(), line));
            }
        }
        Ok(())
    }

    pub fn iter(&self) -> impl Iterator<Item = &Object> {
        self.all.iter()
    }

    pub fn follow(&self, object: &Object, property: &str) -> Option<&Object> {
        Some(&self.all[*self.by_id.get(object.get(property)?)?])
    }

    /// The objects of a class, by the id of the one that their `property` points at.
    pub fn grouped<'a>(&'a self, class: &str, property: &str) -> FxHashMap<&'a str, Vec<&'a Object>> {
        let mut groups: FxHashMap<&str, Vec<&Object>> = FxHashMap::default();
        for (owner, object) in self
            .iter()
            .filter(|object| object.class == class)
            .filter_map(|object| Some((object.get(property)?, object)))
        {
            groups.entry(owner).or_default().push(object);
        }
        groups
    }
}
