use std::io::{Cursor, Write};

use zip::write::SimpleFileOptions;

use super::*;

const COLUMNS: [Column; 3] = [
    Column::required(&["station", "厂站"]),
    Column::required(&["name", "名称"]),
    Column::optional(&["load_mw", "负荷"]),
];

fn cells(bytes: &[u8]) -> Vec<[String; 3]> {
    read("t", bytes, &COLUMNS).unwrap().into_iter().map(|row| row.cells).collect()
}

fn zipped(files: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in files {
        archive.start_file(*name, SimpleFileOptions::default()).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[test]
fn every_way_of_saving_gives_the_same_rows() {
    let clean = "station,name,load_mw\n城东变,滨河小区,2.5\n城东变,锦绣花园,\n";
    let expected = cells(clean.as_bytes());
    assert_eq!(expected, [["城东变", "滨河小区", "2.5"], ["城东变", "锦绣花园", ""]]);
    for saved in [
        clean.replace(',', ";").replace('\n', "\r\n"),
        clean.replace(',', "\t").replace('\n', "\r"),
        format!("\u{feff}Loads; by station\n\n{clean},,\nstation,name,load_mw\n合计,,2.5\n共 2 条\n"),
        "序号,负荷（MW）, 名称 ,厂站\n1,2.5,滨河小区,城东变\n2,,\"锦绣花园\",城东变".to_owned(),
        clean.replace("station,name,load_mw", "Station,NAME,Load (MW)"),
        "<html><meta charset=gbk><TABLE border=1><tr><td colspan=3>R&D<tr><th>厂站<th>名称<th>负荷\n\
         <tr><td>城东变<td>&nbsp;<b>滨河</b>&#23567;区<br><td>2.5</tr></table>\
         <table><tr><td>城东变<td>锦绣花园</td><td/></tr></table>".to_owned(),
        "<?xml version='1.0'?><Workbook><Table><Row><Cell>厂站</Cell><Cell ss:Index='3'>名称</Cell><Cell>负荷</Cell></Row>\
         <Row><Cell ss:MergeAcross='1'><Data>城东变</Data></Cell><Cell>滨河小区</Cell><Cell>2.5</Cell></Row>\
         <Row><Cell>城东变</Cell><Cell/><Cell>锦绣花园</Cell></Row></Table></Workbook>"
            .to_owned(),
    ] {
        assert_eq!(cells(saved.as_bytes()), expected, "{saved}");
    }
    assert_eq!(cells(&encoding_rs::GBK.encode(clean).0), expected);
    let utf16: Vec<u8> = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(cells(&utf16), expected);
}

#[test]
fn a_row_is_numbered_by_the_line_that_it_starts_on() {
    let rows = read("t.csv", b"station,name\r\n\r\na,\"two\r\nlines\"\r\n\r\nb,c\r\n", &COLUMNS).unwrap();
    assert_eq!(rows.iter().map(|row| row.place.to_string()).collect::<Vec<_>>(), ["t.csv:3", "t.csv:6"]);
    assert_eq!(rows[0].cells[1], "two\nlines");
}

#[test]
fn errors_name_the_cause() {
    let error = read("t.csv", b"station,title\na,b\n", &COLUMNS).unwrap_err();
    assert!(error.is::<NoHeader>());
    assert_eq!(error.to_string(), "t.csv: found no header row with a column for name (名称)");
    let error = read("t.csv", b"station,name\na,b\nc,\"d\ne,f\n", &COLUMNS).unwrap_err();
    assert!(error.to_string().starts_with("t.csv:3: a quotation mark"), "{error}");
}

#[test]
fn a_workbook_reads_like_text_despite_a_far_cell() {
    let text = |at: &str, text: &str| format!(r#"<c r="{at}" t="inlineStr"><is><t>{text}</t></is></c>"#);
    let sheet = format!(
        r#"<worksheet><sheetData><row r="1">{}</row><row r="3">{}{}{}</row><row r="4">{}<c r="C4"><v>124</v></c>
        <c r="D4" s="1"><v>45356.341</v></c></row><row r="1048576">{}</row></sheetData></worksheet>"#,
        text("A1", "Title"),
        text("B3", "厂站"),
        text("C3", "名称"),
        text("D3", "负荷"),
        text("B4", "城东变"),
        text("XFD1048576", "x"),
    );
    let kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let link = |to: &str, target: &str| {
        format!(r#"<Relationships><Relationship Id="r1" Type="{kind}/{to}" Target="{target}"/></Relationships>"#)
    };
    let workbook = zipped(&[
        ("_rels/.rels", &link("officeDocument", "xl/workbook.xml")),
        ("xl/workbook.xml", r#"<workbook><sheets><sheet name="S" sheetId="1" r:id="r1"/></sheets></workbook>"#),
        ("xl/_rels/workbook.xml.rels", &link("worksheet", "worksheets/sheet1.xml")),
        ("xl/styles.xml", r#"<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="22"/></cellXfs></styleSheet>"#),
        ("xl/worksheets/sheet1.xml", &sheet),
    ]);
    let rows = read("t.xlsx", &workbook, &COLUMNS).unwrap();
    assert_eq!(rows.len(), 1);
    assert_eq!(rows[0].cells, ["城东变", "124", "2024-03-05 08:11:02.400"]);
    assert_eq!(rows[0].place.to_string(), "t.xlsx[S]:4");
}

#[test]
fn an_archive_past_the_limit_is_refused() {
    let mut archive = zipped(&[("a", "text")]);
    assert_eq!(unzip(&archive).unwrap(), [("a".to_owned(), b"text".to_vec())]);
    let directory = memchr::memmem::find(&archive, b"PK\x01\x02").unwrap();
    archive[directory + 24..directory + 28].copy_from_slice(&(1u32 << 30).to_le_bytes());
    assert_eq!(unzip(&archive).unwrap_err().to_string(), "the archive expands to more than 512 MB");
}

#[test]
fn numbers_are_read_or_refused_but_never_guessed() {
    for (cell, value) in [("2.5", 2.5), ("2,5", 2.5), ("０,１２５", 0.125), ("1,234.5", 1234.5), ("1.234,5", 1234.5)]
    {
        assert_eq!(number(cell).unwrap(), Some(value));
    }
    assert_eq!(number(" - ").unwrap(), None);
    assert!(number("1,234").unwrap_err().to_string().contains("ambiguous"));
    assert!(number("inf").is_err());
}

#[test]
fn a_formula_is_written_as_text_and_read_back() {
    for text in ["=1+1", "'=1", "@x", "plain"] {
        assert!(!inert(text).starts_with(['=', '@']));
        assert_eq!(cells(format!("station,name\na,{}\n", inert(text)).as_bytes())[0][1], text);
    }
}

#[test]
fn a_damaged_workbook_is_an_error() {
    let error = read("t.xls", include_bytes!("../../../fixtures/damaged.xls"), &COLUMNS).unwrap_err();
    assert_eq!(format!("{error:#}"), "cannot read t.xls: the workbook is damaged");
}

#[test]
fn a_cell_that_spans_rows_keeps_the_others_in_their_columns() {
    let page = "<table><tr><td>厂站<td>名称<tr><td rowspan=2>a<td>b<tr><td>c<tr><td>d<td>e</table>";
    assert_eq!(cells(page.as_bytes()), [["a", "b", ""], ["", "c", ""], ["d", "e", ""]]);
}

#[test]
fn a_row_past_the_limit_is_refused() {
    let error = read("t.csv", format!("station,name\n{}", ",".repeat(LONGEST_ROW + 1)).as_bytes(), &COLUMNS);
    assert_eq!(error.unwrap_err().to_string(), "t.csv:2: the line is longer than 1 MB");
}

#[test]
fn a_day_and_month_are_ordered_by_the_file_or_not_at_all() {
    for (others, cell, written) in [
        ("25/03/2024", "自05/03/2024 8:00至6/3/2024", "自2024-03-05 8:00至2024-03-06"),
        ("3/25/2024", "05/03/2024", "2024-05-03"),
        ("", "05/03/2024", "05/03/2024"),
        ("25/03/2024 3/25/2024", "05/03/2024", "05/03/2024"),
        ("", "05.03.2024", "2024-03-05"),
        ("", "45356", "2024-03-05"),
        ("", "45356.333333", "2024-03-05 08:00:00"),
    ] {
        assert_eq!(DayOrder::of([others, cell]).year_first(cell), written);
    }
}
