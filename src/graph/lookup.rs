//! Finds what a person means by a name: in any spelling, by its pinyin initials, or mistyped.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::sound::{Typed, starts_with_initials};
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

/// By every key that they go by.
pub(super) type Names = FxHashMap<Box<str>, Vec<Id>>;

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
        let named =
            self.names().iter().filter(|(key, _)| key.starts_with(&prefix) || starts_with_initials(key, &prefix));
        let entities = named.filter_map(|(_, ids)| Some(&self[*ids.first()?]));
        let entities = entities.filter(|entity| entity.kind == Kind::Station || entity.kind.is_equipment());
        let mut names: Vec<_> = entities.map(|entity| (entity.kind, entity.name.as_str())).collect();
        names.sort_unstable();
        names.dedup();
        names.into_iter().take(limit).map(|(_, name)| name.to_owned()).collect()
    }

    fn keyed(&self, name: &str) -> Vec<Id> {
        let filed = |key: &str| self.names().get(key).into_iter().flatten().copied();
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
            ids = self.names().get(number).cloned().unwrap_or_default();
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
        let typed: Vec<Typed> =
            keys.iter().take(if keys[0] == keys[1] { 1 } else { 2 }).map(|key| Typed::new(key)).collect();
        let kv = spelling::voltage(name);
        let mut best = Found::default();
        for (key, ids) in self.names() {
            let bare = typed.get(1).and_then(|typed| typed.likeness(key));
            let whole = typed[0].likeness(key);
            let Some(likeness) = whole.into_iter().chain(bare).min().filter(|&likeness| likeness <= best.likeness)
            else {
                continue;
            };
            let mut ids = ids.clone();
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
            self.ids().for_each(|id| self.list_names(id, &mut names));
            names
        })
    }

    /// Takes a new entity or alias into the index, if there is one yet.
    pub(super) fn note_names(&mut self, id: Id) {
        if let Some(mut names) = self.names.take() {
            self.list_names(id, &mut names);
            self.names = names.into();
        }
    }

    fn list_names(&self, id: Id, names: &mut Names) {
        let entity = &self[id];
        if matches!(entity.kind, Kind::Document | Kind::VoltageLevel) {
            return;
        }
        let number = spelling::numbered(&entity.key).filter(|_| entity.kind.is_switch());
        let spelt = (entity.kind == Kind::Station).then(|| spelling::key(&entity.name).into());
        for key in self.keys(id).chain(number.map(|(_, number)| number.into())).chain(spelt) {
            let Some(ids) = names.get_mut(&*key) else {
                names.insert(key.into(), vec![id]);
                continue;
            };
            if let Err(at) = ids.binary_search(&id) {
                ids.insert(at, id);
            }
        }
    }
}
