//! The rows of several layers as one sequence, in the order of their keys.

use std::cmp::Ordering;

use anyhow::Result;
use sled::IVec;

/// With no value, it hides the key in the layers below.
pub type Row = (IVec, Option<IVec>);
pub type Layer = Box<dyn DoubleEndedIterator<Item = Result<Row>> + Send>;

const FRONT: usize = 0;
const BACK: usize = 1;

/// Where several layers have a key, the first layer's row stands.
pub struct Merged(Vec<Ends>);

struct Ends {
    rest: std::iter::Fuse<Layer>,
    peeked: [Option<Row>; 2],
}

impl Ends {
    fn peek(&mut self, end: usize) -> Result<()> {
        if self.peeked[end].is_none() {
            let row = if end == FRONT { self.rest.next() } else { self.rest.next_back() };
            self.peeked[end] = row.transpose()?.or_else(|| self.peeked[1 - end].take());
        }
        Ok(())
    }

    fn key(&self, end: usize) -> Option<&[u8]> {
        self.peeked[end].as_ref().map(|(key, _)| &**key)
    }
}

impl Merged {
    pub fn new(layers: impl IntoIterator<Item = Layer>) -> Self {
        Self(layers.into_iter().map(|layer| Ends { rest: layer.fuse(), peeked: [None, None] }).collect())
    }

    fn take_from(&mut self, end: usize) -> Result<Option<Row>> {
        self.0.iter_mut().try_for_each(|layer| layer.peek(end))?;
        let order = |a: &[u8], b: &[u8]| -> Ordering { if end == FRONT { a.cmp(b) } else { b.cmp(a) } };
        let keys = self.0.iter().enumerate().filter_map(|(at, layer)| Some((at, layer.key(end)?)));
        let Some((at, _)) = keys.min_by(|a, b| order(a.1, b.1)) else { return Ok(None) };
        let row = self.0[at].peeked[end].take();
        for below in &mut self.0[at + 1..] {
            below.peeked[end].take_if(|(hidden, _)| row.as_ref().is_some_and(|(key, _)| key == hidden));
        }
        Ok(row)
    }
}

impl Iterator for Merged {
    type Item = Result<Row>;

    fn next(&mut self) -> Option<Self::Item> {
        self.take_from(FRONT).transpose()
    }
}

impl DoubleEndedIterator for Merged {
    fn next_back(&mut self) -> Option<Self::Item> {
        self.take_from(BACK).transpose()
    }
}
