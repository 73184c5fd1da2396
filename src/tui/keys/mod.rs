//! Keys: the table of defaults, and a user's own bindings over it.

mod key;
mod table;

use std::borrow::Cow;
use std::collections::BTreeMap;

use anyhow::{Context, Result, bail};
use crossterm::event::KeyCode;

pub use key::Key;
use table::TABLE;
pub use table::{Action, Scope, Screen};

use crate::text::Phrases;

#[derive(Clone, Debug)]
pub struct Binding {
    pub scope: Scope,
    /// The phrase key of the scope's heading.
    pub section: &'static str,
    pub action: Action,
    pub id: &'static str,
    pub keys: Vec<Key>,
}

impl Binding {
    /// Every key, for people.
    pub fn label(&self) -> String {
        self.keys.iter().map(Key::to_string).collect::<Vec<_>>().join(" ")
    }

    pub fn help<'p>(&self, phrases: &'p Phrases) -> &'p str {
        phrases.find(&format!("help.{}", self.id)).unwrap_or(self.id)
    }

    /// Whether one key could be meant for both.
    fn overlaps(&self, other: &Self) -> bool {
        let everywhere = |scope| matches!(scope, Scope::Move | Scope::Global);
        self.action != other.action && (self.scope == other.scope || everywhere(self.scope) || everywhere(other.scope))
    }
}

#[derive(Clone, Debug)]
pub struct Keymap {
    pub bindings: Vec<Binding>,
}

impl Keymap {
    /// The table, with the keys of each action id in `own` replaced.
    pub fn new(own: &BTreeMap<String, Vec<String>>) -> Result<Self> {
        let mut bindings = Vec::new();
        for &(scope, section, rows) in TABLE {
            for &(action, id, defaults) in rows {
                let keys: Result<Vec<Key>> = match own.get(id) {
                    Some(names) => names.iter().map(|name| name.parse()).collect(),
                    None => defaults.split(' ').map(str::parse).collect(),
                };
                let keys = keys.with_context(|| format!("console.keys.{id}"))?;
                bindings.push(Binding { scope, section, action, id, keys });
            }
        }
        let keymap = Self { bindings };
        own.keys().try_for_each(|id| keymap.check_id(id))?;
        keymap.bindings.iter().try_for_each(|binding| keymap.check_keys(binding, own.contains_key(binding.id)))?;
        Ok(keymap)
    }

    fn check_id(&self, id: &str) -> Result<()> {
        match self.bindings.iter().map(|binding| binding.id).min_by_key(|known| strsim::levenshtein(known, id)) {
            Some(nearest) if nearest != id => bail!("console.keys: there is no action {id:?}; did you mean {nearest}?"),
            _ => Ok(()),
        }
    }

    fn check_keys(&self, binding: &Binding, rebound: bool) -> Result<()> {
        let id = binding.id;
        for key in &binding.keys {
            // A slow line can deliver an arrow key as Esc, `[` and a capital.
            if matches!(key.char(), Some('A'..='D' | '[')) && binding.scope != Scope::Move {
                bail!("console.keys.{id}: {key} is part of what an arrow key sends; choose another key");
            }
            if key.code == KeyCode::Esc && binding.scope != Scope::Move {
                bail!("console.keys.{id}: Esc is part of what an arrow key sends; choose another key");
            }
            // A pane may take over an event key by default, but a user's key must not be hidden that way.
            let hides = |other: &Binding| {
                rebound && binding.action != other.action && [binding.scope, other.scope].contains(&Scope::Event)
            };
            let rival = |other: &&Binding| other.keys.contains(key) && (binding.overlaps(other) || hides(other));
            if let Some(other) = self.bindings.iter().find(rival) {
                bail!("console.keys: {key} is the key of both {id} and {}; give one of them another", other.id);
            }
        }
        Ok(())
    }

    /// The first of `scopes` that binds the key decides.
    pub fn action(&self, key: Key, scopes: &[Scope]) -> Option<Action> {
        let key = key.half_width();
        let bound = |scope| self.bindings.iter().find(|binding| binding.scope == scope && binding.keys.contains(&key));
        scopes.iter().copied().find_map(bound).map(|binding| binding.action)
    }

    pub fn binding(&self, action: Action) -> Option<&Binding> {
        self.bindings.iter().find(|binding| binding.action == action)
    }

    /// The action's first key, for people; empty if it has none.
    pub fn label(&self, action: Action) -> String {
        self.binding(action).and_then(|binding| binding.keys.first()).map(Key::to_string).unwrap_or_default()
    }

    /// The action's short name, for the footer.
    pub fn name<'p>(&self, action: Action, phrases: &'p Phrases) -> &'p str {
        self.binding(action).and_then(|binding| phrases.find(&format!("key.{}", binding.id))).unwrap_or_default()
    }

    /// Replaces each `{action-id}` with that action's key, so that advice on the screen follows a rebinding.
    pub fn fill<'t>(&self, text: &'t str) -> Cow<'t, str> {
        let mut text = Cow::from(text);
        if text.contains('{') {
            for binding in &self.bindings {
                let name = format!("{{{}}}", binding.id);
                if text.contains(&name) {
                    text = text.replace(&name, &self.label(binding.action)).into();
                }
            }
        }
        text
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::assets::Assets;
    use crate::text::Lang;

    fn rebound(id: &str, key: &str) -> Result<Keymap> {
        Keymap::new(&BTreeMap::from([(id.to_owned(), vec![key.to_owned()])]))
    }

    #[test]
    fn a_rebinding_replaces_the_default_and_shows_in_advice() {
        let keys = rebound("verify", "F9").unwrap();
        assert_eq!(keys.action("f9".parse().unwrap(), &[Scope::Event]), Some(Action::Verify));
        assert_eq!(keys.action("v".parse().unwrap(), &[Scope::Event]), None);
        assert_eq!(keys.fill("press {verify}"), "press F9");
    }

    #[test]
    fn a_bad_binding_says_what_to_change() {
        for (id, key, advice) in [
            ("verfy", "f9", "did you mean verify"),
            ("verify", "hyper-v", "no key named"),
            ("verify", "q", "both verify and quit"),
            ("verify", "S", "both verify and split"),
            ("verify", "A", "arrow key"),
            ("quit", "esc", "arrow key"),
        ] {
            let error = format!("{:#}", rebound(id, key).unwrap_err());
            assert!(error.contains(advice), "{error}");
        }
    }

    #[test]
    fn punctuation_from_a_chinese_input_method_is_the_same_key() {
        let keys = Keymap::new(&BTreeMap::new()).unwrap();
        for (typed, action) in [("？", Action::Help), ("：", Action::Ask), ("、", Action::Filter)] {
            assert_eq!(keys.action(typed.parse().unwrap(), &[Scope::Global]), Some(action));
        }
    }

    #[test]
    fn every_action_has_its_phrases() {
        let phrases = Phrases::load(&Assets::default(), Lang::Zh).unwrap();
        for binding in Keymap::new(&BTreeMap::new()).unwrap().bindings {
            for key in [format!("key.{}", binding.id), format!("help.{}", binding.id), binding.section.to_owned()] {
                assert!(phrases.find(&key).is_some(), "{key}");
            }
        }
    }
}
