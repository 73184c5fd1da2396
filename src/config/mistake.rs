//! Says where a config file is wrong, and what to write instead.

use std::path::Path;

use super::SAMPLE;

pub fn explain(path: &Path, text: &str, error: &toml::de::Error) -> String {
    let message = error.message().trim_end();
    let start = error.span().map_or(0, |span| span.start).min(text.len());
    let index = text.as_bytes()[..start].iter().filter(|&&byte| byte == b'\n').count();
    let line = text.lines().nth(index).unwrap_or_default().trim();
    let shown: String = line.chars().take(200).collect();
    let fix = fix(&shown, message).map(|fix| format!("\n{fix}")).unwrap_or_default();
    format!("{}:{}: {message}\n    {shown}{fix}", path.display(), index + 1)
}

fn fix(line: &str, message: &str) -> Option<String> {
    let key = key_of(line);
    let known = settings().find(|(_, setting)| key_of(setting) == key);
    if message.starts_with("unknown field") {
        // The message quotes the wrong key, and then each one allowed here.
        let mut quoted = message.split('`').skip(1).step_by(2);
        let wrong = quoted.next()?.to_lowercase();
        if let Some((section, _)) = known.filter(|(_, setting)| !setting.starts_with('[')) {
            return Some(match section {
                Some(section) => format!("move it under {section}"),
                None => "move it above the first [section]".to_owned(),
            });
        }
        let scored = quoted.map(|allowed| (strsim::jaro_winkler(&wrong, allowed), allowed));
        let (_, nearest) = scored.filter(|(score, _)| *score > 0.75).max_by(|a, b| a.0.total_cmp(&b.0))?;
        return Some(format!("did you mean `{nearest}`?"));
    }
    if message.starts_with("duplicate") {
        return Some("keep only one of the two".to_owned());
    }
    known.map(|(_, setting)| format!("write it like this: {setting}"))
}

fn key_of(line: &str) -> &str {
    line.split(['=', '＝', ':', '：']).next().unwrap_or(line).trim_matches(['[', ']', ' ', '\t'])
}

/// The sample's headings and settings, each with the heading that it is under.
fn settings() -> impl Iterator<Item = (Option<&'static str>, &'static str)> {
    let lines = SAMPLE.lines().filter(|line| !line.starts_with("# ") || line.starts_with("#   "));
    lines.map(|line| line.trim_start_matches(['#', ' '])).filter(|line| !line.is_empty()).scan(None, |section, line| {
        if line.starts_with('[') {
            *section = Some(line);
        }
        Some((*section, line))
    })
}
