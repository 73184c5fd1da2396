//! Against ENTSO-E's ReliCapGrid models, which are not part of the project.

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
