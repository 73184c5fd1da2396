use super::*;
use crate::alarm::{Equipment, Role, Time};
use crate::assets::Assets;
use crate::event::{Grouping, NoGrid, group};
use crate::learn::Labeller;

/// Milliseconds from the opening, and the words after the bay's name.
type Lines<'a> = &'a [(i64, &'a str)];

const OPENS: (i64, &str) = (0, "开关 分闸");
const RECLOSES: Lines = &[(-60, "甲卫 动作"), OPENS, (12, "喇叭 动作"), (1000, "回头 动作"), (1080, "开关 合闸")];
const ORDERED: Lines = &[(-1500, "手令 动作"), (-10, "眨眼 动作"), OPENS];

struct History {
    lexicon: Lexicon,
    lines: Vec<Alarm>,
    samples: Vec<(Sample, bool)>,
    whole_seconds: bool,
}

impl History {
    /// With some plain openings, and a log of other things.
    fn new(whole_seconds: bool) -> Self {
        let lexicon = Lexicon::load(&Assets::default()).unwrap();
        let mut history = Self { lexicon, lines: Vec::new(), samples: Vec::new(), whole_seconds };
        history.add(25, "10kV云湖线125", &[OPENS], None);
        history.add(500, "10kV云湖线125", &[(0, "柜门 动作")], None);
        history
    }

    /// Only the first of them is labelled. An entry that starts with a digit names its own bay.
    fn add(&mut self, times: usize, bay: &str, lines: Lines, mut label: Option<EventType>) -> &mut Self {
        for _ in 0..times {
            let start = 7_200_000 * self.lines.len() as i64 + 5500;
            let line = |&(millis, words): &(i64, &str)| {
                let (text, status) = words.split_once(' ').unwrap();
                let text = if text.starts_with(char::is_numeric) { text.to_owned() } else { format!("{bay}{text}") };
                let millis = if self.whole_seconds { (start + millis) / 1000 * 1000 } else { start + millis };
                Alarm { time: Time { millis, offset: 0 }, point: self.lexicon.point("城东变", &text, status).into() }
            };
            let lines: Vec<Alarm> = lines.iter().map(line).collect();
            for event in group(&lines, &Grouping::default(), &NoGrid) {
                let (is_labelled, kind) = (label.is_some(), label.take().unwrap_or(EventType::Unknown));
                self.samples.push((Sample::new(&event, kind, Labeller::Person), is_labelled));
            }
            self.lines.extend(lines);
        }
        self
    }

    fn glossary(&self) -> Glossary {
        let of =
            |wanted| self.samples.iter().filter(move |(_, is_labelled)| *is_labelled == wanted).map(|(one, _)| one);
        decipher(&Vec::from_iter(of(true)), &Vec::from_iter(of(false).cloned()), &self.lines, &self.lexicon)
    }

    fn roles<const N: usize>(&self, wordings: [&str; N]) -> [Option<Role>; N] {
        let glossary = self.glossary();
        wordings.map(|wording| glossary.wordings.get(wording).copied())
    }
}

#[test]
fn reclosing_lines_vouch_for_their_flag_and_the_flag_for_other_protection() {
    for whole_seconds in [false, true] {
        let mut history = History::new(whole_seconds);
        history.add(12, "10kV滨河线124", RECLOSES, None);
        history.add(4, "10kV1号电容器115", &[(-50, "偏秤 动作"), OPENS, (12, "喇叭 动作")], None);
        let roles = [Role::Protection, Role::TripFlag, Role::Reclose, Role::Protection].map(Some);
        assert_eq!(history.roles(["甲卫", "喇叭", "回头", "偏秤"]), roles);
    }
}

#[test]
fn a_signal_that_also_acts_by_itself_is_no_protection() {
    let mut history = History::new(false);
    history.add(12, "10kV滨河线124", &[&[(-80, "睁眼 动作")], RECLOSES].concat(), None);
    assert_eq!(history.roles(["睁眼"]), [Some(Role::Protection)]);
    history.add(12, "10kV滨河线124", &[(0, "睁眼 动作")], None);
    assert_eq!(history.roles(["睁眼", "甲卫"]), [None, Some(Role::Protection)]);
}

#[test]
fn a_site_that_is_slow_to_show_positions_is_given_longer() {
    let mut history = History::new(false);
    let lines = [(-900, "甲卫 动作"), OPENS, (12, "喇叭 动作"), (1000, "回头 动作"), (1800, "开关 合闸")];
    history.add(12, "10kV滨河线124", &lines, None);
    assert_eq!(history.roles(["甲卫", "回头"]), [Some(Role::Protection), Some(Role::Reclose)]);
}

#[test]
fn what_comes_before_every_protection_is_not_one_of_them() {
    let mut history = History::new(false);
    for protection in ["甲卫 动作", "乙卫 动作", "丙卫 动作"] {
        history.add(8, "10kV滨河线124", &[&[(-90, "睁眼 动作"), (-60, protection)], &RECLOSES[1..]].concat(), None);
    }
    assert_eq!(history.roles(["睁眼", "乙卫"]), [None, Some(Role::Protection)]);
}

#[test]
fn nothing_is_called_an_order_until_people_say_switching_twice() {
    let mut history = History::new(false);
    history.add(30, "10kV滨河线124", ORDERED, None);
    history.add(10, "10kV滨河线124", &[&[(-10, "眨眼 动作")], RECLOSES].concat(), None);
    history.add(1, "10kV滨河线124", ORDERED, Some(EventType::Switching));
    assert_eq!(history.roles(["手令", "眨眼"]), [None, None]);
    history.add(1, "10kV滨河线124", ORDERED, Some(EventType::Switching));
    assert_eq!(history.roles(["手令", "眨眼"]), [Some(Role::Command), Some(Role::ControlCircuit)]);
    history.add(1, "10kV滨河线124", ORDERED, Some(EventType::LineNoReclose));
    assert_eq!(history.roles(["手令"]), [None]);
}

#[test]
fn a_guess_gives_way_to_what_the_line_says_and_to_a_lesson() {
    let wordings = [("甲卫", Role::Protection), ("手令", Role::Command)].map(|(words, role)| (words.to_owned(), role));
    let glossary = Glossary { wordings: wordings.into(), ..Glossary::default() };
    let mut lexicon = Lexicon::load(&Assets::default()).unwrap().with_glossary(glossary);
    let role =
        |lexicon: &Lexicon, text, status| lexicon.point("城东变", &format!("10kV滨河线124{text}"), status).signal.role;
    let roles = [("甲卫", "动作"), ("甲卫", "投入"), ("手令", "动作"), ("手令", "跳闸"), ("乙类手令", "动作")];
    assert_eq!(
        roles.map(|(text, status)| role(&lexicon, text, status)),
        [Role::Protection, Role::Notice, Role::Command, Role::Protection, Role::Unknown]
    );

    let shows_trip = |lines: Lines| {
        let mut history = History { lexicon: lexicon.clone(), lines: vec![], samples: vec![], whole_seconds: false };
        history.add(1, "10kV滨河线124", lines, None).samples[0].0.event(&lexicon).unwrap().shows_trip()
    };
    assert!(!shows_trip(&[ORDERED[0], OPENS]));
    assert!(shows_trip(&[ORDERED[0], (-60, "丙卫 动作"), OPENS]));

    lexicon.teach("甲卫", Role::Unknown);
    assert_eq!(role(&lexicon, "甲卫", "动作"), Role::Unknown);
}

#[test]
fn a_label_names_the_gas_relay_and_not_the_differential_beside_it() {
    let opens = [(0, "1号主变高压侧701开关 分闸"), (5, "1号主变低压侧101开关 分闸")];
    for whole_seconds in [false, true] {
        let mut history = History::new(whole_seconds);
        let both = [&[(-60, "内账 动作"), (-30, "翻板 动作")][..], &opens].concat();
        history.add(3, "1号主变", &both, Some(EventType::TransformerGas));
        assert_eq!(history.roles(["内账", "翻板"]), [Some(Role::Protection), Some(Role::Gas)]);
        history.add(1, "1号主变", &[&both[..1], &opens].concat(), Some(EventType::TransformerElectrical));
        assert_eq!(history.roles(["内账", "翻板"]), [Some(Role::Differential), Some(Role::Gas)]);
    }
}

#[test]
fn a_label_says_whose_gas_a_half_known_wording_is() {
    let lines = [(-60, "小缸重瓦斯 动作"), (-30, "内账 动作"), (0, "1号主变701开关 分闸"), (5, "1号主变101开关 分闸")];
    let mut history = History::new(false);
    history.add(3, "1号主变", &lines, Some(EventType::TapChangerGas));
    let lexicon = history.lexicon.with_glossary(history.glossary());
    let roles = ["小缸重瓦斯", "内账"].map(|words| lexicon.point("", &format!("2号主变{words}"), "动作").signal.role);
    assert!(roles[0] == Role::TapChangerGas && roles[1] != Role::TapChangerGas, "{roles:?}");
}

#[test]
fn one_label_names_a_kind_of_plant_unless_it_recloses() {
    let (mut history, trips) = (History::new(false), &RECLOSES[..2]);
    history.add(1, "10kV东区补柜161", trips, Some(EventType::CapacitorFault));
    history.add(1, "10kV1号庚类装置181", trips, Some(EventType::StationTransformerFault));
    history.add(1, "10kV棉纺厂区127", trips, Some(EventType::CapacitorFault));
    history.add(3, "10kV棉纺厂区127", RECLOSES, None);
    let lexicon = history.lexicon.with_glossary(history.glossary());
    let kinds = ["西郊补柜162", "2号庚类装置182", "2号丙类装置163", "棉纺厂区127"]
        .map(|bay| lexicon.point("北郊变", &format!("10kV{bay}开关"), "分闸").signal.bay.kind);
    assert_eq!(kinds, [Equipment::Capacitor, Equipment::StationTransformer, Equipment::Unknown, Equipment::Unknown]);
}
