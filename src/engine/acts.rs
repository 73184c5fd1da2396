//! Journalled acts: making one exactly once, replaying them, and undoing one.

use anyhow::{Context, Error, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::api::{ActId, Reply, Stamp, Who};
use super::{Act, Call, Engine, areas};
use crate::alarm::Zone;
use crate::store::{Batch, Key, Table, read_journal};

#[derive(Serialize, Deserialize)]
struct Entry {
    #[serde(flatten)]
    stamp: Stamp,
    /// The request that made it, and which of that request's acts it is.
    request: (u64, u64),
    #[serde(rename = "did")]
    act: Act,
}

#[derive(Default, Serialize, Deserialize)]
struct Applied {
    /// How much of the journal the index has taken in.
    bytes: u64,
    last: ActId,
}

#[derive(Serialize, Deserialize)]
struct Undoable {
    /// Where it is in the journal.
    start: u64,
    who: Who,
    phrase: String,
}

const APPLIED: Table<Applied> = Table::new("applied");
const REQUESTS: Table<Stamp> = Table::new("request");
const UNDOABLE: Table<Undoable> = Table::new("undoable");
const UNDONE: Table<(ActId, String)> = Table::new("undone");

fn request_key((request, nth): (u64, u64)) -> Key {
    Key::new().number(request).number(nth)
}

impl Engine {
    /// The act is on disk when this returns. A request that is sent again gets the first one's stamp.
    pub fn commit(&self, call: &mut Call, act: Act) -> Result<Stamp> {
        let request = call.next_act();
        let mut journal = self.lock()?;
        if let Some(stamp) = self.store.get(&REQUESTS, request_key(request))? {
            return Ok(stamp);
        }
        let mut batch = self.batch()?;
        let number = batch.get(&APPLIED, [])?.unwrap_or_default().last + 1;
        let stamp = Stamp { act: number, who: call.who.clone(), when: Zone::Local.now() };
        let entry = Entry { stamp, request, act };
        // Applied first, so that the journal never holds an act that cannot be.
        self.enter(&entry, journal.end(), &mut batch)?;
        self.or_break(journal.append(&entry))?;
        batch.put(&APPLIED, [], &Applied { bytes: journal.end(), last: number })?;
        // It is saved even if the index fails now: the next engine replays it.
        self.finish(batch).ok();
        Ok(entry.stamp)
    }

    /// The first act of this request, if an earlier try got that far.
    pub(super) fn done_before(&self, call: &Call) -> Result<Option<Stamp>> {
        self.store.get(&REQUESTS, request_key((call.id, 0)))
    }

    fn enter(&self, Entry { stamp, request, act }: &Entry, start: u64, batch: &mut Batch) -> Result<()> {
        if let Act::Undo(undone) = act {
            let phrase = batch.get(&UNDOABLE, Key::new().number(*undone))?.map(|undoable| undoable.phrase);
            batch.put(&UNDONE, Key::new().number(stamp.act), &(*undone, phrase.unwrap_or_default()))?;
        }
        areas::apply(self, stamp, act, batch)?;
        self.follow_corrections(batch)?;
        if let Some(phrase) = act.undo_phrase() {
            let undoable = Undoable { start, who: stamp.who.clone(), phrase: phrase.to_owned() };
            batch.put(&UNDOABLE, Key::new().number(stamp.act), &undoable)?;
        }
        batch.put(&REQUESTS, request_key(*request), stamp)
    }

    /// Applies what the index has not seen, and gives how many acts. `failed` may pass over one that cannot be.
    pub(super) fn replay(&self, failed: &mut dyn FnMut(Error) -> Result<()>) -> Result<u64> {
        let journal = self.lock()?;
        let mut applied = self.store.get(&APPLIED, [])?.unwrap_or_default();
        ensure!(
            applied.bytes <= journal.end(),
            "the journal in {} has been cut short. Put it back from a backup, or run `gridtail rebuild` to do without its end",
            self.folder().display()
        );
        let mut count = 0;
        for record in read_journal::<Entry>(self.store.folder(), applied.bytes)? {
            let (record, mut batch) = (record?, self.batch()?);
            applied.bytes = record.end;
            let entered = record.entry.and_then(|entry| {
                applied.last = applied.last.max(entry.stamp.act);
                let act = || format!("act {} by {} cannot be applied", entry.stamp.act, entry.stamp.who);
                self.enter(&entry, record.start, &mut batch).with_context(act)
            });
            match entered {
                Ok(()) => count += 1,
                Err(error) => {
                    failed(error.context("cannot replay the journal (`gridtail rebuild` passes over what it cannot)"))?;
                    batch = self.batch()?;
                }
            }
            batch.put(&APPLIED, [], &applied)?;
            self.finish(batch)?;
        }
        Ok(count)
    }

    pub(super) fn undo(&self, call: &mut Call, act: Option<ActId>) -> Result<Reply> {
        let stamp = match self.done_before(call)? {
            Some(stamp) => stamp,
            None => {
                let act = act.map_or_else(|| self.latest_act_of(&call.who), Ok)?;
                self.commit(call, Act::Undo(act))?
            }
        };
        let (act, what) = self.store.get(&UNDONE, Key::new().number(stamp.act))?.unwrap_or_default();
        Ok(Reply::Undone { act, what })
    }

    fn latest_act_of(&self, who: &Who) -> Result<ActId> {
        for row in self.store.scan(&UNDOABLE, []).rev() {
            let (key, undoable) = row?;
            if undoable.who == *who {
                return Ok(Key::last_number(&key));
            }
        }
        bail!("{who} has nothing to undo")
    }

    pub(super) fn take_back(&self, act: ActId, batch: &mut Batch) -> Result<()> {
        let key = Key::new().number(act);
        let undoable =
            batch.get(&UNDOABLE, &key)?.with_context(|| format!("act {act} is undone already, or cannot be"))?;
        batch.remove(&UNDOABLE, key);
        let record = read_journal::<Entry>(self.store.folder(), undoable.start)?.next();
        let entry = record.context("the journal has been cut short")??.entry?;
        areas::revert(self, &entry.stamp, &entry.act, batch)
    }
}
