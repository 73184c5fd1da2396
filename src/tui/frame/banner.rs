//! The second row, the same on every screen: unacknowledged faults, and whatever keeps new ones from being seen.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use crate::alarm::station_key;
use crate::engine::api::{Access, Health, Job, Link, Trouble};
use crate::tail::SourceState;
use crate::text::Phrases;
use crate::tui::draw::{Canvas, Spot, chart, cut_right, style, text};
use crate::tui::event::{title, type_name};
use crate::tui::keys::{Action, Screen};
use crate::tui::state::State;

/// A remark at the right, and the action that says more about it.
struct Badge(String, Style, Option<Action>);

pub(super) fn render(state: &State, mut area: Rect, canvas: &mut Canvas) {
    canvas.clear(area);
    let (headline, look) = headline(state, area.width);
    let (row, wanted) = (usize::from(area.width), if look == style::FAINT { 0 } else { text::width(&headline) + 1 });
    for Badge(words, look, action) in badges(state) {
        // Only trouble that keeps alarms from arriving may take much of the headline's room.
        let kept = wanted.min(if look == style::URGENT { row * 3 / 5 } else { row * 4 / 5 });
        let width = text::width(&words) + 2;
        if kept + width <= usize::from(area.width) {
            let place = cut_right(&mut area, width as u16);
            canvas.line(place, Line::styled(words, look).centered());
            action.into_iter().for_each(|action| canvas.spot(place, Spot::Key(action)));
        }
    }
    canvas.tint(area, look);
    canvas.line(area, Line::from(vec![Span::raw(" "), Span::raw(headline)]));
    let is_warning = look.fg == style::WARNING.fg;
    canvas.spot(area, Spot::Key(if is_warning { Action::Show(Screen::StillOut) } else { Action::NextFault }));
}

fn headline(state: &State, width: u16) -> (String, Style) {
    let (watch, phrases) = (&state.watch, &state.phrases);
    let trouble = match (&state.panic, &watch.link, &watch.status.trouble) {
        (Some(what), ..) => Some(("banner.panic", what)),
        (_, Some(Link::Down(why)), _) => Some(("banner.no-engine", why)),
        (.., Some(why)) => Some(("banner.trouble", why)),
        _ => None,
    };
    let faults = watch.new_faults();
    let count = phrases.fill("banner.new", &[("count", &faults.len())]);
    let alarming = style::URGENT.patch(style::INVERSE);
    match (trouble, faults.first()) {
        (Some((key, why)), None) => (format!("! {}", phrases.fill(key, &[("why", why)])), alarming),
        (Some((key, why)), Some(_)) => (format!("! {count} · {}", phrases.fill(key, &[("why", why)])), alarming),
        (None, Some(newest)) => {
            (format!("! {count} · {} · {}", type_name(&newest.verdict.kind, width, phrases), title(newest)), alarming)
        }
        (None, None) if watch.is_loading() && watch.events.is_empty() => {
            (phrases.get("loading").to_owned(), style::FAINT)
        }
        (None, None) => {
            let warnings = watch.still_out.iter().filter(|out| matches!(out.what, Trouble::Warning(_)));
            match warnings.max_by_key(|out| out.since) {
                Some(out) => (
                    format!("~ {} · {} {}", out.what.name(phrases), out.station, out.equipment),
                    style::WARNING.patch(style::STRONG),
                ),
                None => (phrases.get("banner.clear").to_owned(), style::FAINT),
            }
        }
    }
}

/// Most important first, which is from the right.
fn badges(state: &State) -> Vec<Badge> {
    let (watch, phrases) = (&state.watch, &state.phrases);
    let counted = |key: &str, count: usize| (count > 0).then(|| phrases.fill(key, &[("count", &count)]));
    let mut badges = Vec::new();
    let mut add = |words: Option<String>, look, action| badges.extend(words.map(|words| Badge(words, look, action)));
    let (health, to_health) = (&watch.health, Some(Action::Show(Screen::Health)));
    let ailing: Vec<_> = health.sources.iter().filter(|source| !source.state.is_well()).collect();
    let sources = match ailing[..] {
        [one] => Some(phrases.fill("badge.source", &[("state", &phrases.get(one.state.phrase()))])),
        _ => counted("badge.sources", ailing.len()),
    };
    let said = |when: bool, key| when.then(|| phrases.get(key).to_owned());
    add(sources.map(|words| format!("! {words}")), style::URGENT, to_health);
    add(said(watch.follows_nothing(), "badge.no-source"), style::WARNING, to_health);
    add(said(health.hook_trouble.is_some(), "badge.hook"), style::URGENT, to_health);
    let unheard = watch.unheard().next().filter(|_| !watch.is_loading());
    add(unheard.map(|name| phrases.fill("badge.unheard", &[("name", name)])), style::WARNING, Some(Action::Area));
    let area =
        if let [name] = &watch.area[..] { Some(format!("@{name}")) } else { counted("badge.area", watch.area.len()) };
    add(area, style::ACCENT, Some(Action::Area));
    let warnings = watch.still_out.iter().filter(|out| matches!(out.what, Trouble::Warning(_))).count();
    let to_board = Some(Action::Show(Screen::StillOut));
    add(counted("badge.out", watch.still_out.len() - warnings), style::FAULT, to_board);
    add(counted("badge.warnings", warnings), style::WARNING, to_board);
    let lost = health.stations.iter().filter(|station| station.lost_since.is_some());
    add(
        counted("badge.lost", lost.filter(|station| watch.covers(&station_key(&station.name))).count()),
        style::WARNING,
        to_health,
    );
    let waiting = watch.status.waiting_model.as_ref().map(|_| phrases.get("badge.model-waiting").to_owned());
    add(waiting, style::WARNING, Some(Action::Show(Screen::Model)));
    add(watch.jobs.first().map(|job| progress(job, phrases)), style::ACCENT, None);
    add(counted("badge.shelved", watch.shelves.len()), style::WARNING, Some(Action::Shelf));
    let elsewhere = (watch.status.unacknowledged as usize).saturating_sub(watch.new_faults().len());
    add(counted("badge.elsewhere", elsewhere).filter(|_| !watch.area.is_empty()), style::WARNING, Some(Action::Area));
    let looking = matches!(watch.link, Some(Link::Up { access: Access::Look, .. }));
    add(looking.then(|| phrases.get("badge.look-only").to_owned()), style::FAINT, None);
    add(
        counted("badge.unread", health.sources.iter().map(|source| source.unread as usize).sum()),
        style::WARNING,
        to_health,
    );
    let is_catching_up = health.sources.iter().any(|source| source.state == SourceState::CatchingUp);
    add(said(is_catching_up, "source.catching-up"), style::ACCENT, to_health);
    add(rate(health, phrases), if health.flood { style::WARNING } else { style::FAINT }, to_health);
    badges
}

fn rate(health: &Health, phrases: &Phrases) -> Option<String> {
    let recent = health.per_minute.last_chunk::<8>().filter(|_| !health.sources.is_empty())?;
    // The last minute has only begun.
    let rate = phrases.fill("badge.rate", &[("count", &recent[6].max(recent[7]))]);
    let flood = if health.flood { phrases.get("badge.flood") } else { "" };
    Some(format!("{flood} {rate} {}", chart::sparkline(recent.map(f64::from))).trim_start().to_owned())
}

fn progress(job: &Job, phrases: &Phrases) -> String {
    let name = phrases.get(&job.name);
    let share = job.done as f32 / job.total.max(1) as f32;
    match job.total {
        0 => format!("{name} {}", job.done),
        _ => format!("{name} {} {}", chart::gauge(share, 8), text::percent(share.min(1.0))),
    }
}
