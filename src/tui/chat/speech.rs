//! Speaks answers one at a time, off the console's thread.

use std::io;

use crossbeam_channel::{Receiver, Sender, bounded};

use crate::hook::speak;

pub struct Speaker {
    /// A command and its text.
    queue: Sender<(String, String)>,
    pub failures: Receiver<String>,
}

impl Speaker {
    pub fn start() -> io::Result<Self> {
        let ((queue, waiting), (fail, failures)) = (bounded::<(String, String)>(1), bounded(1));
        std::thread::Builder::new().name("speech".into()).spawn(move || {
            for error in waiting.iter().filter_map(|(command, text)| speak(&command, &text).err()) {
                fail.try_send(error.to_string()).ok();
            }
        })?;
        Ok(Self { queue, failures })
    }

    /// An answer is left unspoken if one is already waiting its turn.
    pub fn say(&self, command: String, text: String) {
        self.queue.try_send((command, text)).ok();
    }
}
