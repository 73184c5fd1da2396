//! The page that goes beside a model file: what it learned from, and how far to trust it.

use super::Model;
use super::metrics::percent;

/// `source` says what the events were, and `command` rebuilds the model.
pub fn card(model: &Model, source: &str, command: &str) -> String {
    let (description, training) = (&model.description, &model.training);
    let shape = training.shape;
    let types: Vec<String> = description.types.iter().map(|kind| format!("`{kind}`")).collect();
    let epochs = training.curve.iter().zip(1..).map(|(epoch, number)| {
        let accuracy = percent(Some(epoch.held_out_accuracy));
        format!("| {number} | {:.4} | {:.4} | {accuracy} |\n", epoch.loss, epoch.held_out_loss)
    });
    format!(
        "# Event model {version}

It gives the type of one event from its alarm lines. {source}

```sh
{command}
```

| | |
| --- | --- |
| Network | {architecture:?}: vectors of {vector}, {units} LSTM units, {filters} filters of each width |
| Events | {events} |
| Vocabulary | {vocabulary} tokens |
| Temperature | {temperature:.2} |
| Types | {types} |

## Training

The held-out events come from the same source as the rest, so these figures say nothing of unfamiliar wording.
Where training hides tokens, each is scored both whole and with tokens hidden. The best epoch is kept.

| Epoch | Loss | Held-out loss | Held-out accuracy |
| --- | --- | --- | --- |
{epochs}",
        version = description.version,
        architecture = shape.architecture,
        vector = shape.vector,
        units = shape.units,
        filters = shape.filters,
        events = training.events,
        vocabulary = description.vocabulary.len(),
        temperature = description.temperature,
        types = types.join(", "),
        epochs = epochs.collect::<String>(),
    )
}
