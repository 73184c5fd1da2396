//! The Review and Model screens, with a group, a sample and a score for each of the city's events.

use super::Rig;
use super::city::{City, at};
use crate::alarm::Role;
use crate::engine::api::{
    ActId, Group, Learn, Learned, LibraryScore, Reason, Reply, Request, Review, ScoredOn, Version, VersionState,
    Wording,
};
use crate::event::{EventId, EventType};
use crate::learn::{Architecture, Epoch, Evaluation, Labeller, Report, Sample, Shape, Size, Training};

pub fn answer(city: &City, request: &Learn, acts: ActId) -> Option<Reply> {
    let learned = match request {
        Learn::Review => Learned::Review(review(city)),
        Learn::Library => Learned::Library { total: 1, latest: vec![(sample().id(), sample())] },
        Learn::Sample(_) => Learned::Sample(sample()),
        Learn::Versions => {
            let version = |name: &str, state, report, labelled: usize| Version {
                version: name.into(),
                state,
                made: None,
                report,
                labelled,
                agreed: labelled * 9 / 10,
            };
            let newest =
                version("site-2", VersionState::Waiting, Some(Report { samples: 120, ..Report::default() }), 0);
            Learned::Versions(vec![version("sim-1", VersionState::Active, None, 120), newest])
        }
        Learn::Evaluate(version) => Learned::Evaluation(score(version.clone()?)),
        Learn::Train => return None,
        _ => return Some(Reply::Saved { act: acts, events: Vec::new() }),
    };
    Some(Reply::Learned(Box::new(learned)))
}

fn review(city: &City) -> Review {
    let reasons = [Some(Reason::Disagreement), Some(Reason::UnknownWording), None];
    let groups = city.events.iter().rev().skip(1).zip(reasons).zip([214, 96, 3]).map(|((event, reason), events)| {
        let mut example = event.clone();
        example.pattern = event.id.0;
        Group { example, events, reason, unknown_wordings: vec!["甲卫出手".into()] }
    });
    let (wording, text, status) = ("甲卫出手".into(), "10kV滨河线124甲卫出手".into(), "动作".into());
    let wordings = vec![Wording { wording, lines: 310, text, status, role: Role::Unknown }];
    Review { groups: groups.collect(), wordings, settled: 120, open: 313 }
}

fn sample() -> Sample {
    let line = r#"{"type": "bus-fault", "station": "城东变", "alarms": [{"text": "母差保护", "status": "动作"}]}"#;
    Sample { labelled_by: Labeller::Rule, when: at(0.0), ..serde_json::from_str(line).unwrap() }
}

fn score(model: String) -> LibraryScore {
    let mut evaluation = Evaluation { model, ..Evaluation::default() };
    for (index, truth) in EventType::BUILT_IN.iter().cycle().take(400).enumerate() {
        evaluation.network.add(truth, if index % 57 == 0 { &EventType::Unknown } else { truth });
        evaluation.verdicts.add(truth, truth);
    }
    let curve = [0.4, 0.2, 0.1].map(|loss| Epoch { loss, held_out_loss: loss, held_out_accuracy: 1.0 - loss / 4.0 });
    let training = Training { shape: Shape::new(Architecture::LstmCnn, Size::Small), events: 400, curve: curve.into() };
    LibraryScore { on: ScoredOn::HeldOut, evaluation, training }
}

fn asked(keys: &str) -> Vec<Learn> {
    let mut rig = Rig::stormy();
    rig.press(keys);
    rig.acts.into_iter().filter_map(|act| if let Request::Learn(learn) = act { Some(learn) } else { None }).collect()
}

#[test]
fn a_skipped_group_waits_and_the_next_is_decided() {
    assert_eq!(asked("2 s v"), [Learn::Settle { like: EventId(580), kind: EventType::CapacitorFault }]);
}

#[test]
fn a_new_type_is_added_before_it_is_given() {
    let settle = Learn::Settle { like: EventId(662), kind: "ice".into() };
    assert_eq!(asked("2 c G enter I c e enter"), [Learn::AddType("Ice".into()), settle]);
}

#[test]
fn wordings_are_taught_samples_removed_and_models_approved() {
    assert_eq!(asked("2 tab t 1"), [Learn::Teach { wording: "甲卫出手".into(), role: Role::Breaker }]);
    assert_eq!(asked("2 tab tab d"), [Learn::Relabel(sample().id(), None)]);
    assert_eq!(asked("5 down a s"), [Learn::Use("site-2".into()), Learn::Use("sim-1".into())]);
}
