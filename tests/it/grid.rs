//! The grid model and the push, through the commands.

use serde_json::Value;

use crate::console::{log, with_a_fault};
use crate::support::{Site, shared_data};

const GRID: &str = include_str!("../../fixtures/grid.csv");

/// A fault on 滨河线 that does not reclose.
fn trip(day: u32) -> String {
    format!(
        "2024-03-{day:02} 08:11:02.153 城东站 10kV滨河线124过流Ⅱ段保护动作 动作\n\
         2024-03-{day:02} 08:11:02.213 城东站 10kV滨河线124开关 分闸\n"
    )
}

fn import(site: &Site, what: &str, name: &str, bytes: impl AsRef<[u8]>) -> Value {
    site.json(&["import", what, site.write(name, bytes).to_str().unwrap()]).remove(0)
}

fn ids(site: &Site) -> Vec<String> {
    site.json(&["events"]).iter().map(|event| event["id"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_closed_case_is_there_for_the_next_fault_even_after_a_rebuild() {
    let site = Site::new();
    import(&site, "alarms", "1.log", trip(1) + "2024-03-01 10:00:00 城东站 10kV滨河线124开关 合闸\n");
    let gbk = encoding_rs::GBK.encode(GRID).0;
    let applied = import(&site, "grid", "grid.csv", &gbk);
    assert_eq!((&applied["added"], &applied["linked"]), (&36.into(), &2.into()));
    assert_eq!(import(&site, "grid", "grid.csv", &gbk)["added"], 0);
    site.run(&["case", &ids(&site)[0], "--cause", "树障", "--handling", "清除后试送"]);
    import(&site, "alarms", "2.log", trip(5));
    site.run(&["rebuild"]);
    let [first, second] = &ids(&site)[..] else { panic!("two events") };
    assert!(site.run(&["case", first, "--lang", "en"]).contains("Was off, now restored: 4 MW (滨河小区, 锦绣花园)"));
    let report = site.run(&["report", second, "--lang", "en"]);
    for part in [
        "Off supply: 4 MW (滨河小区, 锦绣花园)",
        "first open 城东变 滨河线东60开关",
        "cause: 树障; handling: 清除后试送",
    ] {
        assert!(report.contains(part), "{part}: {report}");
    }
}

#[test]
fn the_model_joins_breakers_that_only_have_numbers_to_their_transformer() {
    let site = Site::new();
    let log = "2024-03-05 08:11:02.100 城东变 #1主变本体重瓦斯出口 动作\n\
               2024-03-05 08:11:02.150 城东变 501开关 分闸\n\
               2024-03-05 08:11:02.152 城东变 101开关 分闸\n\
               2024-03-05 08:11:02.160 城东变 125开关 分闸\n";
    import(&site, "alarms", "a.log", log);
    import(&site, "grid", "grid.csv", GRID);
    let events = site.json(&["events"]);
    let transformer = events.iter().find(|event| event["type"] == "transformer-gas").unwrap();
    assert_eq!(transformer["breakers"], serde_json::json!(["501", "101"]));
    let push = site.run(&["case", transformer["id"].as_str().unwrap(), "--lang", "en"]);
    assert!(push.contains("Do not try 城东变 #1主变 again") && push.contains("close 城东变 100开关"), "{push}");
}

#[test]
fn a_bad_row_names_its_line_and_nothing_is_stored() {
    let site = Site::new();
    let path = site.write("grid.csv", GRID.replace("c5|c8,open", "c5|c8,ajar"));
    let error = site.fail(&["import", "grid", path.to_str().unwrap()]);
    assert!(error.contains("grid.csv:18: unknown state \"ajar\""), "{error}");
    assert!(!site.run(&["export", "graph"]).contains("<node"));
}

#[test]
fn the_export_is_well_formed_whatever_the_names() {
    let site = Site::new();
    import(&site, "grid", "grid.csv", GRID.replace("北苑新村", r"<O'Neil & \u0027"));
    import(&site, "alarms", "a.log", trip(5));
    let graphml = site.run(&["export", "graph"]);
    let document = roxmltree::Document::parse(&graphml).unwrap();
    let all = |tag| document.descendants().filter(move |node| node.has_tag_name(tag));
    let nodes: Vec<_> = all("node").map(|node| node.attribute("id")).collect();
    assert!(
        all("edge").all(|edge| nodes.contains(&edge.attribute("source")) && nodes.contains(&edge.attribute("target")))
    );
    for text in [r"<O'Neil & \u0027", "happened-to", "connects-to", "protected-by", "handled-by", "line-no-reclose"] {
        assert!(all("data").any(|data| data.text() == Some(text)), "{text}");
    }
    let cypher = site.run(&["export", "graph", "--format", "cypher"]);
    assert!(
        cypher.contains(r"name: '<O\'Neil & \\' + 'u0027'") && cypher.contains(":Breaker:Switch:Equipment"),
        "{cypher}"
    );
    assert_eq!(cypher.matches("{id: '").count(), nodes.len());
    let lines = site.json(&["export", "graph"]);
    assert_eq!(lines.len(), nodes.len() + all("edge").count());
    assert!(lines.iter().any(|line| line["name"] == "滨河线" && line["length_km"] == 3.2));
}

#[test]
fn cgmes_loads_from_a_folder_or_a_zip() {
    let Some(grids) = shared_data("grid") else { return };
    let (site, common) = (Site::new(), grids.join("CommonData_and_Boundary_merged.xml"));
    let applied = site.json(&["import", "grid", grids.join("belgovia").to_str().unwrap(), common.to_str().unwrap()]);
    assert_eq!(applied[0]["buses"], 15);
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for path in grids.join("belgovia").read_dir().unwrap().map(|entry| entry.unwrap().path()).chain([common]) {
        archive
            .start_file(path.file_name().unwrap().to_str().unwrap(), zip::write::SimpleFileOptions::default())
            .unwrap();
        std::io::copy(&mut std::fs::File::open(path).unwrap(), &mut archive).unwrap();
    }
    let again = import(&site, "grid", "belgovia.zip", archive.finish().unwrap().into_inner());
    assert_eq!([&again["buses"], &again["added"], &again["changed"]], [15, 0, 0]);
}

#[test]
fn a_live_fault_is_pushed_ticked_and_drawn() {
    let site = Site::new();
    import(&site, "grid", "grid.csv", GRID);
    let mut console = with_a_fault(&site);
    console.shows("Off supply: 4 MW").send("\r\t").shows("first open").send("  ").shows("[x]");
    assert!(site.run(&["case", &ids(&site)[0], "--lang", "en"]).contains("plan 1/"));
    console.send("u").shows("Undone").send("4").shows("equipment 22").send("j\r").shows("□ 124开关 open");
    assert!(site.run(&["case", &ids(&site)[0], "--lang", "en"]).contains("plan 0/"));
    log(&site, &[(30_000, "城东变 10kV滨河线124开关 合闸")]);
    console.shows("■ 124开关");
}
