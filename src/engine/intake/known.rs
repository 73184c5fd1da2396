//! Leaves out the followed lines that an import or another file has stored already.

use anyhow::Result;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::overlap::{Claims, Run, find_new};
use super::stored::StoredKeys;
use crate::alarm::{Alarm, Alarms};
use crate::engine::events::line_key;
use crate::store::{Batch, Key, Scope, Table};
use crate::tail::Piece;

const CLAIMS_EACH: usize = 16;

/// By file.
const CLAIMS: Table<Claims> = Table::new("claims");
const IMPORTS: Table<Imports> = Table::new("imports");

/// Someone may import a log that is followed, and so store its latest lines first.
#[derive(Default, Serialize, Deserialize)]
struct Imports {
    /// The id after the last followed line. Any line from there on was imported.
    next_id: u64,
    /// No imported line is later than this.
    latest_ms: Option<i64>,
}

pub fn forget_file(file: u64, batch: &mut Batch) {
    batch.remove(&CLAIMS, Key::new().number(file));
}

/// Each piece's new lines. They must be stored next, in this order.
pub fn new_lines(pieces: &[Piece], keys: &mut StoredKeys, batch: &mut Batch) -> Result<Vec<Vec<Alarm>>> {
    let (stored, imports) = (batch.lines(), batch.get(&IMPORTS, [])?.unwrap_or_default());
    let imported = stored.blocks().iter().rev().take_while(|block| block.summary.ids.end > imports.next_id);
    let latest_ms = imported.flat_map(|block| &block.summary.spans).map(|span| span.to).max().max(imports.latest_ms);

    let (mut lines, mut runs, mut claims) = (with_repeats(pieces), Vec::new(), FxHashMap::default());
    for (piece, lines) in pieces.iter().zip(&lines) {
        let may_be_imported = lines.iter().any(|alarm| Some(alarm.time.millis) <= latest_ms);
        let overlaps = piece.overlaps || piece.repeats > 0 || may_be_imported;
        runs.push(Run { file: piece.file, lines: lines.len(), overlaps });
        claims.extend(batch.get(&CLAIMS, Key::new().number(piece.file))?.map(|saved| (piece.file, saved)));
    }
    let mut next_id = stored.next_id();
    if runs.iter().any(|run| run.overlaps) {
        let alarms: Alarms = lines.iter().flatten().cloned().collect();
        keys.keep_for(&stored, &Scope { times: Some(vec![alarms.bounds()]), ..Scope::default() });
        let mut is_new = find_new((&stored, keys), &alarms, &runs, &mut claims)?.into_iter();
        lines.iter_mut().for_each(|lines| lines.retain(|_| is_new.next() == Some(true)));
        next_id += lines.iter().map(Vec::len).sum::<usize>() as u64;
    } else {
        for run in runs.iter().filter(|run| run.lines > 0) {
            claims.entry(run.file).or_default().add(next_id..next_id + run.lines as u64);
            next_id += run.lines as u64;
        }
    }
    // A spool's files are read in one go.
    for piece in pieces.iter().filter(|piece| !piece.overlaps || piece.alarms.len() > 1) {
        if let Some(mut claims) = claims.remove(&piece.file) {
            claims.keep_latest(CLAIMS_EACH);
            batch.put(&CLAIMS, Key::new().number(piece.file), &claims)?;
        }
    }
    batch.put(&IMPORTS, [], &Imports { next_id, latest_ms })?;
    Ok(lines)
}

/// A spool's last repeat of an alarm stands for one file with all of them, of which the store may have any number.
fn with_repeats(pieces: &[Piece]) -> Vec<Vec<Alarm>> {
    let repeated = |piece: &Piece| piece.alarms.first().filter(|_| piece.repeats > 0).map(line_key);
    let last: FxHashMap<_, _> = pieces.iter().filter_map(|piece| Some((repeated(piece)?, piece.file))).collect();
    let lines = |piece: &Piece| match repeated(piece) {
        Some(key) if last[&key] == piece.file => vec![piece.alarms[0].clone(); piece.repeats + 1],
        Some(_) => Vec::new(),
        None => piece.alarms.clone(),
    };
    pieces.iter().map(lines).collect()
}
