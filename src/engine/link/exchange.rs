//! A client's end of one request. If the engine goes, the request is sent to the next, and goes on where it was.

use std::io::{ErrorKind, Write};
use std::net::Shutdown;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};

use super::Client;
use super::upload::{Upload, send_files, uploads};
use super::wire::{Answer, Ask, Frame, LARGEST_REQUEST, Wire, encode};
use crate::engine::api::{Cursor, Job, Reply, Request};

const MOST_TRIES: usize = 100;

/// What comes before a request's reply.
pub enum Part {
    Progress(Job),
    /// A piece of a long answer. The reply is the last piece.
    Reply(Reply),
    Bytes(Vec<u8>),
}

impl Client {
    pub fn call(&self, request: Request) -> Result<Reply> {
        let mut earlier = None;
        let last = self.exchange(request, &[], &mut |part| {
            if let Part::Reply(piece) = part {
                earlier = Some(join(earlier.take(), piece));
            }
            Ok(())
        })?;
        Ok(join(earlier, last))
    }

    /// Streams the files, and those in the folders, if the request wants any. `-` is standard input.
    pub fn exchange(
        &self,
        mut request: Request,
        paths: &[PathBuf],
        on: &mut dyn FnMut(Part) -> Result<()>,
    ) -> Result<Reply> {
        let (id, uploads) = (rand::random(), uploads(paths)?);
        for _ in 0..MOST_TRIES {
            let (mut wire, _) = self.dialler().dial()?;
            let operator = self.dialler().operator.lock().clone();
            let ask = encode(&Ask::Call { id, operator, request: Box::new(request.clone()) })?;
            ensure!(ask.len() <= LARGEST_REQUEST, "that request is over {} MB", LARGEST_REQUEST >> 20);
            let mut can_repeat = true;
            let heard = match wire.stream().write_all(&ask) {
                Ok(()) => hear(&mut wire, &mut request, &uploads, &mut can_repeat, on),
                Err(_) => Ok(None),
            };
            // It stops the thread that uploads.
            wire.stream().shutdown(Shutdown::Both).ok();
            if let Some(reply) = heard? {
                return Ok(reply);
            }
            ensure!(can_repeat, "the engine stopped in the middle; run the command again");
        }
        bail!("the engine keeps stopping")
    }
}

/// `None` if the engine went before it had answered.
fn hear(
    wire: &mut Wire,
    request: &mut Request,
    uploads: &[Upload],
    can_repeat: &mut bool,
    on: &mut dyn FnMut(Part) -> Result<()>,
) -> Result<Option<Reply>> {
    loop {
        match wire.receive() {
            Ok(Frame::Message(Answer::Done(reply))) => return Ok(Some(reply)),
            Ok(Frame::Message(Answer::Failed(why))) => bail!(why),
            Ok(Frame::Message(Answer::Progress(job))) => on(Part::Progress(job))?,
            Ok(Frame::Message(Answer::Piece(piece))) => {
                *can_repeat &= skip_past(request, &piece);
                on(Part::Reply(piece))?;
            }
            Ok(Frame::Message(Answer::SendFiles)) => {
                *can_repeat &= uploads.iter().all(Upload::can_be_sent_again);
                let (stream, uploads) = (wire.stream().try_clone()?, uploads.to_vec());
                // Not joined: it may be waiting on standard input.
                std::thread::Builder::new().name("upload".into()).spawn(move || send_files(stream, &uploads))?;
            }
            Ok(Frame::Bytes(bytes)) => {
                *can_repeat = false;
                on(Part::Bytes(bytes))?;
            }
            Ok(Frame::Message(_)) => bail!("the engine gave an answer of the wrong kind"),
            Err(error) if error.kind() == ErrorKind::InvalidData => return Err(error.into()),
            Err(_) => return Ok(None),
        }
    }
}

fn join(earlier: Option<Reply>, later: Reply) -> Reply {
    fn chain<T>(mut rows: Vec<T>, more: Vec<T>) -> Vec<T> {
        rows.extend(more);
        rows
    }
    match (earlier, later) {
        (Some(Reply::Events(rows)), Reply::Events(more)) => Reply::Events(chain(rows, more)),
        (Some(Reply::EventsJson(rows)), Reply::EventsJson(more)) => Reply::EventsJson(chain(rows, more)),
        (Some(Reply::Alarms(rows)), Reply::Alarms(more)) => Reply::Alarms(chain(rows, more)),
        (_, later) => later,
    }
}

/// Makes the request ask only for what comes after the piece, if it can.
fn skip_past(request: &mut Request, piece: &Reply) -> bool {
    if let (Request::Ask(questions), Reply::Answer(answer)) = (&mut *request, piece) {
        questions.texts.remove(0);
        questions.conversation.clone_from(&answer.1);
        return true;
    }
    let cursors: Vec<Cursor> = match piece {
        Reply::Events(rows) => rows.iter().map(|row| row.cursor()).collect(),
        Reply::EventsJson(rows) => rows.iter().map(|(cursor, _)| *cursor).collect(),
        Reply::Alarms(rows) => rows.iter().filter(|row| row.matched).map(|row| row.alarm.cursor()).collect(),
        _ => return false,
    };
    let (Request::Events(query) | Request::EventsJson(query) | Request::Search { query, .. }) = request else {
        return false;
    };
    query.after = cursors.last().copied().or(query.after);
    query.limit = query.limit.map(|limit| limit.saturating_sub(cursors.len()));
    true
}
