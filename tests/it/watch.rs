//! The Still out board, Health, reports and the hook, through a running service.

use gridtail::alarm::{Role, Zone};
use gridtail::engine::Client;
use gridtail::engine::api::{Flag, Handle, Health, Outstanding, Reply, Request, Trouble};
use gridtail::event::EventType;
use gridtail::tail::SourceState;

use crate::engine::{serve, setup};
use crate::support::{Running, Site, wait_for};

/// Lines of one morning, each given as its time, text and status.
fn log(lines: &str) -> String {
    lines
        .lines()
        .map(|line| {
            line.trim().split_once(' ').map(|(time, rest)| format!("2024-03-05 {time} 城东变 {rest}\n")).unwrap()
        })
        .collect()
}

const RECLOSE_FAILED: &str = "08:11:02 10kV滨河线124过流Ⅱ段保护出口 动作
    08:11:02 10kV滨河线124开关 分闸
    08:11:03 10kV滨河线124重合闸出口 动作
    08:11:03 10kV滨河线124开关 合闸
    08:11:03 10kV滨河线124后加速出口 动作
    08:11:03 10kV滨河线124开关 分闸";
const RECLOSED: &str = "07:00:02 10kV望江线125过流Ⅱ段保护出口 动作
    07:00:02 10kV望江线125开关 分闸
    07:00:03 10kV望江线125重合闸出口 动作
    07:00:03 10kV望江线125开关 合闸";
const HEAVY_GAS: &str = "09:00:00.100 #1主变本体重瓦斯出口 动作
    09:00:00.150 #1主变101开关 分闸
    09:00:00.160 #1主变901开关 分闸";

struct Room {
    client: Client,
    service: Running,
    site: Site,
}

impl Room {
    fn new(config: &str, history: &str) -> Self {
        let site = Site::new();
        site.configure(config);
        site.write("a.log", log(history));
        Self::open(site)
    }

    fn open(site: Site) -> Self {
        let service = serve(&site, &["a.log"]);
        let room = Self { client: Client::connect(setup(&site)).unwrap(), service, site };
        wait_for("the source", || room.health().sources.iter().any(|source| source.state == SourceState::Following));
        room.write("");
        room
    }

    fn crash(self) -> Site {
        drop((self.client, self.service));
        self.site
    }

    fn write(&self, lines: &str) {
        self.append(&log(lines));
    }

    fn append(&self, text: &str) {
        self.site.append("a.log", text);
        let count = std::fs::read_to_string(self.site.path("a.log")).unwrap().lines().count() as u64;
        wait_for(
            "the lines",
            || matches!(self.client.call(Request::Status), Ok(Reply::Status(status)) if status.alarms >= count),
        );
    }

    fn health(&self) -> Health {
        let Reply::Health(health) = self.client.call(Request::Health).unwrap() else { panic!("not Health") };
        *health
    }

    fn board(&self) -> Vec<Outstanding> {
        let Reply::StillOut(rows) = self.client.call(Request::StillOut).unwrap() else { panic!("not StillOut") };
        rows
    }

    fn troubles(&self) -> Vec<Trouble> {
        self.board().into_iter().map(|row| row.what).collect()
    }

    fn handle(&self, handle: Handle, note: Option<&str>) {
        self.client.call(Request::Handle { handle, note: note.map(str::to_owned) }).unwrap();
    }
}

#[test]
fn restoration_clears_a_row_and_acknowledging_or_a_restart_does_not() {
    let room = Room::new("", RECLOSED);
    room.write(RECLOSE_FAILED);
    room.write(HEAVY_GAS);
    let both = [EventType::TransformerGas, EventType::LineRecloseFailed].map(Trouble::Tripped);
    assert_eq!(room.troubles(), both);
    room.handle(Handle::Acknowledge(room.board().iter().filter_map(|row| row.event).collect()), None);
    let room = Room::open(room.crash());
    assert_eq!(room.troubles(), both);

    room.write("10:00:00 #1主变101开关 合闸");
    assert_eq!(room.board()[0].breakers, ["901"]);
    room.write("10:05:00 #1主变901开关 合闸\n10:06:00 10kV滨河线124开关 合闸\n11:00:00 10kV滨河线124开关 分闸");
    assert_eq!(room.troubles(), []);
}

#[test]
fn a_trial_close_that_trips_keeps_the_timer_and_shows_with_the_first_trip() {
    let room = Room::new("", RECLOSE_FAILED);
    let first = room.board().remove(0);
    room.write("08:40:00.000 10kV滨河线124开关 合闸\n08:40:00.100 10kV滨河线124后加速出口 动作\n08:40:00.150 10kV滨河线124开关 分闸");
    let [row] = &room.board()[..] else { panic!("{:?}", room.board()) };
    assert_eq!((row.since, row.related.first()), (first.since, first.event.as_ref()));
    let Reply::Events(chain) = room.client.call(Request::Related(first.event.unwrap())).unwrap() else { panic!() };
    assert_eq!(chain.iter().map(|event| Some(event.id)).collect::<Vec<_>>(), [first.event, row.event]);
}

#[test]
fn a_false_signal_leaves_the_board_until_that_is_undone() {
    let room = Room::new("", RECLOSE_FAILED);
    room.handle(Handle::Flag(room.board()[0].event.unwrap(), Some(Flag::FalseSignal)), None);
    assert_eq!(room.troubles(), []);
    room.client.call(Request::Undo(None)).unwrap();
    assert_eq!(room.troubles().len(), 1);
}

#[test]
fn a_closing_stamped_in_the_future_does_not_hide_a_trip() {
    let room = Room::new("", "");
    room.append("2099-03-05 08:00:00 城东变 10kV滨河线124开关 合闸\n");
    room.write(RECLOSE_FAILED);
    assert_eq!(room.troubles().len(), 1);
    room.write("09:00:00 10kV滨河线124开关 合闸");
    assert_eq!(room.troubles(), []);
}

#[test]
fn earth_faults_and_warnings_stand_until_they_reset() {
    let room = Room::new("[health]\ncontrol_circuit_s = 3000", "");
    let signals = ["10kVⅠ段母线接地", "110kV东山线111开关SF6气压低闭锁", "直流电源消失", "10kV滨河线124控制回路断线"];
    signals.iter().for_each(|signal| room.write(&format!("08:00:00 {signal} 动作")));
    room.write("08:01:00 #1主变本体轻瓦斯告警 动作\n08:02:00 #1主变本体轻瓦斯告警 复归");
    assert_eq!(room.troubles(), [Trouble::Earth, Trouble::Warning(Role::Lockout), Trouble::Warning(Role::DcLoss)]);
    assert!(room.board()[0].event.is_some());

    room.write("09:00:00 #1主变本体轻瓦斯告警 动作");
    assert!(room.troubles().contains(&Trouble::Warning(Role::ControlCircuit)));
    signals.iter().for_each(|signal| room.write(&format!("09:01:00 {signal} 复归")));
    assert_eq!(room.troubles(), [Trouble::Warning(Role::LightGas)]);
}

#[test]
fn health_shows_a_flood_its_talker_and_a_station_that_is_cut_off() {
    let room =
        Room::new("", "06:00:00 #1主变油温高告警 动作\n06:00:00 #2主变油温高告警 动作\n06:30:00 #2主变油温高告警 复归");
    assert!(!room.health().flood);
    let ahead = Zone::Fixed("+08:00".parse().unwrap()).now().local() + chrono::TimeDelta::hours(1);
    let line = |text: &str| format!("{} 北郊变 {text}\n", ahead.format("%F %T"));
    room.append(&[line("#3主变过负荷告警 动作"), line("#3主变过负荷告警 复归")].concat().repeat(11));
    room.append(&line("远动通道中断 动作"));

    let health = room.health();
    assert!(health.flood && health.new_alarms == 12 && health.per_minute.iter().sum::<u32>() == 23, "{health:?}");
    assert_eq!(
        (&*health.chattering[0].text, health.chattering[0].count, health.chattering.len()),
        ("#3主变过负荷告警", 22, 1)
    );
    assert_eq!((&*health.standing[0].text, health.standing_count), ("#1主变油温高告警", 1));
    let [cut_off, other] = &health.stations[..] else { panic!("{health:?}") };
    assert!(cut_off.name == "北郊变" && cut_off.lost_since.is_some() && other.lost_since.is_none());
    wait_for("enough arrivals to tell the clock", || {
        room.append(&line("#3主变过负荷告警 复归"));
        room.health().stations[0].clock_offset_ms.is_some()
    });
    assert!((3_300_000..=3_600_000).contains(&room.health().stations[0].clock_offset_ms.unwrap()));

    std::fs::remove_file(room.site.path("a.log")).unwrap();
    wait_for("the source to be missed", || room.health().sources[0].state == SourceState::Missing);
    assert!(room.site.run(&["report"]).contains("a.log | missing"));
}

#[test]
fn reports_hold_the_faults_and_keep_notes_as_text() {
    let room = Room::new("", &format!("{RECLOSED}\n{RECLOSE_FAILED}"));
    let id = room.board()[0].event.unwrap();
    room.handle(Handle::Note(id), Some("tree | <img src=x> [a](b)\x1b[2J"));
    let note = r"tree \| \<img src=x> \[a](b)^\[\[2J";

    let handover = room.site.run(&["report"]);
    assert!(handover.contains("Faults: 2;") && handover.contains(note), "{handover}");
    assert!(
        handover.contains("| 2024-03-05 08:11:02 | 城东变 | 10kV滨河线 | line fault, reclose failed | 124 |"),
        "{handover}"
    );
    assert!(room.site.run(&["report", "--since", "2024-03-05 08:00", "--lang", "zh"]).contains("故障 1 起"));
    assert!(!room.site.run(&["report", "--station", "北郊变"]).contains("滨河线"));

    let fault = room.site.run(&["report", &id.to_string()]);
    assert!(
        fault.contains("| +1.000 | 10kV滨河线124后加速出口 | 动作 |")
            && fault.contains("Still out")
            && fault.contains(note),
        "{fault}"
    );
    assert!(fault.contains("\n- [ ] 1."), "{fault}");
    assert!(!(handover + &fault).contains("report."), "a phrase is missing");
    assert!(room.site.fail(&["report", "abc"]).contains("no event"));
}

#[test]
fn the_hook_hears_a_live_fault_across_a_crash_and_never_history() {
    // It holds each page until told, and gives up once its engine has gone.
    let hook = "touch began; until [ -e go ]; do sleep 0.05; kill -0 $PPID || exit 1; done; cat >> pages";
    let room = Room::new(&format!("[hook]\non_event = '{hook}'\ntimeout_s = 300"), RECLOSED);
    room.site.write("old.log", log(HEAVY_GAS).replace("城东变", "北郊变"));
    room.write(RECLOSE_FAILED);
    wait_for("the hook", || room.site.path("began").exists());
    // A hook that hangs holds up nothing.
    room.write("08:30:00 #1主变油温高告警 动作");
    room.site.run(&["import", "alarms", "old.log"]);

    let room = Room::open(room.crash());
    room.site.write("go", "");
    let pages = || std::fs::read_to_string(room.site.path("pages")).unwrap_or_default();
    wait_for("the page", || pages().ends_with('\n'));
    for page in pages().lines() {
        let event: serde_json::Value = serde_json::from_str(page).unwrap();
        assert_eq!((&event["equipment"], &event["type"]), (&"10kV滨河线".into(), &"line-reclose-failed".into()));
    }
}
