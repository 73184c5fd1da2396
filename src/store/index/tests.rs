use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use super::*;

fn writes(rows: &[(u8, Option<u8>)]) -> Writes {
    rows.iter().map(|(key, value)| (vec![*key], value.map(|value| vec![value]))).collect()
}

fn filled(path: &std::path::Path) -> (Index, Writes) {
    let index = Index::open(&Folder::new(path)).unwrap();
    let rows = writes(&[(1, Some(1)), (2, Some(2)), (3, Some(3))]);
    index.apply(rows.clone()).unwrap();
    (index, rows)
}

fn read(rows: impl Iterator<Item = Result<(IVec, IVec)>>) -> Writes {
    rows.map(Result::unwrap).map(|(key, value)| (key.to_vec(), Some(value.to_vec()))).collect()
}

#[test]
fn a_copy_shows_the_moment_that_it_began() {
    let folder = tempfile::tempdir().unwrap();
    let (index, before) = filled(folder.path());
    let (copy, mut copied) = (index.copy().unwrap().unwrap(), Writes::new());
    index.apply(writes(&[(2, Some(9)), (3, None), (4, Some(4))])).unwrap();
    let keep = |key: &[u8], value: Option<&[u8]>| {
        copied.insert(key.to_vec(), value.map(<[u8]>::to_vec));
        index.apply(writes(&[(1, None), (2, Some(8))]))
    };
    copy.read(keep).unwrap();
    copied.retain(|_, value| value.is_some());
    assert_eq!(copied, before);
}

#[test]
fn compacting_keeps_what_is_written_meanwhile_and_giving_up_harms_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let (index, before) = filled(folder.path());
    assert!(index.compact(&|| Err(anyhow!("stop"))).is_err());
    assert_eq!(read(index.range(vec![0]..vec![9])), before);

    let reader = index.range(vec![2]..vec![3]);
    index.compact(&|| index.apply(writes(&[(0, Some(0)), (1, None), (3, Some(9))]))).unwrap();
    index.apply(writes(&[(4, Some(4))])).unwrap();
    assert_eq!(read(reader), writes(&[(2, Some(2))]));
    drop(index);
    let index = Index::open(&Folder::new(folder.path())).unwrap();
    assert_eq!(read(index.range(vec![0]..vec![9])), writes(&[(0, Some(0)), (2, Some(2)), (3, Some(9)), (4, Some(4))]));
    assert!(!folder.path().join("index/0").exists());
}

#[test]
fn any_mix_of_writes_compactions_and_restarts_reads_as_one_map() {
    for seed in 0..4 {
        let (folder, mut random) = (tempfile::tempdir().unwrap(), ChaCha8Rng::seed_from_u64(seed));
        let open = || Index::open(&Folder::new(folder.path())).unwrap();
        let key = |random: &mut ChaCha8Rng| vec![random.random_range(1..4), 0, random.random()];
        let (mut index, mut model) = (open(), Writes::new());
        for step in 0..60 {
            let count = [3, 300][random.random_range(0..2)];
            let write = |_| {
                (
                    key(&mut random),
                    random
                        .random_bool(if step % 2 == 0 { 0.7 } else { 0.3 })
                        .then(|| vec![step; random.random_range(0..2000)]),
                )
            };
            let writes: Writes = (0..count).map(write).collect();
            model.extend(writes.clone());
            model.retain(|_, value| value.is_some());
            match random.random_range(0..6) {
                0 => index.compact(&|| index.put_off(writes.clone())).and_then(|()| index.apply(writes)),
                1 => index.apply(writes),
                _ => index.put_off(writes),
            }
            .unwrap();
            if random.random_bool(0.2) {
                index.flush().unwrap();
                drop(index);
                index = open();
            }
            let (a, b) = (key(&mut random), key(&mut random));
            assert!(index.get(&a).unwrap().map(|value| value.to_vec()) == model.get(&a).cloned().flatten());
            let keys = a.clone().min(b.clone())..a.max(b);
            let (mut rows, mut expected) = (index.range(keys.clone()), model.range(keys));
            loop {
                let (row, expected) = match random.random() {
                    true => (rows.next(), expected.next()),
                    false => (rows.next_back(), expected.next_back()),
                };
                let row = read(row.into_iter());
                assert!(row.first_key_value() == expected, "seed {seed}, step {step}");
                if expected.is_none() {
                    break;
                }
            }
        }
        assert!(read(index.range(all_keys())) == model);
        let (places, files) = (index.layers().places().count(), std::fs::read_dir(&index.path).unwrap().count());
        assert!(places < 10 && files == places + 1, "{places} in use, of {files}");
    }
}

#[test]
fn what_is_put_off_is_saved_before_a_later_write() {
    let folder = tempfile::tempdir().unwrap();
    let (index, mut expected) = filled(folder.path());
    let large = Writes::from([(vec![2], Some(vec![7; SMALLEST_SLAB]))]);
    index.put_off(large.clone()).unwrap();
    index.apply(writes(&[(4, Some(4))])).unwrap();
    drop(index);
    expected.extend(large.into_iter().chain(writes(&[(4, Some(4))])));
    assert!(read(Index::open(&Folder::new(folder.path())).unwrap().range(all_keys())) == expected);
}

#[test]
fn a_damaged_slab_or_a_missing_layer_is_an_error_and_not_an_absent_row() {
    let folder = tempfile::tempdir().unwrap();
    let (index, _) = filled(folder.path());
    index.compact(&|| Ok(())).unwrap();
    let paths: Vec<_> = index.layers().places().map(|place| place.path().to_owned()).collect();
    let mut bytes = std::fs::read(&paths[0]).unwrap();
    bytes[1] ^= 1;
    std::fs::write(&paths[0], bytes).unwrap();
    for error in [index.get(&[1]).unwrap_err(), index.range(all_keys()).next().unwrap().unwrap_err()] {
        assert!(format!("{error:#}").contains("gridtail rebuild"));
    }
    drop(index);
    for path in paths.into_iter().chain([folder.path().join("index/current")]) {
        std::fs::rename(&path, folder.path().join("away")).unwrap();
        assert!(Index::open(&Folder::new(folder.path())).is_err());
        std::fs::rename(folder.path().join("away"), &path).unwrap();
    }
}
