use clap::ValueEnum;
use rand::RngExt;

use super::*;
use crate::classify::network::Network;
use crate::event::EventType;

fn bags(event: &str) -> Vec<Vec<String>> {
    event.split(',').map(|line| line.split_whitespace().map(str::to_owned).collect()).collect()
}

/// The first two differ only in order.
const STORIES: [(&str, EventType); 3] = [
    ("@trip relay,breaker open,breaker closed", EventType::LineReclosed),
    ("@trip relay,breaker closed,breaker open", EventType::LineRecloseFailed),
    ("breaker open", EventType::Switching),
];

fn dataset(stories: &[(&str, EventType)]) -> Dataset {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(7);
    let mut data = Dataset::default();
    for (index, (story, kind)) in stories.iter().cycle().take(400).enumerate() {
        let mut lines = bags(story);
        for _ in 0..rng.random_range(0..4) {
            lines.insert(rng.random_range(0..=lines.len()), vec![format!("noise{}", rng.random_range(0..9))]);
        }
        data.add(&lines, kind, if index % 7 == 0 { Part::HeldOut } else { Part::Training(1) });
    }
    data
}

fn quick(epochs: usize) -> Recipe {
    Recipe { size: Size::Small, epochs, rate: 0.01, noise: Noise::NONE, ..Recipe::default() }
}

fn trained(recipe: &Recipe) -> Model {
    train(&dataset(&STORIES), recipe, None, &mut |_, _| Ok(())).unwrap()
}

fn verdict(model: &Model, event: &str) -> EventType {
    let network = Network::from_bytes(&model.to_bytes().unwrap()).unwrap();
    let shares = network.probabilities(&bags(event)).unwrap();
    network.types().iter().zip(shares).max_by(|a, b| a.1.total_cmp(&b.1)).unwrap().0.clone()
}

#[test]
fn burn_in_a_batch_and_tract_one_at_a_time_agree() {
    for &architecture in Architecture::value_variants() {
        let model = trained(&Recipe { architecture, ..quick(1) });
        let network = Network::from_bytes(&model.to_bytes().unwrap()).unwrap();
        let (vocabulary, embedding) = (&model.description.vocabulary, model.embedding().unwrap());
        let lengths = [3, 1, 140, 5, 2];
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(3);
        let lines: Vec<[u32; 2]> = (0..151).map(|_| [(); 2].map(|()| rng.random_range(0..12))).collect();
        let mut vectors = Matrix::zeros(lines.len(), embedding.columns);
        lines.iter().enumerate().for_each(|(row, line)| embedding.average(line, vectors.row_mut(row)));
        let features = model.training.shape.features(&model.weights, tensor(vectors), &lengths).unwrap();
        let scores = matrix(&OUTPUT.forward(&model.weights, features).unwrap()).unwrap();

        let mut lines = lines.iter().map(|line| {
            line.iter().map(|&token| vocabulary[token as usize].clone()).chain(["unheard-of".to_owned()]).collect()
        });
        for (row, length) in lengths.into_iter().enumerate() {
            let by_tract = network.probabilities(&lines.by_ref().take(length).collect::<Vec<_>>()).unwrap();
            let by_burn = softmax(scores.row(row), model.description.temperature);
            let agree = by_tract.iter().zip(&by_burn).all(|(a, b)| (a - b).abs() < 1e-4);
            assert!(agree, "{architecture:?}, {length} lines: {by_tract:?} and {by_burn:?}");
        }
    }
}

#[test]
fn it_learns_order_then_new_words_and_a_new_type_from_its_own_file() {
    let first = Model::from_bytes(&trained(&quick(8)).to_bytes().unwrap()).unwrap();
    let more = [&STORIES[..], &[("ice melting,breaker open", "de-icing".into())]].concat();
    let second = train(&dataset(&more), &quick(4), Some(first.clone()), &mut |_, _| Ok(())).unwrap();
    for (model, stories) in [(&first, &STORIES[..]), (&second, &more)] {
        stories.iter().for_each(|(story, kind)| assert_eq!(verdict(model, story), *kind, "{story}"));
    }
}

#[test]
fn a_seed_fixes_the_file() {
    let file = |seed| trained(&Recipe { seed, noise: Noise::default(), ..quick(1) }).to_bytes().unwrap();
    assert!(file(1) == file(1));
    assert!(file(1) != file(2));
}

#[test]
fn a_damaged_or_mismatched_file_is_refused() {
    let mut model = trained(&quick(1));
    let bytes = model.to_bytes().unwrap();
    for place in (0..bytes.len()).step_by(997) {
        let mut flipped = bytes.clone();
        flipped[place] ^= 0x10;
        assert!(Network::from_bytes(&flipped).is_err(), "byte {place} changed");
        assert!(Network::from_bytes(&bytes[..place]).is_err(), "cut at {place}");
    }
    model.description.vocabulary.pop();
    let refusal = Network::from_bytes(&model.to_bytes().unwrap()).err().unwrap();
    assert!(refusal.to_string().contains("vocabulary"), "{refusal}");
}

#[test]
fn the_watcher_can_stop_it() {
    let outcome = train(&dataset(&STORIES), &quick(50), None, &mut |done, _| {
        ensure!(done < 0.01, "cancelled");
        Ok(())
    });
    assert_eq!(outcome.err().unwrap().to_string(), "cancelled");
}
