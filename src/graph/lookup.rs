//! Finds what a person means by a name: in any spelling, by its pinyin initials, or mistyped.

use std::ops::Range;
use std::sync::OnceLock;

use pinyin::{ToPinyin, ToPinyinMulti};
use rustc_hash::FxHashMap;

use super::{Graph, Id, Kind, spelling};
use crate::alarm::station_key;
use crate::text::fold_name;

/// In characters. Nothing longer is looked up.
const LONGEST_NAME: usize = 64;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likeness {
    Exact,
    Initials,
    /// It sounds the same, or is one slip from a long name.
    Typo,
    /// Near enough to offer. It may well be something else: 城西变 is no slip for 城东变.
    #[default]
    Near,
}

/// The best matches only. More than one means that the name is ambiguous.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Found {
    pub ids: Vec<Id>,
    pub likeness: Likeness,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mention {
    /// Bytes of the text.
    pub span: Range<usize>,
    pub ids: Vec<Id>,
}

#[derive(Default)]
pub(super) struct Names {
    by_key: FxHashMap<Box<str>, Vec<Id>>,
    sounds: OnceLock<Vec<Sound>>,
}

struct Sound {
    key: Box<str>,
    length: usize,
    spoken: String,
    initials: String,
}

/// Pinyin without the differences that accents and input methods blur.
pub(super) fn spoken(key: &str) -> String {
    let mut spoken = String::with_capacity(key.len() * 2);
    for c in key.chars() {
        match c.to_pinyin() {
            Some(pinyin) => spoken += pinyin.plain(),
            None => spoken.push(c),
        }
    }
    spoken.replace("ng", "n").replace("zh", "z").replace("ch", "c").replace("sh", "s")
}

/// Under any reading of each character: 长 is both c and z.
fn has_initials(key: &str, typed: &str) -> bool {
    let reads = |(c, letter): (char, char)| {
        c == letter || c.to_pinyin_multi().into_iter().flatten().any(|pinyin| pinyin.first_letter().starts_with(letter))
    };
    key.chars().filter(|&c| c != '#').zip(typed.chars()).all(reads)
}

impl Sound {
    fn new(key: &str) -> Self {
        let initial = |c: char| c.to_pinyin().and_then(|pinyin| pinyin.first_letter().chars().next()).unwrap_or(c);
        let initials = key.chars().filter(|&c| c != '#').map(initial).collect();
        Self { key: key.into(), length: key.chars().count(), spoken: spoken(key), initials }
    }

    fn likeness(&self, typed: &Self) -> Option<Likeness> {
        let same_length = self.initials.len() == typed.key.len() && typed.length > 1;
        if same_length && !self.key.is_ascii() && typed.key.is_ascii() && has_initials(&self.key, &typed.key) {
            return Some(Likeness::Initials);
        }
        if self.spoken == typed.spoken {
            return Some(Likeness::Typo);
        }
        fn digits(key: &str) -> impl Iterator<Item = u8> {
            key.bytes().filter(u8::is_ascii_digit)
        }
        let shares_an_end = self.key.chars().next() == typed.key.chars().next()
            || self.key.chars().rev().take(2).eq(typed.key.chars().rev().take(2));
        if self.length.abs_diff(typed.length) > 1
            || typed.length < 3
            || !shares_an_end
            || !digits(&self.key).eq(digits(&typed.key))
        {
            return None;
        }
        let swapped =
            self.length == typed.length && self.key.chars().zip(typed.key.chars()).filter(|(a, b)| a != b).count() == 2;
        let slip = swapped || self.length.max(typed.length) >= 6;
        (strsim::osa_distance(&self.key, &typed.key) == 1).then_some(if slip { Likeness::Typo } else { Likeness::Near })
    }
}

impl Graph {
    /// Takes a name alone or after its station's, such as `1号主变`, `124`, `cdb` or `城东站10kV滨河线124开关`.
    pub fn find(&self, name: &str, within: Option<Id>) -> Found {
        if name.chars().nth(LONGEST_NAME).is_some() {
            return Found::default();
        }
        let exact = |ids| Found { ids, likeness: Likeness::Exact };
        let ids = self.exactly(name, within);
        if !ids.is_empty() {
            return exact(ids);
        }
        for (at, _) in name.char_indices().skip(2).collect::<Vec<_>>().into_iter().rev() {
            let station =
                self.station_keyed(&station_key(&name[..at])).filter(|&id| within.is_none_or(|within| within == id));
            let found = station.map(|station| self.find(name[at..].trim_start_matches('的'), Some(station)));
            if let Some(found) = found.filter(|found| !found.ids.is_empty()) {
                return found;
            }
        }
        self.loosely(name, within)
    }

    /// The stations and equipment that a sentence names, in order, the longest name first at each place.
    pub fn spot(&self, text: &str) -> Vec<Mention> {
        let bounds: Vec<usize> = text.char_indices().map(|(at, _)| at).chain([text.len()]).collect();
        let class = |c: Option<char>| c.filter(char::is_ascii_alphanumeric).map(|c| c.is_ascii_digit());
        let splits_word = |at: usize| {
            class(text[..at].chars().next_back()).is_some_and(|before| class(text[at..].chars().next()) == Some(before))
        };
        let in_name = |c: char| c.is_alphanumeric() || matches!(c, '#' | '＃');
        let mut mentions: Vec<Mention> = Vec::new();
        for (index, &start) in bounds.iter().enumerate() {
            if mentions.last().is_some_and(|last| start < last.span.end)
                || splits_word(start)
                || !text[start..].starts_with(in_name)
            {
                continue;
            }
            let ends = bounds[index..].iter().take(LONGEST_NAME / 2).skip(2).rev();
            mentions.extend(ends.filter(|&&end| !splits_word(end) && text[..end].ends_with(in_name)).find_map(
                |&end| {
                    let mut ids = self.keyed(&text[start..end]);
                    ids.retain(|&id| self[id].kind == Kind::Station || self[id].kind.is_equipment());
                    (!ids.is_empty()).then_some(Mention { span: start..end, ids })
                },
            ));
        }
        mentions
    }

    /// Names of stations and equipment that start so, in characters or in initials. Stations come first.
    pub fn complete(&self, prefix: &str, limit: usize) -> Vec<String> {
        let prefix = spelling::key(prefix);
        let sounds =
            self.sounds().iter().filter(|sound| sound.key.starts_with(&prefix) || sound.initials.starts_with(&prefix));
        let entities = sounds.filter_map(|sound| Some(&self[*self.names().by_key.get(&sound.key)?.first()?]));
        let entities = entities.filter(|entity| entity.kind == Kind::Station || entity.kind.is_equipment());
        let mut names: Vec<_> = entities.map(|entity| (entity.kind, entity.name.as_str())).collect();
        names.sort_unstable();
        names.dedup();
        names.into_iter().take(limit).map(|(_, name)| name.to_owned()).collect()
    }

    fn keyed(&self, name: &str) -> Vec<Id> {
        let filed = |key: &str| self.names().by_key.get(key).into_iter().flatten().copied();
        let mut ids: Vec<Id> = filed(&spelling::key(name)).chain(filed(&fold_name(name))).collect();
        ids.extend(self.station_keyed(&station_key(name)));
        if !ids.is_empty() {
            let kv = spelling::voltage(name);
            ids.retain(|&id| {
                matches!(self[id].kind, Kind::Station | Kind::Transformer) || spelling::same_level(kv, self[id].kv)
            });
        }
        ids.sort_unstable();
        ids.dedup();
        ids
    }

    fn exactly(&self, name: &str, within: Option<Id>) -> Vec<Id> {
        let mut ids = self.keyed(name);
        self.narrow(&mut ids, within);
        let key = spelling::key(name);
        if let Some((before, number)) = spelling::numbered(&key).filter(|_| ids.is_empty()) {
            ids = self.names().by_key.get(number).cloned().unwrap_or_default();
            self.narrow(&mut ids, within);
            let kind = Kind::of_name(name).filter(|kind| kind.is_switch());
            ids.retain(|&id| {
                self[id].kind.is_switch()
                    && kind.is_none_or(|kind| kind.switches_load() == self[id].kind.switches_load())
            });
            let in_bay =
                |id: Id| self.equipment_of(id).is_some_and(|equipment| self.keys(equipment).any(|key| key == before));
            ids.retain(|&id| before.is_empty() || self[id].key.contains(before) || in_bay(id));
        }
        if let Some(bay) = key.strip_suffix("开关").filter(|bay| ids.is_empty() && !bay.is_empty()) {
            let mut equipment = self.keyed(bay);
            self.narrow(&mut equipment, within);
            ids = equipment.into_iter().flat_map(|id| self.breakers_of(id)).collect();
            self.narrow(&mut ids, within);
        }
        ids
    }

    fn loosely(&self, name: &str, within: Option<Id>) -> Found {
        let keys = [spelling::key(name), station_key(name)];
        let typed: Vec<Sound> =
            keys.iter().take(if keys[0] == keys[1] { 1 } else { 2 }).map(|key| Sound::new(key)).collect();
        let kv = spelling::voltage(name);
        let mut best = Found::default();
        for sound in self.sounds() {
            let bare = typed.get(1).and_then(|typed| sound.likeness(typed));
            let whole = sound.likeness(&typed[0]);
            let Some(likeness) = whole.into_iter().chain(bare).min().filter(|&likeness| likeness <= best.likeness)
            else {
                continue;
            };
            let mut ids = self.names().by_key[&sound.key].clone();
            ids.retain(|&id| {
                self[id].kind == Kind::Station || whole == Some(likeness) && spelling::same_level(kv, self[id].kv)
            });
            self.narrow(&mut ids, within);
            if !ids.is_empty() && likeness < best.likeness {
                best = Found { ids: Vec::new(), likeness };
            }
            best.ids.extend(ids);
        }
        best.ids.sort_unstable();
        best.ids.dedup();
        best
    }

    fn narrow(&self, ids: &mut Vec<Id>, within: Option<Id>) {
        if let Some(station) = within {
            ids.retain(|&id| {
                self[id].station == Some(station)
                    || self[id].kind == Kind::Line && self.stations_of(id).contains(&station)
            });
        }
    }

    fn names(&self) -> &Names {
        self.names.get_or_init(|| {
            let mut names = Names::default();
            for id in self.ids().filter(|&id| !matches!(self[id].kind, Kind::Document | Kind::VoltageLevel)) {
                let entity = &self[id];
                let number = spelling::numbered(&entity.key).filter(|_| entity.kind.is_switch());
                let spelt = (entity.kind == Kind::Station).then(|| spelling::key(&entity.name).into());
                for key in self.keys(id).chain(number.map(|(_, number)| number.into())).chain(spelt) {
                    match names.by_key.get_mut(&*key) {
                        Some(ids) if ids.last() == Some(&id) => {}
                        Some(ids) => ids.push(id),
                        None => drop(names.by_key.insert(key.into(), vec![id])),
                    }
                }
            }
            names
        })
    }

    fn sounds(&self) -> &[Sound] {
        self.names().sounds.get_or_init(|| self.names().by_key.keys().map(|key| Sound::new(key)).collect())
    }
}
