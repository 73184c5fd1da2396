//! Finds the equipment names that the lexicon has left on the front of wordings.

use rustc_hash::{FxHashMap, FxHashSet};

/// A beginning is a name once it stands before this many wordings that also occur alone.
const LEAST_ENDINGS: usize = 4;

#[derive(Default)]
pub struct Names(FxHashSet<String>);

impl Names {
    pub fn among<'a>(wordings: impl Iterator<Item = &'a str>) -> Self {
        let alone: FxHashSet<&str> = wordings.collect();
        let mut endings = FxHashMap::<&str, usize>::default();
        for (name, ending) in alone.iter().flat_map(|wording| cuts(wording)) {
            *endings.entry(name).or_default() += usize::from(alone.contains(ending));
        }
        Self(
            endings.into_iter().filter(|&(_, count)| count >= LEAST_ENDINGS).map(|(name, _)| name.to_owned()).collect(),
        )
    }

    /// The wording without its name. A lesson on that holds whatever is in front.
    pub fn strip<'a>(&self, wording: &'a str) -> &'a str {
        cuts(wording).filter(|(name, _)| self.0.contains(*name)).last().map_or(wording, |(_, ending)| ending)
    }

    /// In their order, and each once.
    pub fn strip_all(&self, wordings: Vec<&str>) -> Vec<String> {
        let mut seen = FxHashSet::default();
        let stripped = wordings.into_iter().map(|wording| self.strip(wording));
        stripped.filter(|wording| seen.insert(*wording)).map(str::to_owned).collect()
    }
}

fn cuts(wording: &str) -> impl Iterator<Item = (&str, &str)> {
    crate::alarm::endings(wording).map(|ending| (&wording[..wording.len() - ending.len()], ending))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_beginning_that_many_wordings_share_is_a_name() {
        let alone = ["甲种灯", "乙种灯", "丙种灯", "丁种灯"];
        let named = alone.map(|wording| format!("东区柜{wording}"));
        let names = Names::among(alone.into_iter().chain(named.iter().map(String::as_str)).chain(["有载甲种灯"]));
        assert_eq!(["东区柜戊种卡", "有载甲种灯"].map(|wording| names.strip(wording)), ["戊种卡", "有载甲种灯"]);
    }
}
