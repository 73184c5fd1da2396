//! Lines into a block file.

use std::ops::Range;
use std::path::Path;

use anyhow::Result;
use rustc_hash::FxHashMap;

use super::{Block, Directory, Entry, Filters, Line, Page, Part, Summary};
use crate::store::{spans_of, write_atomically};

/// Fewer would compress worse, and more would make a search read more for each match.
const PAGE_POINTS: usize = 256;

fn append(file: &mut Vec<u8>, bytes: &[u8]) -> Result<Part> {
    let part = Part { start: file.len() as u64, length: bytes.len().try_into()?, checksum: crc32fast::hash(bytes) };
    file.extend_from_slice(bytes);
    Ok(part)
}

impl Block {
    pub(in crate::store) fn write(
        folder: &Path,
        ids: Range<u64>,
        lines: &[Line],
        thinned: i64,
        maker: &mut Filters,
    ) -> Result<Self> {
        let mut stations: FxHashMap<&str, Vec<&Line>> = FxHashMap::default();
        lines.iter().for_each(|line| stations.entry(line.station_key).or_default().push(line));

        let (mut file, mut filters, mut pages) = (Vec::new(), Vec::new(), Vec::new());
        for (station_key, lines) in stations {
            for page in Page::of(station_key, lines.into_iter().copied()).split(PAGE_POINTS) {
                let (bytes, start) = (page.encode()?, filters.len());
                filters.extend(maker.of(&page));
                let times = || page.rows.iter().map(|row| row.time.millis);
                pages.push(Entry {
                    station_key: station_key.to_owned(),
                    from: times().min().unwrap_or_default(),
                    to: times().max().unwrap_or_default(),
                    part: append(&mut file, &bytes)?,
                    filter: start..filters.len(),
                });
            }
        }
        let spans = spans_of(lines.iter().map(|line| line.time.millis));
        let summary = Summary { ids, count: lines.len() as u64, spans, thinned };
        let directory = Directory { summary, pages, filters: append(&mut file, &filters)? };
        let Part { length, checksum, .. } = append(&mut file, &postcard::to_stdvec(&directory)?)?;
        file.extend((u64::from(length) | u64::from(checksum) << 32).to_le_bytes());

        let path = folder.join(directory.summary.name());
        write_atomically(&path, &file)?;
        Ok(Self::new(path, directory.summary))
    }
}
