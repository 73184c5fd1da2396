//! The Review screen's pop-ups: a type, a wording, and what the wording means.

use clap::ValueEnum;

use crate::alarm::Role;
use crate::engine::api::{Group, Learn, Reason, Request};
use crate::event::EventType;
use crate::learn::type_named;
use crate::tui::Choice;
use crate::tui::pane::Context;

/// Where the cursor starts when the verdict is to be changed.
pub fn likeliest(group: &Group) -> &EventType {
    let verdict = &group.example.verdict;
    match &group.reason {
        Some(Reason::DispatchLog(Some(kind))) => kind,
        _ => {
            verdict.likeliest.iter().map(|(kind, _)| kind).find(|&kind| *kind != verdict.kind).unwrap_or(&verdict.kind)
        }
    }
}

/// The last choice adds a type of the site's own.
pub fn kind(title: String, first: &EventType, cx: &mut Context, then: impl FnOnce(EventType, &mut Context) + 'static) {
    let known = cx
        .watch
        .types
        .iter()
        .map(|kind| (Choice::new(kind.name(cx.phrases)).preferred(kind == first), Some(kind.clone())));
    let choices: Vec<_> = known.chain([(Choice::new(cx.phrase("ask.new-type")), None)]).collect();
    cx.pick(title, choices, |kind, cx| match kind {
        Some(kind) => then(kind, cx),
        None => cx.prompt(cx.phrase("ask.type-name"), "", |name, cx| match type_named(&name) {
            Ok(kind) => {
                if !cx.watch.types.contains(&kind) {
                    cx.act(Request::Learn(Learn::AddType(name)), cx.phrase("deed.type-added"));
                }
                then(kind, cx);
            }
            Err(error) => cx.complain(error.to_string()),
        }),
    });
}

pub fn wording(wordings: &[String], cx: &mut Context) {
    match wordings {
        [] => cx.say("review.all-known"),
        [only] => role(only, Role::Unknown, cx),
        _ => {
            let choices = wordings.iter().map(|wording| (Choice::new(wording), wording.clone()));
            cx.pick(cx.phrase("ask.wording"), choices, |wording, cx| role(&wording, Role::Unknown, cx));
        }
    }
}

/// The cursor starts on what it is taken for now, so that one Enter too many teaches nothing new.
pub fn role(wording: &str, guess: Role, cx: &mut Context) {
    let roles = Role::value_variants().iter();
    let choices: Vec<_> =
        roles.map(|&role| (Choice::new(role.name(cx.phrases)).preferred(role == guess), role)).collect();
    let wording = wording.to_owned();
    cx.pick(cx.phrases.fill("ask.role", &[("wording", &wording)]), choices, move |role, cx| {
        if role == Role::Unknown && guess == role {
            return;
        }
        let done = cx.phrases.fill("done.taught", &[("wording", &wording), ("role", &role.name(cx.phrases))]);
        cx.act(Request::Learn(Learn::Teach { wording, role }), done);
    });
}
