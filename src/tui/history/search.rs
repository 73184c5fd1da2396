//! Turns the form into requests, and their replies into the list, a page at a time.

use super::form::TEXT;
use super::histogram::BARS;
use super::{History, PAGE};
use crate::engine::api::{self, EventRow, Query, Reply, Request, Subject};
use crate::text::fold;
use crate::tui::alarms::Entry;
use crate::tui::pane::Context;

impl History {
    pub(super) fn len(&self) -> usize {
        if self.subject == Subject::Events { self.events.len() } else { self.alarms.entries.len() }
    }

    pub(super) fn row(&self) -> usize {
        if self.subject == Subject::Events { self.cursor.index } else { self.alarms.cursor.index }
    }

    pub(super) fn place(&self, row: usize) -> Option<api::Cursor> {
        match self.subject {
            Subject::Events => self.events.get(row).map(EventRow::cursor),
            Subject::Alarms => self.alarms.entries.get(row).map(|entry| entry.alarm.cursor()),
        }
    }

    pub(super) fn marked_bar(&self) -> Option<usize> {
        let under_cursor = self.place(self.row()).and_then(|place| self.bars.bar_at(place.millis));
        if self.awaited.is_some() { self.bars.chosen.or(under_cursor) } else { under_cursor }
    }

    pub(super) fn histogram(&self) -> Option<Request> {
        Some(Request::Histogram { query: self.query.clone()?, of: self.subject, buckets: BARS })
    }

    pub(super) fn search(&mut self, cx: &mut Context) {
        self.query = self.form.query(cx.watch).map(|query| Query {
            since: self.zooms.last().map(|zoom| zoom.start).or(query.since),
            until: self.zooms.last().map(|zoom| zoom.end).or(query.until),
            level: (self.subject == Subject::Alarms).then_some(self.alarms.level),
            ..query
        });
        self.alarms.needles = self.form.fields[TEXT].text().split_whitespace().map(fold).collect();
        (self.bars.chosen, self.counting) = (None, self.query.is_some());
        self.fetch(None, cx);
        match self.histogram() {
            Some(request) => cx.ask("histogram", request),
            None => (self.bars, self.events, self.alarms.entries, self.awaited) = Default::default(),
        }
    }

    /// Asks for the page after a row, or else for the first one from the chosen bar back.
    pub(super) fn fetch(&mut self, after: Option<api::Cursor>, cx: &mut Context) {
        let Some(query) = self.query.clone() else { return };
        let until = self.bars.chosen.map(|bar| self.bars.span(bar).end).into_iter().chain(query.until).min();
        let query = Query { until, after, limit: Some(PAGE), ..query };
        let request = if self.subject == Subject::Events {
            Request::Events(query)
        } else {
            Request::Search { query, context: 0 }
        };
        self.awaited = Some(request.clone());
        cx.ask("page", request);
    }

    pub(super) fn take_page(&mut self, request: &Request, reply: &Reply) {
        let (Request::Events(query) | Request::Search { query, .. }) = request else { return };
        let selected = self.events.get(self.cursor.index).map(|event| event.id).filter(|_| self.bars.chosen.is_none());
        if query.after.is_none() {
            (self.events, self.alarms.entries, self.alarms.cursor) = Default::default();
        }
        let before = self.len();
        match reply {
            Reply::Events(events) => self.events.extend(events.iter().cloned()),
            Reply::Alarms(found) => {
                self.alarms.entries.extend(found.iter().map(|found| Entry::from(found.alarm.clone())))
            }
            _ => {}
        }
        self.cursor.follow(self.events.iter().position(|event| Some(event.id) == selected).unwrap_or(0));
        (self.has_more, self.awaited) = (self.len() - before >= PAGE, None);
    }

    pub(super) fn jump(&mut self, bar: Option<usize>, cx: &mut Context) {
        if bar.is_some() {
            self.bars.chosen = bar;
            self.fetch(None, cx);
        }
    }
}
