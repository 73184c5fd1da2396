//! A source's states, its history, and the thread.

use super::*;

#[test]
fn a_missing_or_silent_source_says_so_and_recovers() {
    for source in ["later/a.log", "later/*.log", "later", "**/a.log"] {
        let mut rig = Rig::new(source);
        rig.look();
        assert_eq!(rig.status.state, SourceState::Missing, "{source}");
        rig.write("later/a.log", line(0));
        assert_eq!((rig.look(), &rig.status.state), (vec![0], &SourceState::Following));
        rig.now += Duration::from_secs(1800);
        rig.look();
        assert_eq!(rig.status.state, SourceState::Silent);
        rig.append("later/a.log", line(1));
        assert_eq!((rig.look(), &rig.status.state), (vec![0, 1], &SourceState::Following));
    }
}

#[test]
fn a_half_written_archive_is_unreadable_until_it_is_whole() {
    let mut rig = Rig::new("");
    rig.write("a", lines(0..50));
    rig.gzip("a");
    let packed = fs::read(rig.path("a.gz")).unwrap();
    rig.write("a.gz", &packed[..packed.len() / 2]);
    rig.write("b", line(50));
    assert_eq!(rig.look(), [50]);
    assert!(matches!(&rig.status.state, SourceState::Unreadable(why) if why.contains("a.gz")));
    rig.write("a.gz", packed);
    assert_eq!((rig.look().len(), &rig.status.state), (51, &SourceState::Following));
}

#[test]
fn what_was_there_at_first_and_archives_are_history() {
    let mut rig = Rig::new("");
    rig.write("a.log", lines(0..9000));
    rig.turn();
    rig.append("a.log", line(9000));
    rig.write("old", lines(10_000..19_000));
    rig.gzip("old");
    assert_eq!(rig.look_for(1).len(), 18_001);
    rig.restart();
    rig.write("b.log", line(9001));
    rig.look();
    let live = rig.pieces.iter().filter(|piece| piece.live).flat_map(|piece| &piece.alarms);
    assert_eq!(live.map(number).collect::<Vec<_>>(), [9000, 9001]);
}

#[test]
fn a_file_source_leaves_older_rotations_and_other_logs_alone() {
    let mut rig = Rig::new("a.log");
    rig.write("a.log.1", line(0));
    rig.age("a.log.1", 30);
    rig.write("b.log", line(1));
    rig.write("a.log", line(2));
    rig.look();
    rig.restart();
    rig.rename("a.log.1", "a.log.2");
    rig.append("a.log", line(3));
    rig.rename("a.log", "any name at all");
    assert_eq!(rig.look(), [2, 3]);
}

#[test]
fn a_folder_leaves_out_hidden_files_and_the_data_folder() {
    let mut rig = Rig::new("");
    for (name, number) in [("data/db", 0), (".a.log.part", 1), (".git/x", 2), ("deep/er/a.log", 3)] {
        rig.write(name, line(number));
    }
    assert_eq!(rig.look(), [3]);
}

#[test]
fn a_copy_continues_its_original_and_an_idle_source_saves_nothing() {
    let mut rig = Rig::new("");
    rig.write("a.log", lines(0..100));
    rig.look();
    rig.append("a.log", line(100));
    fs::copy(rig.path("a.log"), rig.path("b.log")).unwrap();
    assert_eq!(rig.look_for(2), Vec::from_iter(0..=100));
    assert!(rig.read(rig.now + Duration::from_secs(1)).is_empty());
}

#[test]
fn a_file_that_shares_only_its_start_is_marked_as_overlapping() {
    let mut rig = Rig::new("");
    rig.write("a.log", lines(0..200));
    rig.look();
    rig.write("b.log", lines((0..100).chain(500..510)));
    assert!(rig.look().ends_with(&Vec::from_iter(500..510)));
    assert!(rig.pieces[1].overlaps && rig.pieces[1].file != rig.pieces[0].file);
}

#[test]
fn a_spool_that_is_emptied_does_not_keep_every_checkpoint() {
    let mut rig = Rig::new("");
    (0..10_200).for_each(|number| rig.write(&number.to_string(), line(number)));
    assert_eq!(rig.look().len(), 10_200);
    (0..10_200).for_each(|number| rig.remove(&number.to_string()));
    rig.look_for(120);
    assert_eq!(rig.saved.len(), 10_000 + 1);
}

#[test]
fn sources_that_share_a_file_give_each_line_once_and_stop_when_dropped() {
    let (rig, (send, batches)) = (Rig::new(""), crossbeam_channel::bounded(1));
    let deliver = move |batch| send.send(batch).is_ok();
    let mut follower = Follower::start(LEXICON.clone(), rig.path("data"), [], deliver).unwrap();
    ["", "", "a.log", "*.log"].iter().for_each(|path| follower.add(Source::new(rig.path(path))).unwrap());
    let next = || batches.recv_timeout(Duration::from_secs(90)).unwrap();
    while next().sources.len() < 3 {}
    let numbers = |batch: Batch| batch.pieces.into_iter().flat_map(|piece| piece.alarms).map(|alarm| number(&alarm));
    let mut read = Vec::new();
    for step in 0..50 {
        rig.append("a.log", lines(step * 100..step * 100 + 100));
        while read.last() != Some(&(step * 100 + 99)) {
            read.extend(numbers(next()));
        }
    }
    drop(follower);
    read.extend(batches.iter().flat_map(numbers));
    assert!(read == Vec::from_iter(0..5000), "{} lines", read.len());
}

#[test]
fn a_spool_may_repeat_an_alarm_and_a_copy_of_its_file_is_no_repeat() {
    let mut rig = Rig::new("");
    let repeats = |rig: &mut Rig| {
        rig.look();
        rig.pieces.iter().map(|piece| piece.repeats).collect::<Vec<_>>()
    };
    ["1.RB", "2.RB", "3.RB"].iter().for_each(|name| rig.write(name, line(7)));
    assert_eq!(repeats(&mut rig), [0, 1, 2]);
    rig.restart();
    ["1.RB.bak", "old/2.RB"].iter().for_each(|name| rig.write(name, line(7)));
    rig.rename("3.RB", "old/3.RB");
    assert_eq!(repeats(&mut rig), [0, 1, 2]);
    rig.write("4.RB", line(7));
    assert_eq!((repeats(&mut rig), &rig.status.gap), (vec![0, 1, 2, 3], &None));
}

#[test]
fn a_repeat_across_a_rotation_is_no_overlap_but_a_new_export_is() {
    let mut rig = Rig::new("a.log");
    rig.write("a.log", lines(0..5));
    rig.look();
    rig.rename("a.log", "a.log.1");
    rig.write("a.log", lines(4..9));
    rig.look();
    rig.restart();
    rig.rename("a.log", "a.log.2");
    rig.write("a.log.3", lines([9, 7, 10]));
    rig.write("a.log", lines([10, 11]));
    [("a.log.1", 30), ("a.log.2", 20), ("a.log.3", 10)].iter().for_each(|(name, seconds)| rig.age(name, *seconds));
    rig.look();
    for export in [lines(6..13), lines((11..15).rev())] {
        rig.write("a.log", export);
        rig.look();
    }
    let overlaps: Vec<bool> = rig.pieces.iter().map(|piece| piece.overlaps).collect();
    assert_eq!(overlaps, [true, false, false, false, true, true]);
}

#[test]
fn a_source_in_which_no_signal_is_known_names_its_encoding() {
    let mut rig = Rig::new("a.log");
    rig.source.encoding = Some(encoding_rs::GBK);
    rig.restart();
    rig.write("a.log", lines(0..30));
    rig.look();
    assert!(matches!(&rig.status.state, SourceState::Unreadable(why) if why.contains("read as GBK")));
    rig.append("a.log", encoding_rs::GBK.encode(&line(30)).0);
    rig.look();
    assert_eq!(rig.status.state, SourceState::Following);
}
