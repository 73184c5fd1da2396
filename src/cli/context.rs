//! The options that every command takes, and what they and the config file settle.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;
use clap::ValueHint;
use once_cell::sync::OnceCell;

use super::output::{Output, warn};
use crate::alarm::Lexicon;
use crate::assets::Assets;
use crate::classify::{Classifier, Memory};
use crate::config::{self, Config};
use crate::store::Models;
use crate::text::{Lang, Phrases};

#[derive(clap::Args)]
#[command(next_help_heading = "Global options")]
pub struct Options {
    /// The folder that holds the store [default: ~/.local/share/gridtail]
    #[arg(long, global = true, env = "GRIDTAIL_DATA", hide_env_values = true)]
    #[arg(value_name = "DIR", value_hint = ValueHint::DirPath)]
    data_dir: Option<PathBuf>,

    /// The config file [default: ~/.config/gridtail/config.toml, then /etc/gridtail/config.toml]
    #[arg(long, global = true, env = "GRIDTAIL_CONFIG", hide_env_values = true, value_name = "FILE")]
    config: Option<PathBuf>,

    /// The language of the screens and answers [default: the locale's]
    #[arg(long, global = true, ignore_case = true)]
    lang: Option<Lang>,

    /// Print results as JSON Lines
    #[arg(long, global = true)]
    json: bool,
}

/// What a command runs with.
pub struct Context {
    pub config: Config,
    pub config_path: Option<PathBuf>,
    /// It may not exist yet.
    pub data_dir: PathBuf,
    pub assets: Assets,
    pub lang: Lang,
    /// Unless `lang` is only the locale's.
    pub chosen_lang: Option<Lang>,
    pub json: bool,
    phrases: OnceCell<Phrases>,
    reader_left: Arc<AtomicBool>,
}

impl Context {
    pub(super) fn new(options: Options) -> Result<Self> {
        let config_path = options.config.or_else(config::usual_path);
        let config = config_path.as_deref().map(Config::load).transpose()?.unwrap_or_default();
        let data_dir = options.data_dir.or_else(|| config.data_dir.clone()).unwrap_or_else(config::usual_data_dir);
        let data_dir = std::path::absolute(data_dir)?;
        Ok(Self {
            assets: Assets::with_site(config.assets.clone().unwrap_or_else(|| data_dir.join("assets"))),
            lang: options.lang.or(config.lang).unwrap_or_else(Lang::from_locale),
            chosen_lang: options.lang.or(config.lang),
            json: options.json,
            config,
            config_path,
            data_dir,
            phrases: OnceCell::new(),
            reader_left: Arc::default(),
        })
    }

    pub fn phrases(&self) -> Result<&Phrases> {
        self.phrases.get_or_try_init(|| Phrases::load(&self.assets, self.lang))
    }

    /// The site's lexicon and classifier, without the engine.
    pub fn understanding(&self) -> Result<(Lexicon, Classifier)> {
        let (models, mut lexicon) = (Models::new(&self.data_dir), Lexicon::load(&self.assets)?);
        let refuse = |error| warn(format!("{error:#}; the last good model stands in"));
        let active = match models.teach(&mut lexicon).and_then(|()| models.active(refuse)) {
            // Where the package is installed, everyone's data folder is the service's.
            Err(error) if is_private(&error) => {
                warn(self.phrases()?.fill("cli.private-model", &[("folder", &self.data_dir.display())]));
                None
            }
            active => active?.map(|(path, _)| path),
        };
        Ok((lexicon, Classifier::load(&self.assets, active.as_deref())?))
    }

    /// The site's corrections, unless its folder is closed to this user.
    pub fn memory(&self) -> Result<Memory> {
        Models::new(&self.data_dir)
            .memory()
            .or_else(|error| if is_private(&error) { Ok(Memory::default()) } else { Err(error) })
    }

    pub fn output(&self) -> Output {
        Output::new(self.json, self.reader_left.clone())
    }

    /// Whether standard output was closed on us, as `| head` does. Any other broken pipe is an error.
    pub(super) fn reader_left(&self) -> bool {
        self.reader_left.load(Ordering::Relaxed)
    }
}

fn is_private(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::PermissionDenied)
}
