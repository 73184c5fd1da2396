//! Puts a model into the graph, and says what could not be connected.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::{Item, Model};
use crate::alarm::station_key;
use crate::graph::{Graph, Id, Kind, Wiring, link, spelling};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Applied {
    pub stations: usize,
    pub equipment: usize,
    /// As `Model::buses` counts them.
    pub buses: usize,
    pub added: usize,
    pub changed: usize,
    /// In an earlier edition of the model, and not in this one.
    pub removed: usize,
    /// Known before from alarms or text, and now matched to the model.
    pub linked: usize,
    pub problems: Vec<Problem>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Problem {
    /// File and line.
    pub place: String,
    pub equipment: String,
    /// `no-nodes`, `one-end`, `loose-end`, `no-source` or `repeated`.
    pub problem: String,
}

impl Item {
    fn identity(&self) -> u64 {
        let kv = self.kv.filter(|_| matches!(self.kind, Kind::Bus | Kind::Line | Kind::Capacitor | Kind::Load));
        let named =
            || format!("{}\n{}\n{:?}\n{kv:?}", station_key(&self.station), spelling::key(&self.name), self.kind);
        xxh3_64(self.reference.clone().unwrap_or_else(named).as_bytes())
    }

    fn wiring(&self, identity: u64) -> Wiring {
        let file = self.place.0.rsplit('/').next().unwrap_or_default();
        Wiring {
            nodes: self.nodes.iter().map(|node| xxh3_64(node.as_bytes())).collect(),
            length_km: self.length_km,
            load_mw: self.load_mw,
            rating_mw: self.rating_mw,
            normally_open: self.open,
            tagged: self.tagged,
            identity,
            origin: xxh3_64(file.as_bytes()),
        }
    }
}

impl Graph {
    /// Adds or updates the model's equipment. Switch states that alarms reported stay as they are.
    pub fn import(&mut self, model: &Model) -> Applied {
        let known: FxHashMap<u64, Id> =
            self.ids().filter_map(|id| Some((self[id].wiring.as_ref()?.identity, id))).collect();
        let mut applied = Applied { buses: model.buses(), ..Applied::default() };
        let mut placed: Vec<(Id, &Item, bool)> = Vec::new();
        let (mut repeats, mut rows) = (FxHashMap::<u64, u64>::default(), FxHashSet::default());
        let mut stations: FxHashMap<&str, Id> = FxHashMap::default();
        for item in &model.items {
            let station = Some(&item.station).filter(|name| !name.is_empty());
            let station =
                station.map(|name| *stations.entry(name).or_insert_with(|| self.ensure(Kind::Station, name, None)));
            let mut nodes: Vec<&String> = item.nodes.iter().collect();
            nodes.sort_unstable();
            // The same row twice, or one line listed by each of its stations.
            if !rows.insert((item.kind, spelling::key(&item.name), nodes, &item.reference)) {
                continue;
            }
            let identity = item.identity();
            let repeat = *repeats.entry(identity).and_modify(|count| *count += 1).or_default();
            let wiring = item.wiring(identity.wrapping_add(repeat));
            let id = known
                .get(&wiring.identity)
                .copied()
                .unwrap_or_else(|| self.insert(item.kind, &item.name, station, item.kv));
            self.restate(id, item, station, wiring, &mut applied);
            placed.push((id, item, repeat > 0));
        }
        // The model's spelling of a station outranks the log's.
        for (name, &id) in &stations {
            if !stations.contains_key(self[id].name.as_str()) {
                self.edit(id).name = (*name).to_owned();
            }
        }
        let ids: FxHashSet<Id> = placed.iter().map(|&(id, ..)| id).collect();
        for id in self.superseded(&ids, &placed) {
            self.edit(id).wiring = None;
            applied.removed += 1;
        }
        self.reindex();
        let mut levels = FxHashSet::default();
        for (station, kv) in placed.iter().filter_map(|&(id, ..)| self[id].station.zip(self[id].kv)).collect::<Vec<_>>()
        {
            if levels.insert((station, kv.to_bits())) {
                self.ensure_at(Kind::VoltageLevel, &format!("{kv}kV"), Some(station), Some(kv));
            }
        }
        applied.linked = self.absorb_into_model();
        let stations: FxHashSet<Id> = stations.into_values().collect();
        Applied { stations: stations.len(), equipment: placed.len(), problems: self.problems(&placed), ..applied }
    }

    fn restate(&mut self, id: Id, item: &Item, station: Option<Id>, mut wiring: Wiring, applied: &mut Applied) {
        let mut entity = self[id].clone();
        wiring.origin = entity.wiring.as_ref().map_or(wiring.origin, |known| known.origin);
        (entity.kind, entity.name, entity.key) = (item.kind, item.name.clone(), link::key_of(item.kind, &item.name));
        (entity.station, entity.kv, entity.wiring) = (station, item.kv, Some(wiring));
        entity.aliases.extend(item.aliases.iter().filter(|alias| !self[id].aliases.contains(alias)).cloned());
        if entity != self[id] {
            *(if self[id].wiring.is_some() { &mut applied.changed } else { &mut applied.added }) += 1;
            *self.edit(id) = entity;
        }
        if let Some(reference) = item.reference.as_ref().filter(|_| self[id].fact("mRID").is_none()) {
            self.set_fact(id, "mRID", reference);
        }
    }

    /// What a new edition leaves out. It is a new edition of a station, or of a file of the same name, if it restates most of it.
    fn superseded(&self, restated: &FxHashSet<Id>, placed: &[(Id, &Item, bool)]) -> Vec<Id> {
        let files: FxHashSet<u64> =
            placed.chunk_by(|a, b| a.1.place.0 == b.1.place.0).map(|file| file[0].1.wiring(0).origin).collect();
        let groups = |id: Id| {
            let origin = self[id].wiring.as_ref().map(|wiring| wiring.origin);
            let whole = origin.filter(|origin| files.contains(origin)).map(|origin| (origin, None));
            origin.map(|origin| (origin, Some(self[id].station))).into_iter().chain(whole)
        };
        let mut balance: FxHashMap<_, i64> = FxHashMap::default();
        for id in self.ids() {
            groups(id)
                .for_each(|group| *balance.entry(group).or_default() += if restated.contains(&id) { 1 } else { -1 });
        }
        self.ids().filter(|&id| !restated.contains(&id) && groups(id).any(|group| balance[&group] > 0)).collect()
    }

    fn problems(&self, placed: &[(Id, &Item, bool)]) -> Vec<Problem> {
        let mut uses: FxHashMap<u64, u32> = FxHashMap::default();
        self.ids()
            .filter_map(|id| self[id].wiring.as_ref())
            .flat_map(|wiring| &wiring.nodes)
            .for_each(|&node| *uses.entry(node).or_default() += 1);
        let unreachable: FxHashSet<Id> = self.unreachable().into_iter().collect();
        let problem = |&(id, item, repeated): &(Id, &Item, bool)| {
            let nodes = &self[id].wiring.as_ref()?.nodes;
            let joins = matches!(item.kind, Kind::Line | Kind::Transformer)
                || item.kind.is_switch() && item.kind != Kind::EarthSwitch;
            let problem = match nodes.len() {
                0 => "no-nodes",
                _ if unreachable.contains(&id) => "no-source",
                1 if joins => "one-end",
                // A feeder may well end with no load listed.
                _ if joins && item.kind != Kind::Line && nodes.iter().any(|node| uses[node] == 1) => "loose-end",
                _ if repeated => "repeated",
                _ => return None,
            };
            Some(Problem {
                place: format!("{}:{}", item.place.0, item.place.1),
                equipment: self.label(id),
                problem: problem.to_owned(),
            })
        };
        placed.iter().filter_map(problem).collect()
    }
}
