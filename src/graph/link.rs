//! Which entity a name from an alarm, a model or a document is, across spellings. It never guesses.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Entity, Graph, Id, Kind, Relation, spelling};
use crate::alarm::station_key;
use crate::text::fold_name;

pub(super) fn key_of(kind: Kind, name: &str) -> String {
    match kind {
        Kind::Station => station_key(name),
        _ if kind.is_equipment() => spelling::key(name),
        // Wording that is all punctuation must still differ.
        _ => Some(fold_name(name)).filter(|key| !key.is_empty()).unwrap_or_else(|| name.to_owned()),
    }
}

/// Entities that share a scope are candidates, which the caller still compares.
fn scope(station: Option<Id>, key: &str) -> u64 {
    FxBuildHasher.hash_one((station, key))
}

/// Whether a model that says one kind and an alarm that says the other can mean the same equipment.
pub(super) fn may_be(a: Kind, b: Kind) -> bool {
    use Kind::{Device, Generator, Load, Source, StationTransformer, Transformer};
    let plain = a.is_equipment() && b.is_equipment() && !a.is_switch() && !b.is_switch();
    a == b
        || a.switches_load() && b.switches_load()
        || plain && [a, b].iter().any(|kind| matches!(kind, Load | Device | Source))
        || matches!((a.min(b), a.max(b)), (Transformer, StationTransformer) | (Generator, Transformer))
}

impl Graph {
    /// The entity of that name, made if there is none.
    pub fn ensure(&mut self, kind: Kind, name: &str, station: Option<Id>) -> Id {
        self.ensure_at(kind, name, station, None)
    }

    pub fn get(&self, kind: Kind, name: &str, station: Option<Id>) -> Option<Id> {
        self.resolve(kind, name, station, None, |_| true)
    }

    pub fn add_alias(&mut self, id: Id, name: &str) {
        let key = key_of(self[id].kind, name);
        if !key.is_empty() && !self.keys(id).any(|known| known == key) {
            self.edit(id).aliases.push(name.to_owned());
            self.file_under(id, &key);
            self.note_names(id);
        }
    }

    pub(super) fn ensure_at(&mut self, kind: Kind, name: &str, station: Option<Id>, kv: Option<f32>) -> Id {
        let Some(id) = self.resolve(kind, name, station, kv, |_| true) else {
            return self.insert(kind, name, station, kv);
        };
        if self[id].kind == Kind::Device && self[id].wiring.is_none() && kind != Kind::Device {
            self.edit(id).kind = kind;
        }
        if self[id].kv.is_none() && kv.is_some() && kind != Kind::Transformer {
            self.edit(id).kv = kv;
        }
        id
    }

    pub(super) fn insert(&mut self, kind: Kind, name: &str, station: Option<Id>, kv: Option<f32>) -> Id {
        let id = Id(self.entities.push(Entity {
            kind,
            name: name.to_owned(),
            key: key_of(kind, name),
            station,
            kv: kv.or_else(|| kind.is_equipment().then(|| spelling::voltage(name))?),
            aliases: Vec::new(),
            facts: Vec::new(),
            links: Vec::new(),
            wiring: None,
            position: None,
            conditions: Vec::new(),
            retired: false,
        }) as u32);
        self.index_entity(id);
        self.note_names(id);
        id
    }

    /// The one entity that the name can be, among those that `admit` lets in.
    pub(super) fn resolve(
        &self,
        kind: Kind,
        name: &str,
        station: Option<Id>,
        kv: Option<f32>,
        admit: impl Fn(&Entity) -> bool,
    ) -> Option<Id> {
        let key = key_of(kind, name);
        let kv = kv.or_else(|| kind.is_equipment().then(|| spelling::voltage(name))?);
        let mut found: Vec<Id> =
            self.filed(station, &key).filter(|&id| self.keys(id).any(|known| known == key)).collect();
        if let Some(station) = station.filter(|_| may_be(kind, Kind::Line)) {
            let lines = self.filed(None, &key).filter(|&id| self[id].station != Some(station) && self[id].key == key);
            found.extend(lines.filter(|&id| self.stations_of(id).contains(&station)));
        }
        found.retain(|&id| may_be(kind, self[id].kind) && admit(&self[id]));
        if found.is_empty() && kind.is_switch() {
            found = self.switches_numbered(station, &key);
            found.retain(|&id| may_be(kind, self[id].kind) && admit(&self[id]));
        }
        // A transformer's signals carry the voltage of whichever side they are about.
        found.retain(|&id| self[id].kind == Kind::Transformer || spelling::same_level(kv, self[id].kv));
        // Every level has a bus Ⅰ, so one of unknown voltage stands for no level in particular.
        found.retain(|&id| !(kind == Kind::Bus && kv.is_some() && self[id].kv.is_none() && self[id].wiring.is_none()));
        let rank = |id: Id| (self[id].wiring.is_some(), self[id].kind == kind, self[id].station == station);
        let best = found.iter().copied().min_by_key(|&id| std::cmp::Reverse(rank(id)))?;
        let rivals =
            |&id: &Id| id != best && rank(id) == rank(best) && (self[id].kv != self[best].kv || kind.is_switch());
        if found.iter().any(rivals) {
            return found.into_iter().find(|&id| self[id].wiring.is_none() && self[id].key == key && self[id].kv == kv);
        }
        Some(best)
    }

    /// A dispatch number is unique in its station. A short one recurs in each ring main unit, so the rest must agree.
    pub(super) fn switches_numbered(&self, station: Option<Id>, key: &str) -> Vec<Id> {
        let Some((before, number)) = spelling::numbered(key) else { return Vec::new() };
        let numbered = self.filed(station, number).filter(|&id| self[id].kind.is_switch());
        let numbered = numbered.filter_map(|id| Some((id, spelling::numbered(&self[id].key)?)));
        let numbered: Vec<_> = numbered.filter(|(_, (_, known))| *known == number).collect();
        let agreeing = numbered.iter().filter(|(_, (known, _))| known.ends_with(before) || before.ends_with(known));
        match agreeing.map(|&(id, _)| id).collect::<Vec<_>>() {
            none if none.is_empty() && number.len() >= 3 => numbered.into_iter().map(|(id, _)| id).collect(),
            agreeing => agreeing,
        }
    }

    pub(super) fn station_keyed(&self, key: &str) -> Option<Id> {
        self.filed(None, key).find(|&id| self[id].kind == Kind::Station && self.keys(id).any(|known| known == key))
    }

    pub(super) fn keys(&self, id: Id) -> impl Iterator<Item = std::borrow::Cow<'_, str>> {
        let entity = &self[id];
        [entity.key.as_str().into()]
            .into_iter()
            .chain(entity.aliases.iter().map(|alias| key_of(entity.kind, alias).into()))
    }

    fn filed(&self, station: Option<Id>, key: &str) -> impl Iterator<Item = Id> + use<'_> {
        let ids = self.scoped.get(&scope(station, key)).into_iter().flatten().copied();
        ids.filter(move |&id| self[id].station == station || station.is_none() && self[id].kind == Kind::Line)
    }

    fn file_under(&mut self, id: Id, key: &str) {
        self.scoped.entry(scope(self[id].station, key)).or_default().push(id);
    }

    fn index_entity(&mut self, id: Id) {
        let entity = &self.entities[id.index()];
        let number =
            spelling::numbered(&entity.key).filter(|(_, number)| entity.kind.is_switch() && *number != entity.key);
        let aliases = entity.aliases.iter().map(|alias| scope(entity.station, &key_of(entity.kind, alias)));
        // A line is also known at its far end.
        let far = (entity.kind == Kind::Line && entity.station.is_some()).then(|| scope(None, &entity.key));
        let own =
            [Some(scope(entity.station, &entity.key)), number.map(|(_, number)| scope(entity.station, number)), far];
        for scope in own.into_iter().flatten().chain(aliases) {
            self.scoped.entry(scope).or_default().push(id);
        }
        if let Some(station) = entity.station {
            self.members.entry(station).or_default().push(id);
        }
    }

    pub(super) fn reindex(&mut self) {
        self.scoped.clear();
        self.scoped.reserve(self.entities.len() * 3 / 2);
        self.members.clear();
        self.points.clear();
        self.network.take();
        self.modelled = self.entities.iter().any(|entity| entity.wiring.is_some());
        self.names.take();
        self.ids().collect::<Vec<_>>().into_iter().for_each(|id| self.index_entity(id));
    }

    /// Hands the links, cases and position of what was known only from alarms or text to its twin in the model.
    pub(super) fn absorb_into_model(&mut self) -> usize {
        let unwired = self.ids().filter(|&id| self[id].kind.is_equipment() && self[id].wiring.is_none());
        let (switches, others): (Vec<Id>, Vec<Id>) = unwired.partition(|&id| self[id].kind.is_switch());
        let named = |id: Id| {
            let Entity { kind, name, station, kv, .. } = &self[id];
            self.resolve(*kind, name, *station, *kv, |entity| entity.wiring.is_some())
        };
        let mut twins: FxHashMap<Id, Id> = others.into_iter().filter_map(|id| Some((id, named(id)?))).collect();
        // Equipment that goes by another name in the model is known by its breaker.
        let mut bays = Vec::new();
        for id in switches {
            let equipment = self[id].links.iter().find(|link| link.relation == Relation::Switches).map(|link| link.to);
            let by_bay = || self.sole_breaker(*twins.get(&equipment?)?, self[id].station?, &self[id].key);
            let by_side = || self.breaker_on_side(*twins.get(&equipment?)?, &super::switches::side_in(&self[id].name));
            let couples = ["母联", "分段", "buscoupler", "bustie", "bussection"]
                .iter()
                .any(|word| self[id].key.starts_with(word));
            let by_level = || {
                self.sole_coupler(
                    self[id].station.filter(|_| couples && spelling::numbered(&self[id].key).is_none())?,
                    self[id].kv,
                )
            };
            let Some(twin) = named(id).or_else(by_bay).or_else(by_side).or_else(by_level) else { continue };
            twins.insert(id, twin);
            bays.extend(equipment.map(|equipment| (equipment, twin)));
        }
        let tripped = self
            .cases
            .copies()
            .filter_map(|case| Some((case.equipment, *case.stuck.first().or(case.breakers.first())?)));
        bays.extend(tripped.map(|(equipment, breaker)| (equipment, twins.get(&breaker).copied().unwrap_or(breaker))));
        bays.retain(|&(old, _)| {
            self[old].wiring.is_none()
                && !matches!(self[old].kind, Kind::Bus | Kind::Station)
                && !spelling::is_generic(&self[old].name)
        });
        for (old, breaker) in bays {
            if let Some(new) = self.bay_equipment(breaker).filter(|&new| may_be(self[old].kind, self[new].kind)) {
                twins.entry(old).or_insert(new);
            }
        }
        self.merge(&twins);
        twins.len()
    }

    fn merge(&mut self, twins: &FxHashMap<Id, Id>) {
        let twin = |id: Id| twins.get(&id).copied().unwrap_or(id);
        for (&old, &new) in twins {
            self.edit(old).retired = true;
            let Entity { name, aliases, facts, links, position, conditions, .. } = self[old].clone();
            for name in aliases.iter().chain([&name]) {
                if self[new].kind.is_switch() || spelling::may_stand_for(name, &self[new].name) {
                    self.add_alias(new, name);
                }
            }
            self.edit(new).facts.extend(facts);
            self.edit(new).links.extend(links);
            conditions.into_iter().for_each(|condition| self.report_condition(new, condition));
            position.into_iter().for_each(|position| self.report_position(new, position));
        }
        for id in
            self.ids().filter(|&id| self[id].links.iter().any(|link| twin(link.to) != link.to)).collect::<Vec<_>>()
        {
            for link in std::mem::take(&mut self.edit(id).links) {
                self.relate(id, link.relation, twin(link.to), link.source);
            }
        }
        self.cases.redirect(twin);
        self.reindex();
    }
}
