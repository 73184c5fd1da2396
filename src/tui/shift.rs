//! What a controller sets for a shift: their name, their area, and the signals that they shelve.

use super::draw::text;
use super::pane::{Context, Wish};
use super::popup::{Choice, Picker, Popup};
use crate::alarm::MINUTE_MS;
use crate::alarm::station_key;
use crate::engine::api::Handle;

/// The slot of the request for stations whose reply opens the area picker.
pub const AREA: &str = "area";
const SHELF_MINUTES: [u32; 5] = [30, 60, 4 * 60, 12 * 60, 24 * 60];

pub fn name_operator(name: &str, cx: &mut Context) {
    cx.prompt(cx.phrase("ask.operator"), name, |name, cx| {
        cx.wishes.push(Wish::Operator(Some(name).filter(|name| !name.is_empty())));
    });
}

pub fn choose_area(cx: &mut Context) {
    let watch = cx.watch;
    let mut names = watch.stations.clone();
    names.extend(watch.unheard().cloned());
    let is_watched = |name: &str| !watch.area.is_empty() && watch.covers(&station_key(name));
    let stations = names.iter().map(|name| Choice::new(name).preferred(is_watched(name)));
    let choices = [Choice::new(cx.phrase("ask.all-stations"))].into_iter().chain(stations).collect();
    let then = move |picked: Vec<usize>, cx: &mut Context| {
        let area: Option<Vec<_>> = picked.iter().map(|index| Some(names[index.checked_sub(1)?].clone())).collect();
        cx.wishes.push(Wish::Area(area.unwrap_or_default()));
    };
    cx.wishes.push(Wish::Popup(Popup::Picker(Picker::many(cx.phrase("ask.area"), choices, Box::new(then)))));
}

pub fn shelve(station: &str, signal: &str, cx: &mut Context) {
    let (station, signal) = (station.to_owned(), signal.to_owned());
    let title = cx.phrases.fill("ask.shelve", &[("signal", &format!("{station} {signal}"))]);
    let choices =
        SHELF_MINUTES.map(|minutes| (Choice::new(text::lasted(i64::from(minutes) * MINUTE_MS, cx.phrases)), minutes));
    cx.pick(title, choices, |minutes, cx| {
        cx.handle(Handle::Shelve { station, text: signal, minutes }, None, cx.phrase("done.shelved"));
    });
}

pub fn list_shelves(cx: &mut Context) {
    if cx.watch.shelves.is_empty() {
        return cx.say("remark.no-shelves");
    }
    let choices: Vec<_> = (cx.watch.shelves.iter())
        .map(|shelf| {
            let until = text::when(shelf.until, cx.watch.now);
            let note = cx.phrases.fill("shelf.until", &[("until", &until), ("who", &shelf.stamp.who)]);
            (Choice::new(format!("{} {}", shelf.station, shelf.text)).note(note), shelf.stamp.act)
        })
        .collect();
    cx.pick(cx.phrase("ask.unshelve"), choices, |act, cx| {
        cx.handle(Handle::Unshelve(act), None, cx.phrase("done.unshelved"));
    });
}
