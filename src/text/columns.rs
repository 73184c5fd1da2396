//! Tables as plain lines.

use unicode_width::UnicodeWidthStr;

use super::harmless;

/// The rows as lines whose columns line up in a terminal.
pub fn columns(rows: &[Vec<String>]) -> Vec<String> {
    let mut widths: Vec<usize> = Vec::new();
    for row in rows {
        widths.resize(widths.len().max(row.len()), 0);
        for (width, cell) in widths.iter_mut().zip(row) {
            *width = harmless(cell).width().max(*width);
        }
    }
    let pad = |(cell, width): (&String, &usize)| {
        let cell = harmless(cell);
        format!("{cell}{}", " ".repeat(width + 2 - cell.width()))
    };
    rows.iter().map(|row| row.iter().zip(&widths).map(pad).collect::<String>().trim_end().to_owned()).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn columns_line_up_by_display_width() {
        let rows = [vec!["城东变".to_owned(), "1".to_owned()], vec!["a\x1b".to_owned(), "2".to_owned()]];
        assert_eq!(super::columns(&rows), ["城东变  1", "a^[     2"]);
    }
}
