//! Questions for the chat.

use serde::{Deserialize, Serialize};

use crate::chat::Conversation;
use crate::text::Lang;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Question {
    pub text: String,
    /// Of the answer.
    pub lang: Lang,
    /// As the last reply left it.
    pub conversation: Conversation,
}
