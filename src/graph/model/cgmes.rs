//! CGMES 2.4 and 3.0: the equipment from EQ, with its states and loads from SSH.

use anyhow::{Result, ensure};
use rustc_hash::FxHashMap;

use super::Item;
use super::rdf::{Object, Objects};
use crate::graph::Kind;

type Groups<'a> = FxHashMap<&'a str, Vec<&'a Object>>;

pub fn read(files: &[&(String, Vec<u8>)]) -> Result<Vec<Item>> {
    let mut objects = Objects::default();
    for (name, bytes) in files {
        objects.add(name, bytes)?;
    }
    let model = Cgmes {
        objects: &objects,
        terminals: objects.grouped("Terminal", "ConductingEquipment"),
        windings: objects.grouped("PowerTransformerEnd", "PowerTransformer"),
        limit_sets: objects.grouped("OperationalLimitSet", "Terminal"),
        limits: objects.grouped("CurrentLimit", "OperationalLimitSet"),
    };
    let items: Vec<Item> = objects.iter().filter_map(|object| model.item(object)).collect();
    ensure!(!items.is_empty(), "the CGMES files define no equipment; give the EQ file together with the SSH");
    Ok(items)
}

fn kind_of(class: &str) -> Option<Kind> {
    Some(match class {
        "ExternalNetworkInjection" | "EnergySource" => Kind::Source,
        "SynchronousMachine" | "PowerElectronicsConnection" => Kind::Generator,
        "EquivalentInjection" | "VsConverter" | "CsConverter" => Kind::Injection,
        "BusbarSection" => Kind::Bus,
        "ACLineSegment" | "EquivalentBranch" => Kind::Line,
        "PowerTransformer" => Kind::Transformer,
        "LinearShuntCompensator" | "NonlinearShuntCompensator" => Kind::Capacitor,
        "EnergyConsumer" | "ConformLoad" | "NonConformLoad" | "StationSupply" | "AsynchronousMachine" => Kind::Load,
        "Breaker" | "Recloser" | "DisconnectingCircuitBreaker" => Kind::Breaker,
        "Switch" | "LoadBreakSwitch" | "Fuse" | "Sectionaliser" => Kind::LoadSwitch,
        "Disconnector" | "Jumper" | "Cut" => Kind::Disconnector,
        "GroundDisconnector" => Kind::EarthSwitch,
        _ => return None,
    })
}

struct Cgmes<'a> {
    objects: &'a Objects,
    terminals: Groups<'a>,
    windings: Groups<'a>,
    limit_sets: Groups<'a>,
    limits: Groups<'a>,
}

fn of<'a>(groups: &'a Groups, owner: &Object) -> impl Iterator<Item = &'a Object> + use<'a> {
    groups.get(owner.id.as_str()).into_iter().flatten().copied()
}

impl Cgmes<'_> {
    fn item(&self, object: &Object) -> Option<Item> {
        let terminals: Vec<&Object> = of(&self.terminals, object).collect();
        let kind = match kind_of(&object.class).or((!terminals.is_empty()).then_some(Kind::Device))? {
            Kind::Capacitor if object.number("bPerSection").is_some_and(|b| b < 0.0) => Kind::Reactor,
            kind => kind,
        };
        // A bus-branch model has its nodes in the TP file only.
        let node =
            |terminal: &Object| Some(terminal.get("ConnectivityNode").or(terminal.get("TopologicalNode"))?.to_owned());
        let (connected, parted): (Vec<&Object>, Vec<&Object>) =
            terminals.iter().partition(|terminal| terminal.flag("connected") != Some(false));
        let still_joins = connected.len() >= 2;
        let out_of_service = object.flag("inService").or(object.flag("normallyInService")) == Some(false);
        let open = object.flag("open").or(object.flag("normalOpen")) == Some(true);
        let kv = self.voltage(object, &terminals);
        let ratings = of(&self.windings, object).filter_map(|winding| winding.number("ratedS"));
        let limit = || terminals.iter().filter_map(|terminal| self.amperes(terminal)).reduce(f32::min);
        let rating = ratings.reduce(f32::max).or_else(|| Some(limit()? * kv? * 3_f32.sqrt() / 1000.0));
        let station = self.container(object, "Substation").or_else(|| self.at_terminals(&terminals, "Substation"));
        Some(Item {
            place: object.place.clone(),
            reference: Some(object.id.clone()),
            station: station.filter(|_| kind != Kind::Line).map(name_of).unwrap_or_default(),
            name: name_of(object),
            aliases: Vec::new(),
            kind,
            kv,
            nodes: (if still_joins { &connected } else { &terminals })
                .iter()
                .filter_map(|terminal| node(terminal))
                .collect(),
            // A closed switch that is out of service still conducts, as far as anyone can rely on.
            open: open || out_of_service && !kind.is_switch() || !parted.is_empty() && !still_joins,
            tagged: out_of_service || open && object.flag("locked") == Some(true),
            retained: out_of_service || object.flag("retained") == Some(true),
            length_km: object.number("length"),
            load_mw: object.number("p").filter(|_| kind == Kind::Load),
            rating_mw: rating.filter(|&rating| rating > 0.0),
        })
    }

    /// The nearest container of that class, out through bay, voltage level and substation.
    fn container(&self, object: &Object, class: &str) -> Option<&Object> {
        let outward = ["EquipmentContainer", "ConnectivityNodeContainer", "VoltageLevel", "Substation"];
        let parent = |object: &Object| outward.into_iter().find_map(|property| self.objects.follow(object, property));
        std::iter::successors(parent(object), |object| parent(object))
            .take(4)
            .find(|container| container.class == class)
    }

    fn at_terminals(&self, terminals: &[&Object], class: &str) -> Option<&Object> {
        let node = |terminal| {
            ["ConnectivityNode", "TopologicalNode"].into_iter().find_map(|node| self.objects.follow(terminal, node))
        };
        terminals.iter().find_map(|&terminal| self.container(node(terminal)?, class))
    }

    fn voltage(&self, object: &Object, terminals: &[&Object]) -> Option<f32> {
        let base = |object: &Object| self.objects.follow(object, "BaseVoltage")?.number("nominalVoltage");
        let windings = of(&self.windings, object).filter_map(|winding| base(winding).or(winding.number("ratedU")));
        let level = || self.container(object, "VoltageLevel").or_else(|| self.at_terminals(terminals, "VoltageLevel"));
        windings.reduce(f32::max).or_else(|| base(object)).or_else(|| base(level()?))
    }

    /// The lowest of a terminal's current limits, which is the permanent one.
    fn amperes(&self, terminal: &Object) -> Option<f32> {
        let limits = of(&self.limit_sets, terminal).flat_map(|set| of(&self.limits, set));
        limits.filter_map(|limit| limit.number("value").or(limit.number("normalValue"))).reduce(f32::min)
    }
}

fn name_of(object: &Object) -> String {
    object.get("name").filter(|name| !name.is_empty()).unwrap_or(&object.id).to_owned()
}
