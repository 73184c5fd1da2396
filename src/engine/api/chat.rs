//! Questions for the chat.

use serde::{Deserialize, Serialize};

use crate::chat::Conversation;
use crate::text::Lang;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Questions {
    /// In order, each with the language of its answer.
    pub texts: Vec<(String, Lang)>,
    /// As the last reply left it.
    pub conversation: Conversation,
}
