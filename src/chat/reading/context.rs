//! Words whose meaning depends on what stands beside them.

use super::pieces::{Piece, What};
use super::terms::{Terms, Tone};
use crate::graph::Graph;
use crate::text::Cursor;

pub fn reconsider<'a>(text: &str, pieces: &mut [Piece<'a>], terms: &'a Terms, graph: &Graph) {
    for at in 0..pieces.len() {
        let days = [("day", 1), ("week", 7), ("month", 30), ("year", 365)];
        let days = days.into_iter().find(|(unit, _)| text[pieces[at].span.clone()] == **unit);
        if let Some((_, days)) = days.filter(|_| pieces.get(at + 1).is_some_and(|next| next.has_any("BEFORE"))) {
            pieces[at].what = What::Minutes(days * 24 * 60);
        } else if let Some(meaning) = synonym(text, pieces, at, graph).and_then(|wording| terms.get(wording)) {
            pieces[at].what = What::Term(meaning);
        }
    }
}

/// The wording that a piece stands for here, where that is not its usual meaning.
fn synonym(text: &str, pieces: &[Piece], at: usize, graph: &Graph) -> Option<&'static str> {
    const NOTHING: &str = "the";
    let written = |piece: &Piece| text[piece.span.clone()].to_ascii_lowercase();
    let says = |words| pieces.iter().any(|piece| piece.has_any(words));
    let (piece, last, next) = (&pieces[at], pieces[..at].last(), pieces.get(at + 1));
    let (before, after) = (&text[..piece.span.start], &text[piece.span.end..]);
    let is_thing = |piece: &Piece| piece.has_any("EQUIPMENT") || !piece.kinds().is_empty();
    let opens_clause = last.is_none() || before.trim_end().ends_with([',', ';', '.', '?', '!', '。']);
    let is_asked_for = last.is_some_and(|last| last.tone() == Tone::Asks);
    let of_an_event = || says("FAULT EVENT THIS LATEST OPENED HAPPEN ALARM");
    let names_equipment = || {
        let is_equipment = |it: &Piece| matches!(&it.what, What::Name { ids, .. } if graph[ids[0]].kind.is_equipment());
        pieces.iter().any(is_equipment)
    };
    match written(piece).as_str() {
        // 请确认 and "could you confirm" ask us, and not about a review.
        "confirm" | "verify" | "review" | "确认" | "核实" | "核对" | "核查" | "复核" => {
            let is_polite = is_asked_for
                || opens_clause && !of_an_event()
                || last.is_some_and(|last| Cursor(&written(last)).take("you|u|to|just|can|could|能否|能不能"));
            (is_polite && !says("WHO") && !after.starts_with(['过', '的'])
                || Cursor(after).take("whether|if|that|一下|下"))
            .then_some("tell me")
        }
        // After a question word these make no question of yes or no.
        "was" | "did" | "has" | "any" | "ever" => {
            pieces[..at].iter().any(|it| it.has_any("WHICH WHEN COUNT CAUSE")).then_some(NOTHING)
        }
        "多久" | "多长时间" | "how long" | "how long has" => {
            (says("OUT OPEN RESTORE LOSE") || Cursor(after).take("was|were|did")).then_some("duration")
        }
        // With nothing else said, it is an order.
        "open" | "close" | "合上" | "拉开" | "断开" | "合" | "拉" if is_order(text, pieces, at) => {
            Some("please open")
        }
        "just" | "only"
            if last.is_some_and(|last| last.is_name() || last.tone() == Tone::Personal)
                && next.is_some_and(Piece::is_telling) =>
        {
            Some(NOTHING)
        }
        "like" => last
            .is_some_and(|last| last.has_any("FAULT EVENT THOSE") || written(last).ends_with("thing"))
            .then_some("similar"),
        "now" if last.is_none() && !says("WHICH WHO WHETHER STATE OUT") => Some("then"),
        "能否" | "能不能" | "可否" | "可不可以" => (next.is_some_and(|next| next.tone() == Tone::Asks)
            || Cursor(after).take("帮|把|查|列|先|只|算|说|再"))
        .then_some(NOTHING),
        "every" => next.is_some_and(|next| next.has_any("CATEGORY")).then_some("each"),
        "pick" => after.contains(" up").then_some("restore"),
        "side" | "level" | "侧" => {
            last.is_some_and(|last| matches!(last.what, What::Voltage(_)) && !says("WHETHER")).then_some(NOTHING)
        }
        "的话" => says("MORE").then_some(NOTHING),
        "back" => before.contains("get ").then_some("restore").filter(|_| !of_an_event() || says("IF")),
        "if" => is_asked_for.then_some("whether"),
        "but" => (opens_clause && !next.is_some_and(|next| next.has_any("NOT"))).then_some(NOTHING),
        "say" => (opens_clause && (says("FAULT OPEN OUT LOSE"))).then_some("if"),
        "either side" | "either side of" | "both sides" | "each side" | "两侧" | "两边" => {
            (names_equipment() && !of_an_event()).then_some("connect")
        }
        "ones" | "the ones" => (!pieces[..at].iter().any(|it| it.has_any("FAULT") || is_thing(it))).then_some("those"),
        // 跳了没有 asks, and denies nothing.
        "没" | "没有" | "不" | "未" => {
            (!after.trim_start_matches(['啊', '呀', '呢', '得', '嘛']).starts_with(char::is_alphanumeric))
                .then_some("吗")
        }
        "isn't" | "wasn't" | "hasn't" | "didn't" | "doesn't" | "aren't" => {
            opens_clause.then_some("whether").filter(|_| last.is_some())
        }
        "not" => last.is_some_and(|last| written(last) == "or").then_some("吗"),
        // In "when CB224 opens" nobody asks the time.
        "when" => {
            let asks = Cursor(&after.to_ascii_lowercase())
                .take("did|was|were|is|are|has|have|had|does|do|will|'s|last|exactly");
            (!asks && !is_asked_for && next.is_some() && !after.starts_with([',', '?'])).then_some(NOTHING)
        }
        "误动" | "误跳" | "偷跳" => says("IF RESTORE LOSE").then_some("跳闸"),
        // "Faults that happened" and "that you can see" point at none of them.
        "that" if next.is_some_and(|next| Cursor(&written(next)).take("i|we|you|have|are|were")) && last.is_some() => {
            Some(NOTHING)
        }
        "that"
            if last.is_some_and(|last| {
                last.has_any("FAULT EVENT ALARM LIST THOSE") || is_thing(last) || written(last).ends_with("thing")
            }) =>
        {
            Some(NOTHING)
        }
        "tie"
        | "ties"
        | "tie switch"
        | "tie switches"
        | "tie breaker"
        | "tie breakers"
        | "open point"
        | "open points"
        | "normally open point"
        | "normally open points"
        | "联络"
        | "联络开关"
        | "联络点" => {
            let names_it =
                next.is_some_and(Piece::is_name) && after.starts_with(|c: char| c == ' ' || c.is_ascii_digit());
            let names_it =
                names_it || last.is_some_and(Piece::is_name) && names_equipment() && says("OPEN CLOSED STATE");
            let others = pieces.iter().filter(|it| it.is_telling() && !it.has_any("COUNT STATE NOW")).count();
            let has_place = pieces.iter().any(|it| it.is_name() || it.has_any("LIST COUNT"))
                || says("WHICH") && text.contains(['有', '些']);
            let lists_them = others == 1 && has_place && !names_equipment();
            names_it.then_some(NOTHING).or(lists_them.then_some("normally open switches"))
        }
        "that day" | "that night" | "that week" | "that month" | "that year" | "当天" | "那天" => {
            pieces.iter().any(|it| matches!(it.what, What::Period)).then_some(NOTHING)
        }
        "how often" | "how frequently" => (says("SUCCESS") && says("RECLOSE TRANSFER")).then_some("success rate"),
        "picked up" | "pick up" => says("PROTECTION").then_some("operate"),
        "work" | "works" | "working" | "hold" | "held" | "正确" | "上了" | "良好" => {
            (!says("RECLOSE TRANSFER RESTORE")).then_some(NOTHING)
        }
        "距离" => says("LATEST").then_some(NOTHING),
        "最近" => says("PATH").then_some("距离"),
        "closed" | "close" | "合上" | "合上了" | "合闸" => says("RECLOSE").then_some("成功"),
        // `this breaker` is an entity, and `this` alone an event.
        _ if piece.meaning().is_some_and(|meaning| meaning.words == ["THIS"]) => {
            let is_fault = pieces.get(at + 2).is_some_and(|it| it.has_any("FAULT"));
            (next.is_some_and(is_thing) && !says("BEFORE") && !is_fault).then_some("it")
        }
        _ => None,
    }
}

fn is_order(text: &str, pieces: &[Piece], at: usize) -> bool {
    let is_alone = pieces.iter().filter(|piece| !piece.is_filler()).count() == 2 && !text.starts_with("any");
    let has_object =
        pieces[at..].iter().any(Piece::is_name) || text.contains('把') && pieces.iter().any(Piece::is_name);
    is_alone && has_object && !text.contains('后') && !Cursor(&text.to_ascii_lowercase()).take("is|are")
}
