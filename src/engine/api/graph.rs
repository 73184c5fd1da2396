//! Requests about the knowledge graph.

use serde::{Deserialize, Serialize};

use super::Access;
use crate::event::EventId;
use crate::graph::export::Format;
use crate::graph::model::Applied;
use crate::graph::push::Push;
use crate::graph::view::{Page, Place};
use crate::text::Lang;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum GraphRequest {
    /// [`GraphReply::Page`].
    Page(Place, Lang),
    /// [`GraphReply::Push`].
    Push(EventId, Lang),
    /// `Reply::Saved`: ticks a step of the event's plan, or clears its tick.
    Tick { event: EventId, step: String, done: bool },
    /// `Reply::Saved`. With neither a cause nor a handling, it reopens the case.
    Close { event: EventId, cause: String, handling: String },
    /// [`GraphReply::Imported`]. The client streams the model's files.
    Import,
    /// `Reply::Done`. The engine streams the file.
    Export(Format, Lang),
}

impl GraphRequest {
    pub fn needs(&self) -> Access {
        match self {
            Self::Page(..) | Self::Push(..) | Self::Export(..) => Access::Look,
            Self::Tick { .. } | Self::Close { .. } | Self::Import => Access::Operate,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum GraphReply {
    Page(Page),
    Push(Option<Push>),
    Imported(Applied),
}
