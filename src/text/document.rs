//! The lines of a text file, a workbook or a Word document.

use anyhow::{Context, Result, bail, ensure};
use roxmltree::{Document, Node};

use super::{decode, table};

/// Several thousand pages.
const MOST_WORD_TAGS: usize = 5_000_000;

/// A line, a paragraph, or a table's row with tabs between its cells.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    pub number: u64,
    pub text: String,
}

impl Line {
    pub fn of_cells(number: u64, cells: Vec<String>) -> Self {
        Self { number, text: row(cells.into_iter()) }
    }
}

/// Every line that holds anything. `origin` names the file in errors.
pub fn lines(origin: &str, bytes: &[u8]) -> Result<Vec<Line>> {
    read_lines(origin, bytes, None)
}

/// As [`lines`], with what Word draws by itself written out: `# ` before a heading, and a list item's number.
pub fn outline(origin: &str, bytes: &[u8]) -> Result<Vec<Line>> {
    read_lines(origin, bytes, Some(Numbering::default()))
}

fn read_lines(origin: &str, bytes: &[u8], numbering: Option<Numbering>) -> Result<Vec<Line>> {
    let mut lines = read(bytes, numbering).with_context(|| format!("cannot read {origin}"))?;
    lines.retain(|line| !line.text.trim().is_empty());
    Ok(lines)
}

fn read(bytes: &[u8], numbering: Option<Numbering>) -> Result<Vec<Line>> {
    if table::is_workbook(bytes) {
        let rows = table::sheets(bytes)?.into_iter().flat_map(|sheet| sheet.rows);
        return Ok(rows.map(|(number, cells)| Line::of_cells(number, cells)).collect());
    }
    ensure!(!bytes.starts_with(b"%PDF-"), "it is a PDF; save it as text or .docx");
    let text = if table::is_zip(bytes) { word_text(bytes, numbering)?.into() } else { decode(bytes) };
    ensure!(text.matches('\0').count() * 10 <= text.len(), "it is not text, or is UTF-16 with no byte order mark");
    let lines = text.lines().flat_map(|line| line.split('\r')).zip(1..);
    Ok(lines.map(|(text, number)| Line { number, text: text.to_owned() }).collect())
}

/// The parser sets memory aside for every tag and attribute before it applies any limit of its own.
pub fn xml(text: &str, most_tags: usize) -> Result<Document<'_>> {
    for (mark, what) in [(b'<', "tags"), (b'=', "attributes")] {
        ensure!(memchr::memchr_iter(mark, text.as_bytes()).count() <= most_tags, "it has over {most_tags} XML {what}");
    }
    Ok(Document::parse(text)?)
}

/// A break inside a cell would end the row.
fn row(cells: impl Iterator<Item = String>) -> String {
    cells.map(|cell| cell.trim().replace(['\n', '\r', '\t'], " ")).collect::<Vec<_>>().join("\t")
}

fn word_text(bytes: &[u8], mut numbering: Option<Numbering>) -> Result<String> {
    let Some((_, xml)) = table::unzip(bytes)?.into_iter().find(|(name, _)| name == "word/document.xml") else {
        bail!("it is a zip archive, but neither a Word document nor a workbook");
    };
    let xml = decode(&xml);
    let document = self::xml(&xml, MOST_WORD_TAGS)?;
    let is = |node: &Node, name: &str| node.tag_name().name() == name;
    let (mut text, mut done_until) = (String::new(), 0);
    for block in document.descendants().filter(|node| is(node, "p") || is(node, "tr")) {
        // A paragraph inside a row has been read with it.
        if block.range().start >= done_until {
            done_until = block.range().end;
            let cells = block
                .descendants()
                .filter(|node| is(node, "tc") && node.ancestors().find(|up| is(up, "tr")) == Some(block));
            if is(&block, "tr") {
                text += &row(cells.map(words));
            } else {
                let words = words(block);
                text.extend(numbering.as_mut().filter(|_| !words.trim().is_empty()).map(|list| list.mark(block)));
                text += &words;
            }
            text.push('\n');
        }
    }
    Ok(text)
}

/// The last number at each level of the list in hand.
#[derive(Default)]
struct Numbering([u32; 9]);

impl Numbering {
    fn mark(&mut self, paragraph: Node) -> String {
        let setting = |name: &str| {
            let settings = paragraph.first_element_child().filter(|first| first.tag_name().name() == "pPr")?;
            Some(settings.descendants().find(|node| node.tag_name().name() == name)?.attributes().next()?.value())
        };
        let style = setting("pStyle").unwrap_or_default();
        // Chinese editions call the heading styles 1 to 9.
        let is_heading = style.starts_with("Heading") || style.parse::<u8>().is_ok_and(|level| level < 10);
        let is_listed =
            setting("numId").map_or(style.starts_with("ListNumber") || style.starts_with("ListBullet"), |id| id != "0");
        if is_heading || !is_listed {
            *self = Self::default();
            return if is_heading { "# " } else { "" }.to_owned();
        }
        let level = setting("ilvl").and_then(|level| level.parse().ok()).unwrap_or(0).min(self.0.len() - 1);
        self.0[level] += 1;
        self.0[level + 1..].fill(0);
        format!("{}) ", self.0[level])
    }
}

/// Deleted text and field codes have other tags, and so are left out.
fn words(block: Node) -> String {
    let piece = |node: Node<'_, '_>| match node.tag_name().name() {
        "t" => node.text().unwrap_or_default().to_owned(),
        "tab" if node.attributes().len() == 0 => "\t".to_owned(),
        "br" | "cr" | "p" => "\n".to_owned(),
        _ => String::new(),
    };
    block.descendants().skip(1).map(piece).collect()
}
