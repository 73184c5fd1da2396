//! Puts a passage's entities together into whole names: 城东站, 10kV, 滨河线 and 124开关 are one switch.

use super::Named;
use crate::extract::Entity;
use crate::graph::Kind;

const CABINETS: [&str; 11] =
    ["环网柜", "环网箱", "开闭所", "开闭站", "配电室", "配电房", "分支箱", "箱变", "公变", "专变", "台区"];
/// What may stand between the parts of one name.
const JOINTS: [&str; 10] = ["高压侧", "中压侧", "低压侧", "线路侧", "母线侧", "站内", "间隔", "侧", "的", "路"];

/// Each name, after the character that it starts at. `station` stands until the text names one.
pub fn names(text: &[char], entities: &[Entity], station: &str) -> Vec<(usize, Named)> {
    let mut names: Vec<(usize, Named)> = Vec::new();
    let (mut station, mut voltage, mut end) = (station.to_owned(), "", None);
    for entity in entities {
        let between = |end: usize| String::from_iter(text[end..entity.start].iter().filter(|c| !c.is_whitespace()));
        let gap = end.replace(entity.end).map(between);
        let joined = gap
            .as_ref()
            .is_some_and(|gap| JOINTS.iter().fold(gap.clone(), |rest, joint| rest.replace(joint, "")).is_empty());
        let kv = std::mem::take(&mut voltage);
        let written = entity.text.clone();
        let kind = Kind::of_name(&written);
        // The second of 03开关、04开关 is in the same place as the first.
        let listed = names
            .last()
            .filter(|_| matches!(gap.as_deref(), Some("、" | "和" | "及")))
            .map(|(_, last)| last.cabinet.clone());
        let last = names.last_mut().map(|(_, last)| last).filter(|_| joined);
        match (entity.kind.as_str(), last) {
            ("voltage", _) => {
                voltage = &entity.text;
                end = end.filter(|_| joined);
            }
            ("station", Some(last)) if is_cabinet(&written) && last.cabinet.is_empty() => {
                (last.bay, last.cabinet) = (std::mem::take(&mut last.name), written);
            }
            ("station", _) if is_cabinet(&written) => {
                names.push((entity.start, Named { station: station.clone(), cabinet: written, ..Named::default() }))
            }
            ("station", _) => {
                station = written;
                names.push((entity.start, Named { station: station.clone(), ..Named::default() }));
            }
            ("line" | "device", last) => {
                let name = if kind == Some(Kind::Transformer) || kind.is_some_and(Kind::is_switch) {
                    written
                } else {
                    format!("{kv}{written}")
                };
                match last {
                    Some(last) if last.name.is_empty() => last.name = name,
                    Some(last)
                        if kind.is_some_and(Kind::is_switch)
                            && Kind::of_name(&last.name).is_none_or(|kind| !kind.is_switch()) =>
                    {
                        last.bay = std::mem::replace(&mut last.name, name);
                    }
                    _ => names.push((
                        entity.start,
                        Named {
                            station: station.clone(),
                            cabinet: listed.unwrap_or_default(),
                            name,
                            ..Named::default()
                        },
                    )),
                }
            }
            _ => end = None,
        }
    }
    // A station that only says where the equipment after it is, is not itself the subject.
    let places: Vec<String> =
        names.iter().filter(|(_, named)| !named.is_station()).map(|(_, named)| named.station.clone()).collect();
    names.retain(|(_, named)| !named.is_station() || !places.contains(&named.station));
    names
}

fn is_cabinet(name: &str) -> bool {
    CABINETS.iter().any(|ending| name.ends_with(ending))
}

impl Named {
    pub(super) fn is_station(&self) -> bool {
        self.name.is_empty() && self.cabinet.is_empty()
    }
}
