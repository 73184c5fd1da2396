//! Makes the README's picture: runs the demo in a pseudo-terminal and writes its screen as SVG.
//! The demo's faults are random: if it plays no failed reclose soon enough, run this again.
//!
//! `cargo run --release --example picture -- target/release/gridtail en > docs/console-en.svg`, and the same with `zh`
#![allow(clippy::unwrap_used)]

#[path = "../tests/it/terminal.rs"]
#[allow(dead_code)]
mod terminal;

use std::process::Command;
use std::thread::sleep;
use std::time::Duration;

use vt100::{Cell, Color};

const COLUMNS: u16 = 160;
const ROWS: u16 = 46;
/// Of one cell, in pixels.
const WIDTH: f32 = 8.0;
const HEIGHT: f32 = 18.0;
const PAPER: &str = "#15181e";
const INK: &str = "#d8dce3";

/// The console uses only the fixed part of the 256-colour palette.
fn ink(cell: &Cell) -> String {
    let level = |step: u8| if step == 0 { 0 } else { 55 + 40 * step };
    let [red, green, blue] = match cell.fgcolor() {
        Color::Idx(grey @ 232..) => [8 + 10 * (grey - 232); 3],
        Color::Idx(index @ 16..) => [36, 6, 1].map(|place| level((index - 16) / place % 6)),
        _ => return INK.to_owned(),
    };
    format!("#{red:02x}{green:02x}{blue:02x}")
}

/// Borders and blocks as rectangles, in shares of a cell, since fonts leave gaps between them.
fn shapes(symbol: &str) -> Vec<[f32; 4]> {
    let (thin, flat) = (1.0 / WIDTH, 1.0 / HEIGHT);
    let (left, right) = ([0.0, 0.5, 0.5 + thin, flat], [0.5, 0.5, 0.5, flat]);
    let (up, down) = ([0.5, 0.0, thin, 0.5], [0.5, 0.5, thin, 0.5]);
    match symbol.chars().next() {
        Some('─') => vec![[0.0, 0.5, 1.0, flat]],
        Some('│') => vec![[0.5, 0.0, thin, 1.0]],
        Some('┃') => vec![[0.5 - thin, 0.0, 3.0 * thin, 1.0]],
        Some('┌') => vec![right, down],
        Some('┐') => vec![left, down],
        Some('└') => vec![right, up],
        Some('┘') => vec![left, up],
        Some('▔') => vec![[0.0, 0.0, 1.0, 0.125]],
        Some(block @ '▁'..='█') => {
            let height = (block as u32 - '▀' as u32) as f32 / 8.0;
            vec![[0.0, 1.0 - height, 1.0, height]]
        }
        _ => Vec::new(),
    }
}

/// A run of cells of one look. Each character is placed by itself, so the grid holds in any font.
fn draw(row: u16, run: &[(u16, &Cell)]) -> String {
    let (first, y) = (run[0].1, f32::from(row) * HEIGHT);
    let rectangle = |column: u16, [x, top, width, height]: [f32; 4]| {
        let (x, width) = ((f32::from(column) + x) * WIDTH, width * WIDTH);
        format!("M{x} {}h{width}v{}h-{width}z", y + top * HEIGHT, height * HEIGHT)
    };
    let (mut svg, mut colour) = (String::new(), ink(first));
    if first.inverse() {
        let cells = run.iter().map(|(_, cell)| 1.0 + f32::from(cell.is_wide())).sum();
        svg += &format!(r#"<path fill="{colour}" d="{}"/>"#, rectangle(run[0].0, [0.0, 0.0, cells, 1.0]));
        colour = PAPER.to_owned();
    }
    let (mut path, mut text) = (String::new(), String::new());
    for &(column, cell) in run.iter().filter(|(_, cell)| !cell.contents().trim().is_empty()) {
        let shapes = shapes(cell.contents());
        if shapes.is_empty() {
            let glyph = cell.contents().replace('&', "&amp;").replace('<', "&lt;");
            text += &format!(r#"<tspan x="{}">{glyph}</tspan>"#, f32::from(column) * WIDTH);
        }
        path.extend(shapes.into_iter().map(|shape| rectangle(column, shape)));
    }
    if !path.is_empty() {
        svg += &format!(r#"<path fill="{colour}" d="{path}"/>"#);
    }
    let weight = if first.bold() { r#" font-weight="bold""# } else { "" };
    if !text.is_empty() {
        svg += &format!(r#"<text fill="{colour}"{weight} y="{}">{text}</text>"#, y + 13.5);
    }
    svg
}

fn main() {
    let arguments: Vec<_> = std::env::args().collect();
    let [_, binary, lang] = &arguments[..] else { panic!("usage: picture GRIDTAIL zh|en") };
    let mut demo = Command::new(std::path::absolute(binary).unwrap());
    demo.args(["demo", "--theme", "dark", "--lang", lang]);
    let mut console = terminal::Terminal::open(&demo, COLUMNS, ROWS);
    let line_fault = |seen: &terminal::Seen| {
        let is_new = |row: &str| row.contains(" ! ") || row.contains(">!");
        let is_line_fault = |row: &str| ["reclose failed", "重合不成功"].iter().any(|name| row.contains(name));
        let text = seen.text();
        let rows = text.lines().skip(3).map(|row| row.split("││").next().unwrap_or(row));
        rows.take_while(|row| is_new(row)).position(is_line_fault)
    };
    console.until("the demo to play a failed reclose", |seen| line_fault(seen).is_some());
    // Long enough for its window to close.
    sleep(Duration::from_secs(18));
    let row = line_fault(&console.seen()).unwrap();
    console.send(&format!("g{}", "j".repeat(row)));
    sleep(Duration::from_secs(1));
    let screen = console.seen().parser.screen().clone();
    console.send("q").child.wait().unwrap();

    let (width, height) = (f32::from(COLUMNS) * WIDTH + 16.0, f32::from(ROWS) * HEIGHT + 16.0);
    let fonts = "'DejaVu Sans Mono',Menlo,Consolas,'Noto Sans Mono CJK SC','Microsoft YaHei',monospace";
    println!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="-8 -8 {width} {height}" font-family="{fonts}" font-size="13.3">"#
    );
    println!(r#"<rect x="-8" y="-8" width="{width}" height="{height}" rx="8" fill="{PAPER}"/>"#);
    for row in 0..ROWS {
        let cells = (0..COLUMNS).filter_map(|column| Some((column, screen.cell(row, column)?)));
        let cells: Vec<_> = cells.filter(|(_, cell)| !cell.is_wide_continuation()).collect();
        let look = |cell: &Cell| (cell.fgcolor(), cell.bold(), cell.inverse());
        println!("{}", cells.chunk_by(|a, b| look(a.1) == look(b.1)).map(|run| draw(row, run)).collect::<String>());
    }
    println!("</svg>");
}
