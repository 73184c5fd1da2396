//! The grid model that a site can type: a row for each piece of equipment.

use anyhow::{Context, Result, bail, ensure};

use super::Item;
use crate::graph::{Kind, Ontology, spelling};
use crate::text::table::{self, Column, Row};
use crate::text::{fold, fold_name};

const COLUMNS: [Column; 14] = [
    Column::required(&["station", "substation", "厂站", "变电站", "厂站名称", "所属厂站", "站名", "变电站名称"]),
    Column::required(&["name", "equipment", "名称", "设备名称", "设备"]),
    Column::required(&["kind", "type", "类型", "设备类型", "种类", "类别"]),
    Column::optional(&["kv", "voltage", "voltage_kv", "电压", "电压等级", "电压kv"]),
    Column::required(&["nodes", "node", "节点", "连接点", "连接节点", "节点号"]),
    Column::optional(&["state", "status", "状态", "开关状态", "分合状态"]),
    Column::optional(&["length_km", "length", "长度", "线路长度", "长度km"]),
    Column::optional(&["load_mw", "load", "负荷", "有功", "有功负荷", "负荷mw"]),
    Column::optional(&["rating_mw", "rating", "rating_mva", "容量", "额定容量", "限额", "额定功率", "容量mw"]),
    Column::optional(&["aliases", "alias", "别名"]),
    // A heading's bracketed unit is otherwise passed over.
    Column::optional(&["length_m", "长度m", "长度米", "线路长度m", "线路长度米"]),
    Column::optional(&["load_kw", "负荷kw", "有功kw", "有功负荷kw", "负荷千瓦"]),
    Column::optional(&[
        "rating_kw",
        "rating_kva",
        "容量kva",
        "容量kw",
        "额定容量kva",
        "额定容量kw",
        "限额kw",
        "额定功率kw",
    ]),
    Column::optional(&["rating_a", "限额a", "容量a", "载流量", "载流量a", "额定电流", "额定电流a"]),
];
const CLOSED: &[&str] = &[
    "",
    "closed",
    "close",
    "on",
    "in",
    "inservice",
    "nc",
    "normallyclosed",
    "合",
    "合闸",
    "合位",
    "闭合",
    "常闭",
    "运行",
    "投运",
    "投入",
];
const OPEN: &[&str] = &[
    "open",
    "opened",
    "off",
    "out",
    "outofservice",
    "normallyopen",
    "分",
    "分闸",
    "分位",
    "断开",
    "拉开",
    "常开",
    "备用",
    "热备用",
    "冷备用",
    "停运",
    "退出",
];
const TAGGED: &[&str] = &["tagged", "earthed", "grounded", "locked", "maintenance", "检修", "接地", "挂牌", "禁止合闸"];

pub fn read(name: &str, bytes: &[u8], ontology: &Ontology) -> Result<Vec<Item>> {
    let mut rows = table::read(name, bytes, &COLUMNS)?;
    // A spreadsheet's merged cell names a station in its first row only. Lines and sources may belong to none.
    let mut above = String::new();
    let merged = rows.iter().filter(|row| row.cells[0].is_empty()).count() * 2 > rows.len();
    for Row { cells: [station, ..], .. } in rows.iter_mut().filter(|_| merged) {
        if station.is_empty() { station.clone_from(&above) } else { above.clone_from(station) }
    }
    // A row of units, or a heading between stations.
    rows.retain(|Row { cells: [_, name, kind, _, nodes, ..], .. }| {
        [name, kind, nodes].iter().any(|cell| !cell.is_empty())
    });
    rows.iter().map(|row| item(row, ontology).with_context(|| row.place.to_string())).collect()
}

fn item(row: &Row<14>, ontology: &Ontology) -> Result<Item> {
    let [station, name, kind, kv, nodes, state, length, load, rating, aliases, metres, load_kw, rating_kw, amperes] =
        &row.cells;
    let one_line = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    ensure!(!name.is_empty(), "the equipment has no name");
    let kind = match (ontology.kind_called(kind), Kind::of_name(name)) {
        (Some(Kind::Disconnector), Some(Kind::EarthSwitch)) => Kind::EarthSwitch,
        (Some(Kind::Transformer), Some(Kind::StationTransformer)) => Kind::StationTransformer,
        (Some(kind), _) => kind,
        (None, _) => bail!(
            "unknown kind {kind:?}; write source, bus, line, transformer, breaker, disconnector, earth-switch, capacitor, reactor, load or other"
        ),
    };
    let mut nodes: Vec<String> = list(nodes, &['|', '｜', ';', '；', ',', '，', '、']).map(str::to_lowercase).collect();
    nodes.dedup();
    let is_earth = |node: &String| matches!(node.as_str(), "earth" | "ground" | "gnd" | "地" | "大地");
    let kind = if kind == Kind::Disconnector && nodes.iter().any(is_earth) { Kind::EarthSwitch } else { kind };
    nodes.retain(|node| kind != Kind::EarthSwitch || !is_earth(node));
    let (open, tagged) = match fold_name(state).as_str() {
        "" if kind == Kind::EarthSwitch => (true, false),
        "earthed" | "grounded" | "接地" if kind == Kind::EarthSwitch => (false, false),
        word if CLOSED.contains(&word) => (false, false),
        word if OPEN.contains(&word) => (true, false),
        word if TAGGED.contains(&word) => (true, true),
        _ => bail!("unknown state {state:?}; write closed, open or tagged"),
    };
    // A transformer may list every winding: 110/35/10.
    let kv = kv.split('/').next().unwrap_or(kv);
    let kv = quantity("kv", kv, &[("kv", 1.0), ("千伏", 1.0), ("v", 0.001)])?.or_else(|| spelling::voltage(name));
    let thousandths = |column, cell| anyhow::Ok(quantity(column, cell, &[])?.map(|number| number / 1000.0));
    let by_current = thousandths("rating_a", amperes)?.zip(kv).map(|(ka, kv)| 3_f32.sqrt() * ka * kv);
    Ok(Item {
        place: (row.place.origin.to_string(), row.place.line),
        reference: None,
        station: one_line(station),
        name: one_line(name),
        aliases: list(aliases, &['|', '｜', ';', '；', '、']).map(one_line).collect(),
        kind,
        kv,
        nodes,
        open,
        tagged,
        retained: false,
        length_km: quantity(
            "length_km",
            length,
            &[("km", 1.0), ("公里", 1.0), ("千米", 1.0), ("m", 0.001), ("米", 0.001)],
        )?
        .or(thousandths("length_m", metres)?),
        load_mw: quantity("load_mw", load, POWER)?.or(thousandths("load_kw", load_kw)?),
        rating_mw: quantity("rating_mw", rating, POWER)?.or(thousandths("rating_kw", rating_kw)?).or(by_current),
    })
}

const POWER: &[(&str, f64)] =
    &[("mw", 1.0), ("mva", 1.0), ("兆瓦", 1.0), ("kw", 0.001), ("kva", 0.001), ("千瓦", 0.001)];

fn list<'a>(cell: &'a str, separators: &'a [char]) -> impl Iterator<Item = &'a str> {
    cell.split(separators).map(str::trim).filter(|part| !part.is_empty())
}

/// A number in the column's own unit, or followed by one of `units`.
fn quantity(column: &str, cell: &str, units: &[(&str, f64)]) -> Result<Option<f32>> {
    let folded = fold(cell);
    let (number, scale) =
        units.iter().find_map(|&(unit, scale)| Some((folded.strip_suffix(unit)?, scale))).unwrap_or((cell, 1.0));
    let number =
        table::number(number).with_context(|| format!("in column {column}"))?.map(|number| (number * scale) as f32);
    ensure!(
        number.is_none_or(|number| number.abs() < 1e9 && (number >= 0.0 || column.starts_with("load"))),
        "{column} cannot be {cell}"
    );
    Ok(number)
}
