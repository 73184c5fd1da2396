//! Lines that name their own fields: JSON Lines and `key=value` pairs.

use std::borrow::Cow;
use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

pub type Pairs<'a> = Vec<(Cow<'a, str>, Cow<'a, str>)>;

/// The keys and values of a JSON object, with those of any object inside it.
pub fn json(line: &str) -> Option<Pairs<'_>> {
    let mut pairs = Vec::with_capacity(8);
    let mut reader = serde_json::Deserializer::from_str(line.trim_end_matches(','));
    Flatten(&mut pairs).deserialize(&mut reader).ok()?;
    reader.end().ok().map(|()| pairs)
}

/// `station=城东变 signal="124 开关" state=分闸`, alone or as an XML tag. A value runs to the next key.
pub fn assignments(line: &str) -> Option<Pairs<'_>> {
    let is_break = |c: char| c.is_whitespace() || ",;|".contains(c);
    let mut pieces = line.trim_end_matches("/>").split('=');
    let mut key = pieces.next()?.rsplit(is_break).next()?;
    let mut pieces = pieces.peekable();
    let mut pairs = Vec::new();
    while let Some(piece) = pieces.next() {
        let (value, next) = if pieces.peek().is_some() { piece.rsplit_once(is_break)? } else { (piece, "") };
        pairs.push((key.into(), value.trim_matches(is_break).trim_matches(['"', '\'']).into()));
        key = next;
    }
    (pairs.len() >= 2).then_some(pairs)
}

/// Gives a plain value as text, and adds an object's members to the pairs.
struct Flatten<'p, 'a>(&'p mut Pairs<'a>);

impl<'a> DeserializeSeed<'a> for Flatten<'_, 'a> {
    type Value = Option<Cow<'a, str>>;

    fn deserialize<D: Deserializer<'a>>(self, reader: D) -> Result<Self::Value, D::Error> {
        reader.deserialize_any(self)
    }
}

impl<'a> Visitor<'a> for Flatten<'_, 'a> {
    type Value = Option<Cow<'a, str>>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_borrowed_str<E>(self, text: &'a str) -> Result<Self::Value, E> {
        Ok(Some(text.into()))
    }

    fn visit_str<E>(self, text: &str) -> Result<Self::Value, E> {
        Ok(Some(text.to_owned().into()))
    }

    fn visit_bool<E>(self, on: bool) -> Result<Self::Value, E> {
        Ok(Some(if on { "1" } else { "0" }.into()))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Self::Value, E> {
        Ok(Some(number.to_string().into()))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Self::Value, E> {
        Ok(Some(number.to_string().into()))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Self::Value, E> {
        Ok(Some(number.to_string().into()))
    }

    fn visit_unit<E>(self) -> Result<Self::Value, E> {
        Ok(None)
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut items: A) -> Result<Self::Value, A::Error> {
        while items.next_element::<IgnoredAny>()?.is_some() {}
        Ok(None)
    }

    fn visit_map<A: MapAccess<'a>>(self, mut members: A) -> Result<Self::Value, A::Error> {
        while let Some(key) = members.next_key_seed(Flatten(self.0))? {
            let value = members.next_value_seed(Flatten(self.0))?;
            self.0.extend(key.zip(value));
        }
        Ok(None)
    }
}
