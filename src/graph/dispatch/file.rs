//! Links a record's names to the graph's entities, and files it there with its relations.

use super::{Fact, Link, Named, Record};
use crate::alarm::Time;
use crate::graph::{self, Closing, Found, Graph, Id, Kind, Likeness, Relation};

/// The most choices that a doubtful link lists.
const CHOICES: usize = 8;

impl Graph {
    /// Files the records. `meant` gives what someone has said that a written name means: the graph's name for it,
    /// or nothing for equipment of its own. Filing a record again adds only the links that have become sure.
    pub fn file_records(&mut self, records: &mut [Record], meant: impl Fn(&str) -> Option<String>) {
        // All are linked before any is filed, so that no name is doubted for being like one in the same file.
        // The second round finds a line that only another sentence places in its station.
        for first in [true, false] {
            let mut linked: Vec<&mut Record> =
                records.iter_mut().filter(|record| first || record.has_doubts()).collect();
            for named in linked.iter_mut().flat_map(|record| record.equipment.iter_mut().chain(&mut record.mentioned)) {
                if first || matches!(named.link, Link::Doubtful(_)) {
                    named.link = match meant(&named.written()) {
                        Some(name) => self.only(&name).map_or(Link::New, |id| self.sure(id)),
                        None => self.link(named),
                    };
                }
            }
            linked.into_iter().for_each(|record| self.file(record));
        }
    }

    /// The one entity that has exactly that name or label.
    pub fn only(&self, name: &str) -> Option<Id> {
        let found = self.find(name, None);
        (found.likeness == Likeness::Exact && found.ids.len() == 1).then(|| found.ids[0])
    }

    fn sure(&self, id: Id) -> Link {
        match self[id].station {
            _ if self[id].kind == Kind::Station => {
                Link::Sure { id, station: self[id].name.clone(), name: String::new() }
            }
            station => Link::Sure {
                id,
                station: station.map(|station| self[station].name.clone()).unwrap_or_default(),
                name: self[id].name.clone(),
            },
        }
    }

    fn doubtful(&self, ids: &[Id]) -> Link {
        Link::Doubtful(ids.iter().take(CHOICES).map(|&id| self.label(id)).collect())
    }

    /// A name that is merely near one which the grid model does not have is no cause for doubt.
    fn candidates(&self, name: &str, within: Option<Id>) -> Found {
        let mut found = self.find(name, within);
        let is_modelled =
            |id: Id| self[id].wiring.is_some() || self.members(id).iter().any(|&member| self[member].wiring.is_some());
        found.ids.retain(|&id| self[id].kind == Kind::Station || self[id].kind.is_equipment());
        found.ids.retain(|&id| found.likeness != Likeness::Near || is_modelled(id));
        found
    }

    fn link(&self, named: &Named) -> Link {
        let Named { station, cabinet, bay, name, .. } = named;
        let places = if station.is_empty() { Found::default() } else { self.candidates(station, None) };
        let is_sure = |found: &Found| found.likeness == Likeness::Exact && found.ids.len() == 1;
        if named.is_station() {
            return self.judge(&places);
        }
        let mut tries = Vec::new();
        if cabinet.is_empty() {
            let spellings = [format!("{bay}{name}"), name.clone()];
            let within: Vec<Option<Id>> =
                if station.is_empty() { vec![None] } else { places.ids.iter().copied().map(Some).collect() };
            for name in spellings.iter().take(if station.is_empty() { 1 } else { 2 }) {
                let mut all: Vec<Found> = within.iter().map(|&within| self.candidates(name, within)).collect();
                // A doubt about the station is a doubt about the equipment, and so is a number with no station.
                let placed = is_sure(&places)
                    || station.is_empty() && (!bay.is_empty() || Kind::of_name(name) == Some(Kind::Line));
                all.iter_mut().filter(|_| !placed).for_each(|found| found.likeness = Likeness::Typo);
                tries.extend(all);
            }
        } else {
            tries.push(self.candidates(&format!("{cabinet}{name}"), None));
            let mut in_cabinet = self.candidates(cabinet, None);
            if is_sure(&in_cabinet) && tries[0].likeness != Likeness::Exact {
                return Link::New;
            }
            in_cabinet.likeness = Likeness::Near;
            tries.push(in_cabinet);
        }
        match tries.into_iter().filter(|found| !found.ids.is_empty()).min_by_key(|found| found.likeness) {
            Some(found) => match self.other_bay(named, &found) {
                Some(bay) => self.doubtful(&[found.ids[0], bay]),
                None => self.judge(&found),
            },
            None if !cabinet.is_empty() || is_sure(&places) || !station.is_empty() && places.ids.is_empty() => {
                Link::New
            }
            None => self.doubtful(&places.ids),
        }
    }

    /// The line or transformer that the text gives a breaker, if the graph has that breaker in another bay.
    fn other_bay(&self, named: &Named, found: &Found) -> Option<Id> {
        let breaker =
            found.ids.first().copied().filter(|&id| self[id].kind == Kind::Breaker && named.cabinet.is_empty())?;
        let bay = self.get(Kind::of_name(&named.bay)?, &named.bay, self[breaker].station)?;
        let own = self.equipment_of(breaker)?;
        (own != bay && self[own].kind == self[bay].kind && !self.breakers_of(bay).contains(&breaker)).then_some(bay)
    }

    fn judge(&self, found: &Found) -> Link {
        match found.ids[..] {
            [] => Link::New,
            [id] if found.likeness == Likeness::Exact => self.sure(id),
            _ => self.doubtful(&found.ids),
        }
    }

    fn entity_of(&mut self, named: &Named) -> Option<Id> {
        let place = if named.cabinet.is_empty() { &named.station } else { &named.cabinet };
        match named.link {
            Link::Sure { id, .. } => Some(id),
            Link::New if !place.is_empty() => {
                let station = self.ensure(Kind::Station, place, None);
                let mut ensure =
                    |name: &str| self.ensure(Kind::of_name(name).unwrap_or(Kind::Device), name, Some(station));
                let id = if named.name.is_empty() { station } else { ensure(&named.name) };
                if !named.bay.is_empty() && named.cabinet.is_empty() {
                    let bay = ensure(&named.bay);
                    if self[id].kind.switches_load() && self.equipment_of(id).is_none() {
                        self.relate(id, Relation::Switches, bay, None);
                    }
                }
                Some(id)
            }
            _ => None,
        }
    }

    fn file(&mut self, record: &Record) {
        let document = self.document(record);
        let source = Some(document);
        let relation = match record.fact {
            Fact::Order { .. } => Relation::Operates,
            Fact::Outage { .. } => Relation::TakesOut,
            Fact::Fault { .. } => Relation::Describes,
            Fact::Note => Relation::Mentions,
        };
        let subjects: Vec<Option<Id>> = record.equipment.iter().map(|named| self.entity_of(named)).collect();
        subjects.iter().flatten().for_each(|&id| self.relate(document, relation, id, source));
        for named in &record.mentioned {
            self.entity_of(named).into_iter().for_each(|id| self.relate(document, Relation::Mentions, id, source));
        }
        let mut phenomena = Vec::new();
        for (kind, name) in &record.terms {
            let id = self.ensure(*kind, name, None);
            let relation = match (kind, &record.fact) {
                (Kind::Protection | Kind::Phenomenon, Fact::Fault { .. }) => Relation::Shows,
                (Kind::Cause, Fact::Fault { .. }) => Relation::CausedBy,
                (Kind::Organisation, Fact::Outage { unit, .. }) if unit == name => Relation::IssuedBy,
                _ => Relation::Mentions,
            };
            phenomena.extend((relation == Relation::Shows).then_some(id));
            self.relate(document, relation, id, source);
        }
        if let (Fact::Fault { kind: Some(kind), cause, handling, .. }, Some(&Some(equipment))) =
            (&record.fact, subjects.first())
        {
            let time = record.from.unwrap_or(Time::NONE);
            let closing =
                Closing { cause: cause.clone(), handling: handling.clone(), by: record.source.clone(), at: time };
            self.add_record(graph::Record {
                equipment,
                time,
                kind: kind.clone(),
                phenomena,
                closing,
                source: document,
            });
        }
    }

    /// The sentence as an entity, with its particulars as facts.
    fn document(&mut self, record: &Record) -> Id {
        let id = self.ensure(Kind::Document, &record.document_name(), None);
        self.edit(id).name.clone_from(&record.text);
        let [from, to] = [record.from, record.to].map(|time| time.and_then(Time::rfc3339).unwrap_or_default());
        let source = record.place();
        let phenomena;
        let facts: Vec<(&str, &String)> = match &record.fact {
            Fact::Order { operation, from_state, to_state } => {
                vec![("operation", operation), ("from-state", from_state), ("to-state", to_state)]
            }
            Fact::Outage { number, unit, work, opinion } => {
                vec![("until", &to), ("number", number), ("unit", unit), ("work", work), ("opinion", opinion)]
            }
            Fact::Fault { phenomena: seen, cause, handling, .. } => {
                phenomena = seen.join("、");
                vec![("phenomena", &phenomena), ("cause", cause), ("handling", handling)]
            }
            Fact::Note => Vec::new(),
        };
        for (key, value) in
            [("source", &source), ("time", &from)].into_iter().chain(facts).filter(|(_, value)| !value.is_empty())
        {
            self.set_fact(id, key, value);
        }
        id
    }
}
