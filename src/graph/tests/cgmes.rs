//! CGMES 3.0 against ENTSO-E's ReliCapGrid models, which are not part of the project, and 2.4 on a small model.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::*;

fn data() -> Option<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/data/grid");
    folder.is_dir().then_some(folder).or_else(|| {
        std::io::Write::write_all(&mut std::io::stderr(), b"skipped: ../shared/data/grid is absent\n").unwrap();
        None
    })
}

/// Without the TP file, which holds the answer.
fn model(folder: &Path, name: &str) -> Model {
    let paths = folder.join(name).read_dir().unwrap().map(|entry| entry.unwrap().path());
    let paths = paths.chain([folder.join("CommonData_and_Boundary_merged.xml")]).map(|path| path.display().to_string());
    let files = paths.filter(|path| !path.contains("_TP_")).map(|path| (path.clone(), std::fs::read(path).unwrap()));
    Model::read(files.collect(), &ontology()).unwrap()
}

#[test]
fn belgovia_has_15_buses() {
    let Some(folder) = data() else { return };
    assert_eq!(model(&folder, "belgovia").buses(), 15);
}

#[test]
fn svedala_has_237_buses_and_loses_the_loads_that_pypowsybl_does() {
    let Some(folder) = data() else { return };
    let mut graph = Graph::default();
    assert_eq!(graph.import(&model(&folder, "svedala")).buses, 237);
    let by_mrid: FxHashMap<String, Id> =
        graph.ids().filter_map(|id| Some((graph[id].fact("mRID")?.to_owned(), id))).collect();
    let expected: serde_json::Value =
        serde_json::from_slice(&std::fs::read(folder.join("svedala-switching.json")).unwrap()).unwrap();
    let cases = expected["cases"].as_array().unwrap();
    assert_eq!(cases.len(), 250);
    for case in cases {
        let ids = |field: &str| {
            case[field].as_array().unwrap().iter().map(|mrid| by_mrid[mrid.as_str().unwrap()]).collect::<Vec<Id>>()
        };
        let outage = graph.outage_of_all(&ids("open"), Cause::Opens).unwrap();
        let lost: BTreeSet<Id> = outage.lost.into_iter().chain(outage.islanded).collect();
        assert_eq!(lost, ids("loads_lost").into_iter().collect(), "{}", case["open_names"]);
    }
}

/// It has no `inService`, its limits are in EQ, and a bus-branch model's nodes are in TP.
#[test]
fn a_bus_branch_model_in_cgmes_2_4() {
    let named = |class: &str, id: &str, more: &str| {
        format!(
            "<cim:{class} rdf:ID='_{id}'><cim:IdentifiedObject.name>{id}</cim:IdentifiedObject.name>{more}</cim:{class}>"
        )
    };
    let about = |class: &str, id: &str, more: &str| format!("<cim:{class} rdf:about='#_{id}'>{more}</cim:{class}>");
    let to = |property: &str, id: &str| format!("<cim:{property} rdf:resource='#_{id}'/>");
    let value = |property: &str, value: &str| format!("<cim:{property}>{value}</cim:{property}>");
    let inside = to("Equipment.EquipmentContainer", "Level") + &to("ConductingEquipment.BaseVoltage", "Base");
    let (mut eq, mut tp) = (String::new(), String::new());
    eq += &named("BaseVoltage", "Base", &value("BaseVoltage.nominalVoltage", "10"));
    eq += &named("Substation", "Hill", "");
    eq += &named("VoltageLevel", "Level", &to("VoltageLevel.Substation", "Hill"));
    for (class, name, nodes) in [
        ("ExternalNetworkInjection", "Infeed", "a"),
        ("ACLineSegment", "Cable", "ab"),
        ("ConformLoad", "Mill", "b"),
        ("Breaker", "Q1", "bc"),
        ("ConformLoad", "Farm", "c"),
    ] {
        eq += &named(class, name, &inside);
        for node in nodes.chars() {
            eq += &named("Terminal", &format!("{name}{node}"), &to("Terminal.ConductingEquipment", name));
            tp += &about("Terminal", &format!("{name}{node}"), &to("Terminal.TopologicalNode", &node.to_string()));
        }
    }
    eq += &named("OperationalLimitSet", "Limits", &to("OperationalLimitSet.Terminal", "Cablea"));
    let limit = to("OperationalLimit.OperationalLimitSet", "Limits") + &value("CurrentLimit.value", "400");
    eq += &named("CurrentLimit", "PATL", &limit);
    let ssh = about("ConformLoad", "Mill", &value("EnergyConsumer.p", "2.5"))
        + &about("Breaker", "Q1", &value("Switch.open", "true"));
    let file = |(name, body): (&str, String)| {
        let spaces = "xmlns:rdf='http://www.w3.org/1999/02/22-rdf-syntax-ns#' xmlns:cim='http://iec.ch/TC57/2013/CIM-schema-cim16#'";
        (format!("{name}.xml"), format!("<rdf:RDF {spaces}>{body}</rdf:RDF>").into_bytes())
    };
    let mut site = Site::empty();
    site.graph.import(&Model::read([("TP", tp), ("SSH", ssh), ("EQ", eq)].map(file).into(), &ontology()).unwrap());
    let outage = site.graph.outage(site.id("Cable"), Cause::Opens).unwrap();
    assert_eq!((site.names(&outage.lost), outage.lost_mw), (vec!["Mill"], 2.5));
    assert_eq!(site.graph.is_live(site.id("Farm")), Some(false));
    assert_eq!(site.graph[site.id("Cable")].wiring.as_ref().unwrap().rating_mw.map(f32::round), Some(7.0));
}
