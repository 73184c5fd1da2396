use std::collections::BTreeSet;

use super::*;
use crate::assets::Assets;
use crate::event::EventType;

fn dialect(name: &str) -> Dialect {
    Dialect::load(&Assets::default(), name).unwrap()
}

fn simulate(settings: &Settings) -> Log {
    run(&dialect(Dialect::DEFAULT), settings).unwrap()
}

fn perfect(answers: &[Answer]) -> Vec<Found> {
    let found = |answer: &Answer| Found {
        time: answer.time,
        station: format!("东川.{}", answer.station),
        equipment: answer.equipment.clone(),
        breakers: answer.breakers.clone(),
        kind: answer.kind.clone(),
        model_type: None,
    };
    answers.iter().map(found).collect()
}

#[test]
fn every_dialect_plays_every_type() {
    for dialect in Dialect::all(&Assets::default()).unwrap() {
        let log = run(&dialect, &Settings::training(3, 300)).unwrap();
        let kinds: BTreeSet<_> = log.answers.iter().map(|answer| &answer.kind).collect();
        assert_eq!(kinds.len(), EventType::BUILT_IN.len(), "{}", dialect.name);
        assert_eq!(dialect.held_out, dialect.name.starts_with("held-") || dialect.never_train);
    }
}

#[test]
fn a_seed_fixes_the_log_and_the_line_limit_is_exact() {
    let settings = Settings { lines: Some(5000), ..Settings::default() };
    let log = simulate(&settings);
    assert_eq!(log.lines.len(), 5000);
    assert_eq!(log, simulate(&settings));
    assert_ne!(log, simulate(&Settings { seed: 2, ..settings }));
}

#[test]
fn a_log_of_twenty_lines_has_a_whole_fault() {
    for seed in 0..20 {
        let log = simulate(&Settings { seed, lines: Some(20), ..Settings::default() });
        assert_eq!(log.lines.len(), 20);
        assert!(log.answers[0].kind.is_fault());
    }
}

#[test]
fn the_trial_keeps_the_papers_mix_and_its_share_of_simultaneous_faults() {
    let answers = simulate(&Settings::trial(5, 4000)).answers;
    let faults: Vec<_> = answers.iter().filter(|answer| answer.kind.is_fault() && !answer.consequence).collect();
    let share = |test: &dyn Fn(&Answer) -> bool| faults.iter().filter(|fault| test(fault)).count() as f64 / 4000.0;
    assert!(faults.iter().all(|fault| fault.kind.is_in_paper()));
    assert!((share(&|fault| fault.kind == EventType::LineReclosed) - 0.353).abs() < 0.025);
    assert!((share(&|fault| fault.kind == EventType::CapacitorFault) - 0.118).abs() < 0.02);
    assert!((share(&|fault| fault.shared) - 1.0 / 6.0).abs() < 0.005);
}

#[test]
fn the_default_log_has_about_a_fault_in_a_thousand_lines() {
    let log = simulate(&Settings { faults: Some(150), ..Settings::default() });
    assert!((750..1350).contains(&(log.lines.len() / 150)), "{}", log.lines.len());
}

#[test]
fn a_log_without_noise_is_in_time_order() {
    let log = simulate(&Settings { noise: Noise::default(), ..Settings::training(1, 200) });
    assert!(log.lines.is_sorted_by_key(|line| &line[..23]));
}

#[test]
fn the_score_counts_each_kind_of_mistake() {
    let answers = simulate(&Settings::training(2, 400)).answers;
    let mut events = perfect(&answers);
    let score = Score::new(&events, &answers);
    assert_eq!((score.accuracy, score.false_faults, score.missed, score.hidden), (1.0, 0, 0, 0));

    let lone: Vec<usize> =
        (0..answers.len()).filter(|&i| answers[i].kind.is_in_paper() && !answers[i].shared).collect();
    events[lone[0]].kind = EventType::Switching;
    events[lone[1]].kind = EventType::Unknown;
    events.push(events[lone[2]].clone());
    events.remove(lone[3]);
    let score = Score::new(&events, &answers);
    assert_eq!((score.false_faults, score.missed, score.hidden), (1, 1, 1));
    assert_eq!(score.accuracy, (score.faults - 3) as f64 / score.faults as f64);
}

#[test]
fn a_sites_file_changes_a_dialect_and_its_mistakes_are_named() {
    let folder = tempfile::tempdir().unwrap();
    let load = |text: &str| {
        let path = folder.path().join("site.toml");
        std::fs::write(&path, format!("like = 'state-grid'\n[signals]\n{text}")).unwrap();
        Dialect::load(&Assets::default(), path.to_str().unwrap()).map_err(|error| format!("{error:#}"))
    };
    let log = run(&load("reclose = '再合'").unwrap(), &Settings::trial(1, 20)).unwrap();
    assert!(log.lines.iter().any(|line| line.ends_with("再合 动作")));
    assert!(load("reclose = '{text}'").unwrap_err().contains("{text} cannot be used"));
    assert!(load("reclose = ''").unwrap_err().contains("no wording for Reclose"));
    assert!(load("reclosed = 'x'").unwrap_err().contains("site.toml"));
}
