//! Draws the Review screen.
//!
//! ```text
//!  Queue 41  Wordings 12  Library          ■■■■■■···· 812 of 1,356 settled · 9 decisions
//! ┌ One decision settles each row ─────────────────────┐┌ 城东变 10kV滨河线 ─────────────┐
//! │>214 rules and network differ  line fault, reclosed ││ Network: reclose failed 61%    │
//! │  96 unknown wording           capacitor fault      ││ ? 124甲种动作 动作             │
//! └────────────────────────────────────────────────────┘└────────────────────────────────┘
//! ```

use ratatui::layout::Rect;
use ratatui::text::Line;

use super::{ReviewScreen, TABS, Tab};
use crate::alarm::{Role, State};
use crate::engine::api::{AlarmRow, Group, Reason};
use crate::event::EventType;
use crate::learn::{Labeller, Sample};
use crate::text::Phrases;
use crate::tui::draw::Column::{Fill, Fit, Number, Text};
use crate::tui::draw::{
    Canvas, Column, Cursor, Row, Spot, Table, chart, cut_bottom, cut_left, cut_right, cut_top, style, text,
};
use crate::tui::{alarms, event};

/// From this width the lines go beside the list, and not under it.
const BESIDE: u16 = 130;

pub fn screen(screen: &ReviewScreen, mut area: Rect, canvas: &mut Canvas) {
    tabs(screen, cut_top(&mut area, 1), canvas);
    let (phrases, now) = (canvas.phrases, canvas.watch.now);
    let Rect { width, height, .. } = area;
    let detail = match screen.tab {
        _ if screen.len() == 0 => Rect::ZERO,
        Tab::Wordings => Rect::ZERO,
        _ if width >= BESIDE => cut_right(&mut area, width * 2 / 5),
        _ => cut_bottom(&mut area, (u32::from(height) * 3 / 5) as u16),
    };
    match screen.tab {
        Tab::Queue => {
            list(screen, &[Number, Text, Fit, Fill], area, canvas, |row| {
                let Group { example, events, reason, .. } = &screen.groups()[row];
                let why = reason.as_ref().map_or("", |reason| phrases.get(reason.phrase()));
                let kind = event::type_name(&example.verdict.kind, area.width, phrases).to_owned();
                let cells = [
                    events.to_string().into(),
                    Line::styled(why, style::WARNING),
                    kind.into(),
                    event::title(example).into(),
                ];
                Row::new(cells).style(if screen.skipped.contains(&example.pattern) {
                    style::FAINT
                } else {
                    style::PLAIN
                })
            });
            if let Some(group) = screen.group() {
                let loaded = screen.example.as_ref().filter(|detail| detail.row.id == group.example.id);
                let lines = loaded.into_iter().flat_map(|detail| &detail.alarms);
                let lines = lines.filter(|alarm| alarm.state != State::Off).map(alarm_line);
                details(event::title(&group.example), opinions(group, phrases), lines.collect(), detail, canvas);
            }
        }
        Tab::Wordings => list(screen, &[Number, Text, Text, Fill], area, canvas, |row| {
            let known = &screen.wordings()[row];
            let example = format!("{} {}", known.text, known.status);
            Row::new([known.lines.to_string(), known.wording.clone(), known.role.name(phrases).to_owned(), example])
        }),
        Tab::Library => {
            list(screen, &[Fit, Fill, Fit, Text], area, canvas, |row| {
                let sample = &screen.library[row].1;
                let kind = event::type_name(&sample.kind, area.width, phrases).to_owned();
                Row::new([text::when(sample.time(), now), place(sample), kind, labeller(sample, phrases).to_owned()])
            });
            if let Some((id, sample)) = screen.at(Tab::Library, &screen.library) {
                let was = sample.was.as_ref().map_or("-", |kind| kind.name(phrases));
                let (who, when) = (labeller(sample, phrases), text::when(sample.when, now));
                let about = phrases
                    .fill("review.about", &[("who", &who), ("when", &when), ("was", &was), ("model", &sample.model)]);
                let lines = screen.sample.iter().filter(|loaded| loaded.id() == *id).flat_map(|loaded| &loaded.alarms);
                let lines = lines.map(|line| Line::raw(format!("{} {}", line.text, line.status)));
                details(place(sample), about, lines.collect(), detail, canvas);
            }
        }
    }
}

fn tabs(screen: &ReviewScreen, mut area: Rect, canvas: &mut Canvas) {
    let phrases = canvas.phrases;
    for (index, (tab, key)) in TABS.into_iter().enumerate() {
        let mark = if tab == screen.tab { ['[', ']'] } else { [' '; 2] };
        let name = format!("{}{}{}", mark[0], phrases.get(key), mark[1]);
        let place = cut_left(&mut area, text::width(&name) as u16 + 1);
        canvas.line(place, Line::styled(name, if tab == screen.tab { style::HEADING } else { style::FAINT }));
        canvas.spot(place, Spot::List("tabs", Some(index)));
    }
    if let Some(review) = &screen.review {
        let (settled, all) = (review.settled, review.settled + review.open);
        let words =
            phrases.fill("review.progress", &[("settled", &settled), ("all", &all), ("decisions", &screen.decisions)]);
        let gauge = chart::gauge(settled as f32 / all.max(1) as f32, 10);
        canvas.line(area, Line::raw(format!("{gauge} {words}")).right_aligned());
    }
}

fn list<'r>(
    screen: &ReviewScreen,
    columns: &[Column],
    area: Rect,
    canvas: &mut Canvas,
    row: impl Fn(usize) -> Row<'r>,
) {
    let (phrases, key) = (canvas.phrases, TABS[screen.tab as usize].1);
    let [title, header, empty] = ["title", "header", "empty"].map(|part| format!("{key}.{part}"));
    let inside = canvas.panel(area, phrases.get(&title), true);
    if screen.len() == 0 {
        let notice = canvas.keys.fill(phrases.get(if screen.review.is_some() { &empty } else { "loading" }));
        return canvas.notice(inside, &notice);
    }
    let cursor = Some(&screen.cursors[screen.tab as usize]);
    canvas.table(
        inside,
        &Table { name: "rows", columns, header: Some(&header), len: screen.len(), cursor, focused: true },
        row,
    );
    let count = if screen.tab == Tab::Library { screen.library_size } else { screen.len() };
    canvas.footnote(area, count.to_string());
}

fn details(title: String, summary: String, lines: Vec<Line>, area: Rect, canvas: &mut Canvas) {
    let inside = canvas.panel(area, title, false);
    let mut all = text::wrap(&Line::styled(summary, style::STRONG), inside.width);
    all.extend(lines);
    canvas.scrolled(inside, "lines", &Cursor::default(), all);
}

/// What the network, the rules and the dispatch log each say.
fn opinions(group: &Group, phrases: &Phrases) -> String {
    let verdict = &group.example.verdict;
    let said =
        |key, kind: Option<&EventType>| phrases.fill(key, &[("type", &kind.map_or("-", |kind| kind.name(phrases)))]);
    let share = verdict.likeliest.first().map(|(_, share)| text::percent(*share)).unwrap_or_default();
    let network = format!("{} {share}", said("review.network", Some(&verdict.model_type)));
    let mut opinions = vec![network, said("review.rules", verdict.rule_type.as_ref())];
    if let Some(Reason::DispatchLog(kind)) = &group.reason {
        opinions.push(said("review.logged", kind.as_ref()));
    }
    opinions.join(" · ")
}

fn alarm_line(alarm: &AlarmRow) -> Line<'static> {
    let mark = if alarm.role == Role::Unknown { '?' } else { ' ' };
    let when = alarm.time.local().format("%M:%S%.3f");
    Line::styled(format!("{mark}{when} {} {}", alarm.text, alarm.status), alarms::look(alarm))
}

fn place(sample: &Sample) -> String {
    format!("{} {}", sample.station, sample.equipment)
}

fn labeller<'a>(sample: &'a Sample, phrases: &'a Phrases) -> &'a str {
    match sample.labelled_by {
        Labeller::Person => &sample.who,
        Labeller::Rule => phrases.get("labeller.rule"),
        Labeller::Simulator => phrases.get("labeller.simulator"),
    }
}
