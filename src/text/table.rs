//! Tables as people save them: delimited text in any encoding, or a workbook.

mod archive;
mod cell;
mod dates;
mod markup;
mod sheet;

use std::fmt;
use std::sync::Arc;

use anyhow::{Context, Result, bail};

pub use archive::{MAX_EXPANDED, is_zip, unzip};
pub use cell::{inert, number};
pub use dates::{DayOrder, day_number};
pub use sheet::{Sheet, is_workbook, sheets};

use super::{decode, fold_name};

const SEPARATORS: [u8; 4] = *b",\t;|";
/// How many rows with content may stand above the header.
const TITLE_ROWS: usize = 50;
/// In bytes. Each cell takes more memory than its separator.
const LONGEST_ROW: usize = 1 << 20;
const TOTALS: [&str; 9] = ["total", "totals", "grandtotal", "subtotal", "sum", "合计", "总计", "小计", "汇总"];
const SIGNATURES: [&str; 6] = ["制表", "填表", "导出时间", "打印时间", "审核人:", "审核人："];

/// A column that a reader wants, under any of its names. The first name is the one that errors use.
#[derive(Clone, Copy, Debug)]
pub struct Column {
    pub names: &'static [&'static str],
    pub required: bool,
}

impl Column {
    pub const fn required(names: &'static [&'static str]) -> Self {
        Self { names, required: true }
    }

    pub const fn optional(names: &'static [&'static str]) -> Self {
        Self { names, required: false }
    }
}

/// Trimmed cells in the order of the columns that were asked for; empty for a column that the table lacks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Row<const N: usize> {
    pub cells: [String; N],
    pub place: Place,
}

/// Where a row starts: `grid.csv:7`, or `grid.xlsx[Sheet1]:7`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    pub origin: Arc<str>,
    pub line: u64,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}", self.origin, self.line)
    }
}

/// The file is not a table with the required columns.
#[derive(Debug, thiserror::Error)]
#[error("{origin}: found no header row with {missing}")]
pub struct NoHeader {
    origin: String,
    missing: String,
}

/// The rows under the header, from every sheet that has one. Titles, empty rows, totals and repeated headers are left out.
pub fn read<const N: usize>(origin: &str, bytes: &[u8], columns: &[Column; N]) -> Result<Vec<Row<N>>> {
    let mut search = HeaderSearch::new(columns);
    let mut tables = Vec::new();
    if is_workbook(bytes) {
        for Sheet { name, rows } in sheets(bytes).with_context(|| format!("cannot read {origin}"))? {
            if let Some(header) = search.best(rows.iter().cloned()) {
                tables.push(header.rows_below(format!("{origin}[{name}]").into(), rows.into_iter()));
            }
        }
    } else {
        let text = decode(bytes);
        check_rows(origin, &text)?;
        let headers = SEPARATORS.into_iter().rev().filter_map(|at| Some((search.best(sheet::split(&text, at))?, at)));
        if let Some((header, separator)) = headers.max_by_key(|(header, _)| header.found()) {
            check_quotes(origin, &text, separator)?;
            tables.push(header.rows_below(origin.into(), sheet::split(&text, separator)));
        }
    }
    if tables.is_empty() {
        return Err(NoHeader { origin: origin.to_owned(), missing: search.missing() }.into());
    }
    Ok(tables.into_iter().flatten().collect())
}

/// Every row of delimited text, for a reader that keeps all columns. `None` if no separator gives it a header.
pub fn delimited(origin: &str, text: &str, is_header: impl Fn(&[String]) -> bool) -> Result<Option<Vec<NumberedRow>>> {
    check_rows(origin, text)?;
    let has_header = |&at: &u8| sheet::split(text, at).take(TITLE_ROWS + 1).any(|(_, cells)| is_header(&cells));
    let Some(separator) = SEPARATORS.into_iter().find(has_header) else { return Ok(None) };
    check_quotes(origin, text, separator)?;
    Ok(Some(sheet::split(text, separator).filter(|(_, cells)| !is_footer(cells)).collect()))
}

type NumberedRow = (u64, Vec<String>);

fn check_rows(origin: &str, text: &str) -> Result<()> {
    match text.lines().position(|line| line.split('\r').any(|row| row.len() > LONGEST_ROW)) {
        Some(index) => bail!("{origin}:{}: the line is longer than {} MB", index + 1, LONGEST_ROW >> 20),
        None => Ok(()),
    }
}

fn check_quotes(origin: &str, text: &str, separator: u8) -> Result<()> {
    match sheet::unclosed_quote(text, separator) {
        Some(line) => bail!("{origin}:{line}: a quotation mark opens a cell and nothing closes it"),
        None => Ok(()),
    }
}

struct Header<const N: usize> {
    line: u64,
    cells: Vec<String>,
    positions: [Option<usize>; N],
}

impl<const N: usize> Header<N> {
    fn found(&self) -> usize {
        self.positions.iter().flatten().count()
    }

    fn rows_below(&self, origin: Arc<str>, rows: impl Iterator<Item = (u64, Vec<String>)>) -> Vec<Row<N>> {
        let body = rows.filter(|(line, cells)| *line > self.line && *cells != self.cells && !is_footer(cells));
        let rows = body.map(|(line, mut cells)| {
            let take = |at: Option<usize>| at.and_then(|at| cells.get_mut(at)).map(std::mem::take).unwrap_or_default();
            Row { cells: self.positions.map(take), place: Place { origin: origin.clone(), line } }
        });
        rows.filter(|row| row.cells.iter().any(|cell| !cell.is_empty())).collect()
    }
}

struct HeaderSearch<'a, const N: usize> {
    columns: &'a [Column; N],
    keys: [Vec<String>; N],
    /// The row that came closest to being a header, to say what it lacks.
    nearest: [Option<usize>; N],
}

impl<'a, const N: usize> HeaderSearch<'a, N> {
    fn new(columns: &'a [Column; N]) -> Self {
        let keys = columns.map(|column| column.names.iter().map(|name| fold_name(name)).collect());
        Self { columns, keys, nearest: [None; N] }
    }

    /// The first of the top rows that names the most columns, the required ones among them.
    fn best(&mut self, rows: impl Iterator<Item = (u64, Vec<String>)>) -> Option<Header<N>> {
        let mut best: Option<Header<N>> = None;
        for (line, cells) in rows.take(TITLE_ROWS + 1) {
            let header = Header { line, positions: self.positions(&cells), cells };
            if header.found() > self.nearest.iter().flatten().count() {
                self.nearest = header.positions;
            }
            let complete =
                self.columns.iter().zip(header.positions).all(|(column, at)| at.is_some() || !column.required);
            if complete && header.found() > best.as_ref().map_or(0, Header::found) {
                best = Some(header);
            }
        }
        best
    }

    /// An earlier name wins, and a heading as written wins over one without its bracketed unit.
    fn positions(&self, cells: &[String]) -> [Option<usize>; N] {
        let mut positions = [None; N];
        let headings = || cells.iter().map(|cell| if cell.len() < 200 { cell.as_str() } else { "" });
        let whole: Vec<String> = headings().map(fold_name).collect();
        let bare = headings().map(|cell| fold_name(cell.split(['(', '（', '[', '/']).next().unwrap_or(cell))).collect();
        for headings in [whole, bare] {
            for (column, keys) in self.keys.iter().enumerate() {
                let free = |key: &String| {
                    (0..headings.len()).find(|&at| headings[at] == *key && !positions.contains(&Some(at)))
                };
                positions[column] = positions[column].or_else(|| keys.iter().find_map(free));
            }
        }
        positions
    }

    fn missing(&self) -> String {
        let lacking = self.columns.iter().zip(self.nearest).filter(|(column, at)| column.required && at.is_none());
        let name = |names: &[&str]| match names.iter().find(|name| !name.is_ascii()) {
            Some(chinese) if *chinese != names[0] => format!("{} ({chinese})", names[0]),
            _ => names[0].to_owned(),
        };
        let names: Vec<String> = lacking.map(|(column, _)| name(column.names)).collect();
        if names.is_empty() { "any known column".to_owned() } else { format!("a column for {}", names.join(", ")) }
    }
}

/// A row of totals, a count such as `共 12 条`, a signature or a comment.
fn is_footer(cells: &[String]) -> bool {
    let mut filled = cells.iter().filter(|cell| !cell.is_empty());
    let Some(first) = filled.next() else { return true };
    let label =
        first.split(|c: char| c.is_ascii_digit() || matches!(c, ':' | '：' | '(' | '（')).next().unwrap_or(first);
    let label = if label.len() < 20 { fold_name(label) } else { String::new() };
    let alone = filled.next().is_none();
    TOTALS.contains(&label.as_str())
        || matches!(label.as_str(), "共" | "共计")
        || SIGNATURES.iter().any(|signature| first.starts_with(signature))
        || (alone && (first.starts_with("# ") || first.starts_with("//")))
}

#[cfg(test)]
mod tests;
