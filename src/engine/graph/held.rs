//! The graph in memory, loaded when first needed, and its pages in the store.

use std::ops::Deref;
use std::sync::Arc;

use anyhow::Result;
use once_cell::sync::OnceCell;
use parking_lot::{RwLock, RwLockReadGuard};

use crate::alarm::{Bay, Lexicon};
use crate::engine::Engine;
use crate::event::{NoGrid, Topology};
use crate::graph::{Changes, Entity, Graph, Slot};
use crate::store::{Batch, Key, Store, Table};

const ENTITIES: Table<Vec<Entity>> = Table::new("graph-entities");
const CASES: Table<Vec<Slot>> = Table::new("graph-cases");
/// Counts the edits. Memory is ahead of it only if a batch was given up.
const EDITION: Table<u64> = Table::new("graph-edition");

#[derive(Default)]
pub struct SharedGraph(OnceCell<Arc<RwLock<Loaded>>>);

pub struct Loaded {
    graph: Graph,
    edition: u64,
}

impl Loaded {
    fn from(store: &Store) -> Result<Self> {
        let (entities, cases) = std::thread::scope(|scope| {
            let cases = scope.spawn(|| store.scan(&CASES, []).map(|page| Ok(page?.1)).collect::<Result<_>>());
            let entities: Result<_> = store.scan(&ENTITIES, []).map(|page| Ok(page?.1)).collect();
            (entities, cases.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        });
        Ok(Self { graph: Graph::from_pages(entities?, cases?), edition: store.get(&EDITION, [])?.unwrap_or(0) })
    }
}

fn read(loaded: &RwLock<Loaded>) -> impl Deref<Target = Graph> {
    RwLockReadGuard::map(loaded.read(), |loaded| &loaded.graph)
}

struct Modelled(Arc<RwLock<Loaded>>, Arc<Lexicon>);

impl Topology for Modelled {
    fn bay_of(&self, station_key: &str, breaker: &str) -> Option<Bay> {
        read(&self.0).bay_of(station_key, breaker, &self.1)
    }

    fn is_on(&self, station_key: &str, breaker: &str, equipment_key: &str) -> Option<bool> {
        read(&self.0).is_on(station_key, breaker, equipment_key, &self.1)
    }
}

impl Engine {
    /// While it is held, new alarms wait. Its holder must not write, or ask for it again.
    pub fn graph(&self) -> Result<impl Deref<Target = Graph> + '_> {
        Ok(read(self.loaded()?))
    }

    /// Changes the graph, and saves the change with the batch.
    pub fn edit_graph<T>(&self, batch: &mut Batch, edit: impl FnOnce(&mut Graph) -> T) -> Result<T> {
        let mut loaded = self.loaded()?.write();
        if loaded.edition != batch.get(&EDITION, [])?.unwrap_or(0) {
            *loaded = Loaded::from(&self.store)?;
        }
        loaded.edition += 1;
        let done = edit(&mut loaded.graph);
        let Changes { entities, cases } = loaded.graph.take_changes();
        entities.iter().try_for_each(|(number, page)| batch.put(&ENTITIES, Key::new().number(*number), page))?;
        cases.iter().try_for_each(|(number, page)| batch.put(&CASES, Key::new().number(*number), page))?;
        batch.put(&EDITION, [], &loaded.edition)?;
        Ok(done)
    }

    pub(in crate::engine) fn topology(&self) -> Result<Arc<dyn Topology + Send + Sync>> {
        let modelled = self.graph()?.has_model();
        Ok(if modelled { Arc::new(Modelled(self.loaded()?.clone(), self.lexicon()?)) } else { Arc::new(NoGrid) })
    }

    fn loaded(&self) -> Result<&Arc<RwLock<Loaded>>> {
        self.areas.graph.0.get_or_try_init(|| Ok(Arc::new(Loaded::from(&self.store)?.into())))
    }
}
