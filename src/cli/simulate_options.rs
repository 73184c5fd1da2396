//! The options of `gridtail simulate` that shape the log.

use anyhow::{Context as _, Result};

use super::Context;
use crate::sim::{Mix, Noise, Settings};
use crate::text::Period;

/// Faults in a log that was given no limit.
const USUAL_FAULTS: u64 = 100;
const DISTINCT_SHARE: f64 = 0.95;

#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "What to simulate", about = None, long_about = None)]
pub struct Options {
    /// The same seed gives the same city and the same log
    #[arg(long, default_value_t = Settings::default().seed)]
    seed: u64,
    /// Stations in the city
    #[arg(long, value_name = "N", default_value_t = Settings::default().stations)]
    stations: usize,
    /// When the log begins, such as 2025-07-01 or yesterday [default: 2024-01-01]
    #[arg(long, value_name = "TIME")]
    start: Option<String>,
    /// Stop after this many faults [default: 100, if there is no other limit]
    #[arg(long, value_name = "N")]
    faults: Option<u64>,
    /// Stop after exactly this many alarm lines
    #[arg(long, value_name = "N")]
    lines: Option<u64>,
    /// Start nothing new after this many days
    #[arg(long, value_name = "N")]
    days: Option<f64>,
    /// The types of event
    #[arg(long, value_enum, default_value_t)]
    mix: Mix,
    /// Faults a day in the whole city
    #[arg(long, value_name = "N", default_value_t = Settings::default().faults_per_day)]
    faults_per_day: f64,
    /// Background lines per fault [default: 970, or 5 in the even mix]
    #[arg(long, value_name = "N")]
    background: Option<f64>,
    /// Operations and relay tests per fault [default: 2, or 0 in the even mix]
    #[arg(long, value_name = "N")]
    routine: Option<f64>,
    /// Put a measured value in nearly every background line, so that most texts are distinct
    #[arg(long)]
    distinct: bool,
    #[command(flatten)]
    noise: NoiseOptions,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Preset {
    /// Every line arrives once, in order
    None,
    /// A little of each kind
    #[default]
    Usual,
    /// A quarter of accompanying signals lost, and one fault in six sharing its seconds
    Hard,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Noise", about = None, long_about = None)]
struct NoiseOptions {
    /// The noise that the options below start from
    #[arg(long, value_enum, default_value_t)]
    noise: Preset,
    /// Share of accompanying signals that the log loses
    #[arg(long, value_name = "SHARE")]
    lost_accompanying: Option<f64>,
    /// Share of trips whose opening is not logged
    #[arg(long, value_name = "SHARE")]
    lost_openings: Option<f64>,
    /// Share of all lines that are lost, even the evidence for an answer
    #[arg(long, value_name = "SHARE")]
    lost: Option<f64>,
    /// Share of lines that arrive twice
    #[arg(long, value_name = "SHARE")]
    repeated: Option<f64>,
    /// Share of lines that arrive up to a minute late
    #[arg(long, value_name = "SHARE")]
    late: Option<f64>,
    /// Share of lines that arrive up to two seconds late
    #[arg(long, value_name = "SHARE")]
    reordered: Option<f64>,
    /// The most that a station's clock is off
    #[arg(long, value_name = "SECONDS")]
    skew: Option<f64>,
    /// Share of faults that share their seconds with another in their station
    #[arg(long, value_name = "SHARE")]
    shared: Option<f64>,
    /// Share of faults that come in storms
    #[arg(long, value_name = "SHARE")]
    storms: Option<f64>,
    /// Chattering breakers and signals per fault
    #[arg(long, value_name = "N")]
    chatter: Option<f64>,
    /// Unrelated alarms in a station during each of its faults
    #[arg(long, value_name = "N")]
    strays: Option<f64>,
}

impl Options {
    pub fn settings(&self, context: &Context) -> Result<Settings> {
        let Self { seed, stations, lines, days, mix, faults_per_day, .. } = *self;
        let usual = if mix == Mix::Even { Settings::training(seed, 0) } else { Settings::default() };
        let start = |text: &String| {
            let period = Period::parse(text, context.config.zone().now().local().naive_local());
            let start = period.filter(|period| period.has_start()).map(|period| period.from);
            start.with_context(|| format!("cannot read the time {text:?}; write 2024-03-05 or \"2024-03-05 08:00\""))
        };
        Ok(Settings {
            seed,
            stations,
            start: self.start.as_ref().map_or(Ok(usual.start), start)?,
            lines,
            faults: self.faults.or((lines.is_none() && days.is_none()).then_some(USUAL_FAULTS)),
            days,
            mix,
            faults_per_day,
            background: self.background.unwrap_or(usual.background),
            routine: self.routine.unwrap_or(usual.routine),
            measured: if self.distinct { DISTINCT_SHARE } else { usual.measured },
            noise: self.noise.settings(),
        })
    }
}

impl NoiseOptions {
    fn settings(&self) -> Noise {
        let preset = match self.noise {
            Preset::None => Noise::default(),
            Preset::Usual => Noise::USUAL,
            Preset::Hard => Noise::HARD,
        };
        Noise {
            lost_accompanying: self.lost_accompanying.unwrap_or(preset.lost_accompanying),
            lost_openings: self.lost_openings.unwrap_or(preset.lost_openings),
            lost: self.lost.unwrap_or(preset.lost),
            repeated: self.repeated.unwrap_or(preset.repeated),
            late: self.late.unwrap_or(preset.late),
            reordered: self.reordered.unwrap_or(preset.reordered),
            skew: self.skew.unwrap_or(preset.skew),
            shared: self.shared.unwrap_or(preset.shared),
            storms: self.storms.unwrap_or(preset.storms),
            chatter: self.chatter.unwrap_or(preset.chatter),
            strays: self.strays.unwrap_or(preset.strays),
        }
    }
}
