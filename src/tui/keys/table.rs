//! The one table of keys. It drives dispatch, the footer, the help and the man page.
//!
//! An action's id names it in the config file. Its phrases are `key.<id>` for the footer and `help.<id>`.

/// What the operator asked for, whichever key they pressed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Up,
    Down,
    Left,
    Right,
    PageUp,
    PageDown,
    Top,
    Bottom,
    Enter,
    Back,
    NextPane,
    PreviousPane,

    Show(Screen),
    NextFault,
    Filter,
    Ask,
    Undo,
    Area,
    Operator,
    Shelf,
    Language,
    Ascii,
    Mouse,
    Help,
    Redraw,
    Suspend,
    Quit,

    Acknowledge,
    AcknowledgeAll,
    Verify,
    Correct,
    Equipment,
    Mark,
    Note,
    Merge,
    Copy,

    Follow,
    Wrap,
    Level,
    Shelve,
    Pick,
    Make,

    Split,
    Replay,

    Kind,
    Period,
    ZoomIn,
    ZoomOut,

    Tick,
    CloseCase,
    Stations,
    WeakPoints,
    Skip,
    Teach,
    Remove,
    Train,
    Approve,
    Use,
    Cancel,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Screen {
    Monitor,
    Review,
    History,
    Grid,
    Model,
    Health,
    StillOut,
}

/// Where a key applies. A pane lists its scopes; `Event` is added while it has an event selected.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Move,
    Global,
    Event,
    Alarms,
    Lines,
    Push,
    Review,
    Model,
    History,
    Grid,
    Health,
}

/// A scope, the phrase that heads it, and its rows: the action, its id and its default keys.
type Section = (Scope, &'static str, &'static [(Action, &'static str, &'static str)]);

pub(super) const TABLE: &[Section] = &[
    (
        Scope::Event,
        "keys.event",
        &[
            (Action::Acknowledge, "acknowledge", "a"),
            (Action::Verify, "verify", "v"),
            (Action::Correct, "correct", "c"),
            (Action::Equipment, "equipment", "e"),
            (Action::Mark, "mark", "x"),
            (Action::Note, "note", "i"),
            (Action::Merge, "merge", "J"),
            (Action::Copy, "copy", "y"),
        ],
    ),
    (
        Scope::Lines,
        "keys.lines",
        &[(Action::Replay, "replay", "r"), (Action::Pick, "pick", "space"), (Action::Split, "split", "S")],
    ),
    (Scope::Push, "keys.push", &[(Action::Tick, "tick", "space"), (Action::CloseCase, "close-case", "o")]),
    (
        Scope::Alarms,
        "keys.alarms",
        &[
            (Action::Follow, "follow", "f"),
            (Action::Wrap, "wrap", "w"),
            (Action::Level, "level", "L"),
            (Action::Shelve, "shelve", "s"),
            (Action::Pick, "pick", "space"),
            (Action::Make, "make", "E"),
        ],
    ),
    (
        Scope::History,
        "keys.history",
        &[
            (Action::Period, "period", "p"),
            (Action::Kind, "type", "t"),
            (Action::ZoomIn, "zoom-in", "+ ="),
            (Action::ZoomOut, "zoom-out", "-"),
        ],
    ),
    (
        Scope::Grid,
        "keys.grid",
        &[
            (Action::Stations, "stations", "s"),
            (Action::WeakPoints, "weak-points", "w"),
            (Action::Period, "period", "p"),
        ],
    ),
    (Scope::Health, "keys.health", &[(Action::Shelve, "shelve", "s")]),
    (
        Scope::Review,
        "keys.review",
        &[
            (Action::Verify, "verify", "v"),
            (Action::Correct, "correct", "c"),
            (Action::Skip, "skip", "s"),
            (Action::Teach, "teach", "t"),
            (Action::Remove, "remove", "d"),
        ],
    ),
    (
        Scope::Model,
        "keys.model",
        &[
            (Action::Train, "train", "t"),
            (Action::Approve, "approve", "a"),
            (Action::Use, "use", "s"),
            (Action::Cancel, "cancel", "x"),
        ],
    ),
    (
        Scope::Global,
        "keys.global",
        &[
            (Action::Show(Screen::Monitor), "monitor", "1"),
            (Action::Show(Screen::Review), "review", "2"),
            (Action::Show(Screen::History), "history", "3"),
            (Action::Show(Screen::Grid), "grid", "4"),
            (Action::Show(Screen::Model), "model", "5"),
            (Action::Show(Screen::Health), "health", "6"),
            (Action::Show(Screen::StillOut), "still-out", "7"),
            (Action::NextFault, "next-fault", "n"),
            (Action::AcknowledgeAll, "acknowledge-all", "ctrl-a"),
            (Action::Undo, "undo", "u"),
            (Action::Filter, "filter", "/"),
            (Action::Ask, "ask", ":"),
            (Action::Area, "area", "@"),
            (Action::Operator, "operator", "W"),
            (Action::Shelf, "shelf", "Z"),
            (Action::Language, "language", "f2"),
            (Action::Ascii, "ascii", "f3"),
            (Action::Mouse, "mouse", "f4"),
            (Action::Help, "help", "? f1"),
            (Action::Redraw, "redraw", "ctrl-l"),
            (Action::Suspend, "suspend", "ctrl-z"),
            (Action::Quit, "quit", "q ctrl-c"),
        ],
    ),
    (
        Scope::Move,
        "keys.move",
        &[
            (Action::Up, "up", "up k ctrl-p"),
            (Action::Down, "down", "down j ctrl-n"),
            (Action::Left, "left", "left h"),
            (Action::Right, "right", "right l"),
            (Action::PageUp, "page-up", "pageup ctrl-b ctrl-u"),
            (Action::PageDown, "page-down", "pagedown ctrl-f ctrl-d"),
            (Action::Top, "top", "g home"),
            (Action::Bottom, "bottom", "G end"),
            (Action::Enter, "open", "enter"),
            (Action::Back, "back", "esc backspace"),
            (Action::NextPane, "next-pane", "tab"),
            (Action::PreviousPane, "previous-pane", "backtab"),
        ],
    ),
];
