//! What the words of a line add up to: a position, a trip, or something less.

use super::scan::{Piece, Shape};
use super::signal::{Bay, Equipment, Role, Side, State};
use super::tag::Tag::{self, *};
use super::tag::Tags;

const DOUBTS: Tags = Tags::of(&[Pickup, Alarm, Block, Fault, Limit, Setting, Gone, Off, VoltageLoss]);

/// All that a breaker's position line may say.
pub const POSITION_WORDS: Tags =
    Tags::of(&[Breaker, Recloser, Position, OpenContact, ClosedContact, Open, Closed, Accident, Trip])
        .with(Tags::of(&[High, Middle, Low, Phase, Filler, Test, Command, Source, Rise, Fall, Act, On]))
        .with(Tags::EQUIPMENT);

/// A line without its names.
pub struct Words<'a> {
    pub bay: &'a Bay,
    pub words: &'a [&'a Piece],
    pub tags: Tags,
    /// The tags of its status.
    pub said: Tags,
    /// What opens or closes is a relay: `1LJ接通`.
    pub is_of_relay: bool,
    /// An unknown signal comes before its bay.
    pub is_led_in: bool,
}

impl Words<'_> {
    pub fn state(&self) -> State {
        // A miniature breaker or a door is an alarm when it is open.
        if self.tags.has(Auxiliary) && self.said.any(&[Open, Closed]) {
            return if self.said.has(Open) { State::On } else { State::Off };
        }
        if self.said.any(&[Off, Gone, Fall, Open]) && !self.said.has(Accident) { State::Off } else { State::On }
    }

    pub fn as_position(&self) -> Option<(Role, State)> {
        let Self { tags, said, .. } = *self;
        if tags.has(Isolator) {
            // `Slow Disc Target ON` is about something else.
            let says_position = (tags | said).any(&[Open, Closed, OpenContact, ClosedContact, Position]);
            let is_clear = says_position || self.words.iter().all(|piece| piece.shape != Shape::Word);
            let only_position = is_clear && tags.is_within(POSITION_WORDS | Tags::of(&[Isolator, Earth]));
            return Some((Role::Isolator, self.position().filter(|_| only_position)?));
        }
        if self.is_locked_out() {
            return Some((Role::Breaker, State::Open));
        }
        let is_plain = said.any(&[Open, Closed, OpenContact, ClosedContact]);
        // A relay may report its breaker's position: 保护装置_断路器位置.
        let is_relayed = tags.has(Breaker) && tags.has(Position) || tags.any(&[OpenContact, ClosedContact]);
        let allowed = if is_relayed { POSITION_WORDS | Tags::of(&[Protection]) } else { POSITION_WORDS };
        let named = self.words.iter().rposition(|piece| piece.tags.any(&[Breaker, OpenContact, ClosedContact]));
        // In `BKR 219 PHX1T ON` the code is a signal of that bay.
        let says_position = is_plain || tags.any(&[Open, Closed, OpenContact, ClosedContact, Position, Trip]);
        let is_code =
            |piece: &Piece| piece.shape == Shape::Value || piece.shape == Shape::Number && piece.span.len() > 2;
        let is_clear = |from: usize| {
            self.words[from..].iter().all(|piece| piece.shape != Shape::Word && (says_position || !is_code(piece)))
        };
        let is_breaker = match named {
            Some(at) => is_plain || is_clear(at) && (says_position || !self.is_led_in),
            None => {
                !self.bay.is_empty()
                    && is_clear(0)
                    && (is_plain || tags.any(&[Position, Open, Closed]) && !self.is_of_relay)
            }
        };
        // 开关A相跳闸出口 is the relay's output; 开关跳闸 is the breaker's movement.
        let trips = self.words.iter().filter(|piece| piece.is(Trip)).count();
        let is_output = trips > 1 || trips == 1 && (tags.has(Phase) || named.is_none_or(|at| !self.trip_follows(at)));
        // Words that only name equipment in a way that was not recognised do not make a breaker something else.
        let stray = allowed | Tags::of(&[Earth, Measure, Gas, Heavy, Communication, Fault, Condition]);
        let own = self.words[named.unwrap_or(0)..].iter().map(|piece| piece.tags).collect::<Tags>();
        let says_only_position = tags.is_within(allowed)
            || is_plain && !self.bay.breaker.is_empty() && tags.is_within(stray) && own.is_within(allowed);
        // With a status of its own, 事故跳闸 is the flag and not the position.
        let is_flag = tags.has(Accident) && !is_plain;
        let is_order = said.has(Order) || tags.has(Command) && !is_plain && said.meets(Tags::STATE);
        if !is_breaker || is_output || is_flag || is_order || !says_only_position || self.bay.kv == Some(0) {
            return None;
        }
        Some((Role::Breaker, self.position()?))
    }

    /// A recloser that has given up, and stays open. A breaker's lockout alarm says only that it cannot move.
    fn is_locked_out(&self) -> bool {
        let Self { tags, said, .. } = *self;
        let is_said = said.has(LockedOut) || tags.has(LockedOut) && tags.has(Recloser) && self.state() == State::On;
        is_said && tags.has(Breaker) && tags.is_within(POSITION_WORDS | Tags::of(&[Block, LockedOut]))
    }

    fn trip_follows(&self, at: usize) -> bool {
        self.words.get(at + 1).is_some_and(|piece| piece.is(Trip))
    }

    fn position(&self) -> Option<State> {
        let Self { tags, said, .. } = *self;
        let is_on = self.state() == State::On;
        if tags.has(OpenContact) && !said.any(&[OpenContact, ClosedContact]) {
            return Some(if is_on { State::Open } else { State::NotOpen });
        }
        if tags.has(ClosedContact) && !said.any(&[OpenContact, ClosedContact]) {
            return Some(if is_on { State::Closed } else { State::Open });
        }
        match () {
            () if said.has(Closed) => Some(State::Closed),
            () if said.any(&[Open, OpenContact, Trip]) => Some(State::Open),
            () if said.has(ClosedContact) => Some(State::Closed),
            () if tags.any(&[Open, Trip]) => Some(if is_on { State::Open } else { State::NotOpen }),
            () if tags.has(Closed) && said.has(Fall) => Some(State::Open),
            () if tags.has(Closed) => is_on.then_some(State::Closed),
            () if said.any(&[Fall, Off]) => Some(State::Open),
            () => said.any(&[Rise, Act, On]).then_some(State::Closed),
        }
    }

    /// Whether a word such as 启动, 闭锁 or 异常 has the last say, as it does not in 冷却器故障跳闸.
    fn is_doubted(&self) -> bool {
        // "Bus zone off" with a status of its own is a switch.
        if self.words.last().is_some_and(|last| last.is(Fall) && last.span.len() <= 3) {
            return true;
        }
        let is_from_afar = self.tags.any(&[OtherProtection, Scheme]);
        let doubts = |piece: &&Piece| piece.tags.meets(DOUBTS) && !(piece.is(Place) && is_from_afar);
        let Some(at) = self.words.iter().rposition(doubts) else {
            return self.said.any(&[Setting, Block, Limit]);
        };
        let tags_of = |words: &[&Piece]| words.iter().map(|piece| piece.tags).collect::<Tags>();
        let (before, doubt, after) = (tags_of(&self.words[..at]), self.words[at], tags_of(&self.words[at + 1..]));
        let acts_after = after.has(Trip) || after.has(Act) && after.meets(Tags::ELEMENT | Tags::of(&[Protection]));
        // "Differential lockout" is the relay that holds the trip.
        let holds_trip = doubt.is(LockedOut) && at > 0 && self.words[at - 1].tags.meets(Tags::ELEMENT);
        let reports_trip =
            (holds_trip || doubt.is(Alarm) && before.any(&[Trip, Act, Accident, TripFlag])) && !before.meets(DOUBTS);
        // "Phase fault overcurrent", 电压闭锁过流.
        let qualifies = doubt.is(Fault) && after.meets(Tags::ELEMENT) && !after.has(Scheme)
            || doubt.is(Block) && after.has(Overcurrent) && !before.meets(DOUBTS);
        let blocks_trip = doubt.is(Block) && !after.meets(Tags::ELEMENT);
        !(acts_after && !blocks_trip || reports_trip || qualifies || doubt.is(Fault) && self.said.has(Trip))
    }

    pub fn role(&self) -> Role {
        let tags = self.tags;
        let is_minor = tags.any(&[Auxiliary, Isolator, Dc, ControlCircuit, Recorder]) || self.bay.kv == Some(0);
        if let Some(role) = self.failed_role() {
            return role;
        }
        if !is_minor
            && !self.is_doubted()
            && let Some(role) = self.acting_role()
        {
            return role;
        }
        let wrong = tags.any(&[Fault, Alarm, Block, Gone, Trip]) || self.said.has(Fault);
        let first_of = [
            (
                tags.has(Dc) && tags.any(&[Gone, Undervoltage, VoltageLoss])
                    || tags.has(Dc) && tags.has(Power) && wrong,
                Role::DcLoss,
            ),
            (
                tags.has(Power) && tags.has(Gone) && (tags.any(&[Breaker, Protection]) || !self.bay.breaker.is_empty()),
                Role::DcLoss,
            ),
            (tags.has(ControlCircuit), Role::ControlCircuit),
            (tags.has(Recorder) && !wrong, Role::Recorder),
            (tags.has(Reclose) && tags.has(Block), Role::RecloseBlocked),
            (tags.has(Block) && tags.any(&[Pressure, Breaker]) && !tags.meets(Tags::ELEMENT), Role::Lockout),
            (tags.has(LightGas) || tags.has(Gas) && !tags.any(&[Heavy, Pressure, Setting, Fault]), Role::LightGas),
            (
                tags.has(Earth) && !is_minor && !tags.any(&[Condition, Fault, Setting, Pickup, Block, Communication]),
                Role::Earth,
            ),
            (tags.has(Mechanism) && !tags.any(&[Fault, Auxiliary, Condition, Power, Isolator]), Role::Mechanism),
            ((tags | self.said).has(Limit), Role::Limit),
            (tags.any(&[VoltageLoss, Undervoltage]) && !is_minor && !tags.has(Setting), Role::VoltageLoss),
            (tags.has(Communication) && (wrong || tags.has(Setting) || self.said.has(Alarm)), Role::Communication),
            (tags.has(Pickup) && !tags.any(&[Auxiliary, Condition]), Role::Pickup),
            (
                (tags | self.said).has(Command)
                    && !is_minor
                    && !tags.any(&[Fault, Block, Position, TapChanger])
                    && (tags.has(Order) || !tags.has(Setting)),
                Role::Command,
            ),
            (tags.any(&[Fault, Alarm, Block, Gone, Condition, Pressure, Overvoltage, Unbalance, Dc]), Role::Abnormal),
            (is_minor && (wrong || tags.has(Open) || self.said.has(Open)), Role::Abnormal),
            (is_minor || tags.any(&[Setting, Communication, Measure, Power, Test]), Role::Notice),
            (self.said.any(&[Setting, Block]) || tags.has(Closed), Role::Notice),
        ];
        first_of.into_iter().find(|(holds, _)| *holds).map_or(Role::Unknown, |(_, role)| role)
    }

    /// 重合不成功 and 备自投失败 say that the device acted, and not that it is out of order.
    fn failed_role(&self) -> Option<Role> {
        let plain = POSITION_WORDS | Tags::ELEMENT | Tags::of(&[Reclose, AutoTransfer, Protection, Fault, Failed]);
        match () {
            () if !(self.tags | self.said).has(Failed) || !self.tags.is_within(plain) => None,
            () if self.tags.has(Reclose) => Some(Role::Accelerated),
            () => self.tags.has(AutoTransfer).then_some(Role::AutoTransfer),
        }
    }

    /// The role of a protection or an automatic device that has acted.
    fn acting_role(&self) -> Option<Role> {
        let tags = self.tags;
        let has = |tag: Tag| tags.has(tag);
        let says_trip = has(Trip) || has(Accident) || self.said.has(Trip);
        let is_clear = self.words.iter().all(|piece| piece.shape != Shape::Word);
        // A device has many signals besides its trip: 母线保护互联.
        let devices = Tags::of(&[BusProtection, AutoTransfer, Scheme, Reclose, Backup, BreakerFailure, Differential]);
        let mut from_last = self.words.iter().rev().take_while(|piece| !piece.tags.meets(Tags::ELEMENT | devices));
        if tags.meets(devices) && !says_trip && !has(Act) && from_last.any(|piece| piece.shape == Shape::Word) {
            return None;
        }
        let protects = says_trip || has(Protection) && (has(Act) || is_clear);
        let guards_bank =
            protects || self.bay.kind == Equipment::Capacitor && (is_clear || has(Act) || has(Protection));
        let on_bus = self.bay.kind == Equipment::Bus;
        let gas = has(Gas)
            && !has(LightGas)
            && !has(Pressure)
            && (has(Heavy) || protects || has(Act) || !self.said.has(Alarm));
        let on_branch = !matches!(self.bay.kind, Equipment::Bus | Equipment::Tie | Equipment::Transformer);
        // 主变开关重瓦斯: the only switch with a gas relay is the tap changer.
        let in_tap_changer = has(TapChanger)
            || gas && self.bay.kind == Equipment::Transformer && has(Breaker) && self.bay.breaker.is_empty();
        let first_of = [
            ((has(TripFlag) || has(Accident) && !has(Protection)) && !tags.meets(Tags::ELEMENT), Role::TripFlag),
            (has(AutoTransfer), Role::AutoTransfer),
            (has(Accelerated), Role::Accelerated),
            (has(Reclose), Role::Reclose),
            (has(BreakerFailure) && !has(TapChanger), Role::BreakerFailure),
            (
                in_tap_changer && (gas || protects && !tags.any(&[Condition, LightGas, Power, Mechanism])),
                Role::TapChangerGas,
            ),
            (gas, Role::Gas),
            (has(Scheme), Role::Scheme),
            (has(OrBay) && on_branch && !has(Bus) && !has(Differential), Role::Protection),
            (has(BusProtection) || on_bus && tags.any(&[Differential, Distance]), Role::BusProtection),
            (has(OtherProtection) || has(Condition) && says_trip, Role::OtherProtection),
            (has(Unbalance) && guards_bank, Role::Unbalance),
            (has(Differential), Role::Differential),
            (has(Backup) || has(Earth) && self.bay.side == Some(Side::High), Role::Backup),
            (has(Distance), Role::Distance),
            (has(Overcurrent) || has(Earth) && protects && !on_bus, Role::Overcurrent),
            (has(Undervoltage) && guards_bank || has(VoltageLoss) && says_trip, Role::Undervoltage),
            (has(Overvoltage) && guards_bank, Role::Overvoltage),
            (protects && on_bus && !has(Earth), Role::BusProtection),
            (
                protects
                    && !tags.any(&[LightGas, Mechanism, Power, Communication, VoltageLoss, Condition, Earth])
                    && (!has(Command) || has(Protection) && has(Trip)),
                Role::Protection,
            ),
        ];
        first_of.into_iter().find(|(holds, _)| *holds).map(|(_, role)| role)
    }
}
