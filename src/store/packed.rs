//! Small values, compressed. Each thread keeps its zstd contexts, which take longer to make than to use.

use std::cell::RefCell;

use anyhow::Result;
use serde::Serialize;
use zstd::bulk::{Compressor, Decompressor};

/// Most values fit, and so are written without growing.
const USUAL: usize = 32 << 10;
const LARGEST: usize = 1 << 30;

thread_local! {
    static COMPRESSOR: RefCell<Compressor<'static>> = RefCell::default();
    static DECOMPRESSOR: RefCell<Decompressor<'static>> = RefCell::default();
}

pub fn pack(value: &impl Serialize) -> Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(USUAL);
    postcard::to_extend(value, &mut bytes)?;
    Ok(COMPRESSOR.with_borrow_mut(|compressor| compressor.compress(&bytes))?)
}

/// Gives postcard's bytes, so that the value can borrow from them.
pub fn unpack(packed: &[u8]) -> Result<Vec<u8>> {
    Ok(DECOMPRESSOR.with_borrow_mut(|decompressor| decompressor.decompress(packed, LARGEST))?)
}
