//! Finishes the name at the end of a half-typed question.

use crate::graph::Graph;
use crate::text::is_han;

const MOST: usize = 8;
/// In characters. No more than this of the question's end is taken for the start of a name.
const LONGEST_START: usize = 16;

/// Each way to go on: what stays of `typed`, and the name that follows it. The longest start of a name wins.
pub fn completions(typed: &str, graph: &Graph) -> Vec<(String, String)> {
    let is_plain = |c: char| c.is_alphanumeric() && !is_han(c);
    let starts: Vec<usize> = typed.char_indices().rev().take(LONGEST_START).map(|(at, _)| at).collect();
    let found = starts.into_iter().rev().find_map(|at| {
        let (kept, start) = typed.split_at(at);
        let begins = start.starts_with(|c: char| c.is_alphanumeric() || c == '#')
            && start.ends_with(char::is_alphanumeric)
            && !(kept.ends_with(is_plain) && start.starts_with(is_plain));
        let names = if begins { graph.complete(start, MOST) } else { Vec::new() };
        (!names.is_empty()).then(|| names.into_iter().map(|name| (kept.to_owned(), name)).collect())
    });
    found.unwrap_or_default()
}
