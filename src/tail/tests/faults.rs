//! The faults that other log followers have shipped.

use std::os::unix::fs::FileExt;

use super::watch::Watch;
use super::*;
use crate::alarm::Why;

#[test]
fn a_reused_inode_is_a_new_file() {
    let mut rig = Rig::new("");
    rig.write("a.log", lines(0..3));
    rig.look();
    rig.restart();
    // Renaming and rewriting keeps the inode, as reuse would.
    rig.rename("a.log", "b.log");
    rig.write("b.log", lines(3..8));
    assert_eq!(rig.look(), Vec::from_iter(0..8));
    assert_eq!(rig.status.gap, None);
}

#[test]
fn a_changed_inode_is_the_same_file() {
    let mut rig = Rig::new("a.log");
    rig.write("a.log", lines(0..200));
    rig.look();
    rig.write("next", lines(0..201));
    rig.rename("next", "a.log");
    assert_eq!(rig.look_for(15), Vec::from_iter(0..201));
}

#[test]
fn files_with_the_same_header_are_all_read() {
    let row = |number| format!("2024-03-05 08:00:00.00{number},城东变,124开关,分闸\n");
    for title in [String::new(), "// 说明\n".repeat(600)] {
        let header = format!("{title}时间,厂站,内容,状态\n");
        let mut rig = Rig::new("");
        rig.write("a.csv", &header);
        rig.look();
        rig.write("b.csv", format!("{header}{}", row(1)));
        rig.look();
        rig.append("a.csv", row(2));
        rig.write("c.csv", format!("{header}{}", row(3)));
        let mut read = rig.look();
        read.sort();
        assert_eq!(read, [1, 2, 3]);
        assert!(rig.alarms().all(|alarm| alarm.point.text == "124开关") && rig.unread().is_empty());
    }
}

#[test]
fn a_tiny_file_is_read_at_once() {
    let mut rig = Rig::new("");
    rig.look();
    rig.write("new/one.log", line(1));
    assert_eq!(rig.look(), [1]);
}

#[test]
fn two_rotations_while_stopped_lose_and_repeat_nothing() {
    for source in ["a.log", "*.log", ""] {
        let mut rig = Rig::new(source);
        rig.write("a.log", lines(0..100));
        rig.look();
        rig.restart();
        rig.append("a.log", lines(100..110));
        rig.rename("a.log", "a.log.2");
        rig.age("a.log.2", 20);
        rig.gzip("a.log.2");
        rig.write("a.log.1", lines(110..120));
        rig.age("a.log.1", 10);
        rig.write("a.log", lines(120..130));
        assert_eq!(rig.look(), Vec::from_iter(0..130), "{source}");
        assert!(rig.pieces[1..].iter().all(|piece| piece.live));
        rig.restart();
        assert_eq!(rig.look().len(), 130);
    }
}

#[test]
fn a_file_rotated_while_we_are_behind_is_finished_first() {
    let mut rig = Rig::new("a.log");
    rig.write("a.log", lines(0..9000));
    rig.turn();
    assert_eq!(rig.status.state, SourceState::CatchingUp);
    rig.append("a.log", line(9000));
    rig.remove("a.log");
    rig.write("a.log", line(9001));
    assert_eq!(rig.look(), Vec::from_iter(0..9002));
}

#[test]
fn a_file_moved_away_is_read_while_its_writer_goes_on() {
    let mut rig = Rig::new("logs/a.log");
    rig.write("logs/a.log", line(0));
    rig.look();
    rig.rename("logs/a.log", "elsewhere");
    rig.look();
    rig.append("elsewhere", line(1));
    rig.write("logs/a.log", line(2));
    assert_eq!(rig.look(), [0, 1, 2]);
}

#[test]
fn copytruncate_is_noticed_by_content_and_shown_as_a_possible_gap() {
    // Refilled to less than before, exactly as much, and more.
    for end in [201, 300, 400] {
        let mut rig = Rig::new("a.log");
        rig.write("a.log", lines(0..100));
        rig.look();
        rig.append("a.log", lines(100..200));
        fs::copy(rig.path("a.log"), rig.path("a.log.1")).unwrap();
        rig.write("a.log", lines(200..end));
        let mut read = rig.look();
        read.sort();
        assert_eq!(read, Vec::from_iter(0..end));
        assert!(rig.status.gap.unwrap().0.ends_with("a.log"));
    }
}

#[test]
fn a_line_split_inside_a_character_is_one_line() {
    let whole = line(1);
    for cut in [whole.find('滨').unwrap() + 1, whole.find('闸').unwrap() + 1, whole.find('闸').unwrap()] {
        let mut rig = Rig::new("a.log");
        rig.write("a.log", &whole.as_bytes()[..cut]);
        assert!(rig.look().is_empty());
        rig.append("a.log", &whole.as_bytes()[cut..]);
        assert_eq!(rig.look_for(15), [1]);
        assert_eq!(rig.pieces[0].alarms[0].point.status, "分闸");
        assert!(rig.unread().is_empty());
    }
}

#[test]
fn a_last_line_with_no_end_shows_soon_and_only_once() {
    let mut rig = Rig::new("a.log");
    rig.write("a.log", line(1).trim_end());
    assert_eq!(rig.look_for(1), [1]);
    rig.restart();
    rig.append("a.log", format!("\r\n{}", line(2)));
    assert_eq!(rig.look_for(15), [1, 2]);
    assert!(rig.pieces.iter().all(|piece| piece.replaces.is_none()));
}

#[test]
fn a_shown_line_that_grows_replaces_its_short_version() {
    let mut rig = Rig::new("a.log");
    rig.write("a.log", "2024-03-05 08:00:00 城东变 滨河线过流保护 动作");
    rig.look_for(1);
    rig.append("a.log", "(检修)\n");
    rig.look();
    assert_eq!(rig.pieces[1].replaces.as_ref(), rig.pieces[0].alarms.first());
    assert!(rig.pieces[1].alarms[0].signal().under_test);
}

#[test]
fn polling_alone_sees_an_append_that_leaves_the_time_unchanged() {
    let mut rig = Rig::new("");
    (0..40).for_each(|number| rig.write(&format!("{number}.log"), line(number)));
    rig.age("7.log", 3600);
    rig.look();
    let time = rig.path("7.log").metadata().unwrap().modified().unwrap();
    rig.append("7.log", line(40));
    File::open(rig.path("7.log")).unwrap().set_modified(time).unwrap();
    assert_eq!(rig.look()[40..], [40]);
}

#[test]
fn a_stale_size_does_not_restart_the_file() {
    for count in [4, 400] {
        let mut rig = Rig::new("a.log");
        let text = lines(0..count);
        rig.write("a.log", &text);
        rig.look();
        for size in [text.len() / 2, text.len() / 2 + 5, 0] {
            rig.write("a.log", &text.as_bytes()[..size]);
            rig.look_for(2);
        }
        rig.write("a.log", lines(0..=count));
        assert_eq!(rig.look(), Vec::from_iter(0..=count));
        assert_eq!(rig.status.gap, None);
    }
}

#[test]
fn nul_bytes_that_become_text_are_read_again() {
    let mut rig = Rig::new("a.log");
    let size = line(0).len();
    rig.write("a.log", format!("{}{}{}", line(0), "\0".repeat(size), line(2)));
    assert_eq!(rig.look_for(2), [0]);
    File::options().write(true).open(rig.path("a.log")).unwrap().write_all_at(line(1).as_bytes(), size as u64).unwrap();
    assert_eq!(rig.look(), [0, 1, 2]);
}

#[test]
fn nul_bytes_that_stay_are_passed_unless_they_end_the_file() {
    let mut rig = Rig::new("a.log");
    let text = format!("{}{}", "\0".repeat(600_001), line(0));
    rig.write("a.log", format!("{text}{}", "\0".repeat(1000)));
    assert_eq!(rig.look_for(15), [0]);
    let file = File::options().write(true).open(rig.path("a.log")).unwrap();
    file.write_all_at(line(1).as_bytes(), text.len() as u64).unwrap();
    assert_eq!(rig.look(), [0, 1]);
    assert!(rig.unread().is_empty());
}

#[test]
fn our_own_reads_raise_no_events() {
    let mut rig = Rig::new("");
    rig.write("a.log", line(0));
    let mut watch = Watch::new();
    watch.cover(rig.folder.path());
    assert_eq!(rig.look_for(3), [0]);
    // Events come in order, so any that reading raised would come before this one.
    rig.write("b.log", "");
    assert_eq!(watch.changed.recv_timeout(Duration::from_secs(60)), Ok(rig.path("b.log")));
}

#[test]
fn each_file_is_decoded_before_its_lines_are_split() {
    let text = "2024-03-05 08:00:00 上河变 上河线124开关 分闸\r\n2024-03-05 08:00:01 上河变 上河线124开关 合闸\r\n";
    let marked = format!("\u{feff}{text}");
    let mut rig = Rig::new("");
    let files: [Vec<u8>; 5] = [
        encoding_rs::GBK.encode(text).0.into(),
        text.replace('\n', "").into(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        marked.into(),
    ];
    for (name, bytes) in files.iter().enumerate() {
        // An odd number of bytes at a time, to cut the wide characters too.
        for part in bytes.chunks(31) {
            rig.append(&name.to_string(), part);
            rig.look();
        }
    }
    rig.look_for(2);
    let read: Vec<_> = rig.alarms().map(|alarm| (&*alarm.point.station, &*alarm.point.status)).collect();
    assert_eq!(read, [("上河变", "分闸"), ("上河变", "合闸")].repeat(5));
}

#[test]
fn gbk_that_is_also_valid_utf8_stays_gbk() {
    let gbk = |text: &str| encoding_rs::GBK.encode(text).0.into_owned();
    let doubtful = |second| gbk(&format!("2024-03-05 08:00:0{second} Eastgate 失压 ON\n"));
    assert!(str::from_utf8(&doubtful(1)).is_ok());
    let mut rig = Rig::new("");
    rig.write("a.log", gbk(&lines(0..3)));
    rig.look();
    rig.write("b.log", doubtful(1));
    rig.look();
    rig.restart();
    rig.append("a.log", doubtful(2));
    rig.age("b.log", 5);
    rig.look();
    assert_eq!(rig.alarms().filter(|alarm| alarm.point.text.contains("失压")).count(), 2);
}

#[test]
fn an_enormous_line_is_cut_visibly_and_the_file_goes_on() {
    let mut rig = Rig::new("a.log");
    rig.write("a.log", format!("{}{}", line(0), "长".repeat(400_000)));
    rig.look();
    rig.restart();
    rig.append("a.log", format!("长\n{}what\n", line(1)));
    assert_eq!(rig.look(), [0, 1]);
    let [long, next] = rig.unread()[..] else { panic!("{} unread lines", rig.unread().len()) };
    assert!(long.text.ends_with("长…") && long.text.len() < 10_000);
    assert_eq!((long.number, long.why, next.number), (2, Why::TooLong, 4));
}

#[test]
fn the_same_text_twice_is_two_alarms() {
    let mut rig = Rig::new("a.log");
    rig.write("a.log", lines([1, 1]));
    rig.look();
    rig.append("a.log", line(1));
    assert_eq!(rig.look(), [1, 1, 1]);
    assert!(!rig.pieces[1].overlaps);
}
