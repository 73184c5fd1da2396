//! The `gridtail` binary. The work is in the library, where each module imports only from those above it:
//!
//! | Module | Its job |
//! | --- | --- |
//! | `text` | Decode, normalise and segment; interface phrases |
//! | `assets` | The built-in data files, and a site's own versions |
//! | `onnx` | Write and open model files |
//! | `alarm` | A line's formats, and what its signal means |
//! | `tail` | Follow files and folders, with checkpoints |
//! | `event` | Group alarms into events; the expert rules |
//! | `classify` | An event's verdict |
//! | `extract` | Entities in dispatch text |
//! | `graph` | The grid, its connectivity, past cases and plans |
//! | `chat` | Questions, through AIML |
//! | `sim` | A simulated city, as logs with known answers |
//! | `learn` | Train, score and export the networks |
//! | `hook` | Run a site's command on a fault |
//! | `config` | The TOML file |
//! | `store` | sled, the journal and the alarm blocks |
//! | `engine` | Owns all of the above, behind one request API |
//! | `tui`, `cli` | The two clients of that API |

use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    gridtail::cli::main()
}
