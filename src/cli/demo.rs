//! `gridtail demo`

use std::fs::File;
use std::io::{IsTerminal, stdout};
use std::path::PathBuf;

use anyhow::{Context as _, Result, anyhow, ensure};

use super::Context;
use super::console::Look;
use crate::alarm::{Format, Zone};
use crate::assets::Assets;
use crate::config::Config;
use crate::engine::api::{GraphRequest, Query, Reading, Reply, Request};
use crate::engine::{Client, Setup};
use crate::sim::{Demo, Dialect};
use crate::text::Phrases;
use crate::tui;

/// Each is a write to the journal, so only the latest faults get a cause.
const CLOSED_CASES: usize = 150;

#[derive(clap::Args)]
pub struct Args {
    /// How the city writes its log: a name from `simulate --dialects`, or a .toml file [default: by --lang]
    #[arg(long, value_name = "NAME")]
    dialect: Option<String>,
    /// Another seed gives another city
    #[arg(long, default_value_t = 1)]
    seed: u64,
    #[command(flatten)]
    look: Look,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    ensure!(stdout().is_terminal(), "the demo needs a terminal; `gridtail simulate` writes a log without one");
    let dialect = args.dialect.as_deref().unwrap_or(context.lang.pick(Dialect::DEFAULT, "uk"));
    let demo = Demo::new(Dialect::load(&context.assets, dialect)?, args.seed, Zone::Local.now().local().naive_local());
    let folder =
        tempfile::Builder::new().prefix("gridtail-demo-").tempdir().context("cannot make a folder for the demo")?;
    let [grid, history, live, data_dir] =
        ["grid.csv", "history.log", "live.log", "data"].map(|name| folder.path().join(name));

    // Only the look is the site's: a simulated fault must never reach its store or its hook.
    let config = Config { console: context.config.console.clone(), ..Config::default() };
    let mut setup = Setup { data_dir, config, assets: Assets::default(), ..context.setup() };
    setup.config.console.stations.clear();
    // The city has a day's faults every ten minutes, which a real one would call a flood.
    setup.config.health.flood_alarms = u32::MAX;
    args.look.apply(&mut setup);

    demo.write_past(&grid, &history)?;
    load(setup.clone(), grid, history, context.phrases()?)?;
    let log = File::create(&live)?;
    std::thread::scope(|scope| {
        let (playing, stop) = crossbeam_channel::bounded(0);
        let city = scope.spawn(move || demo.play(log, &stop));
        let outcome = tui::run(setup, vec![live], context.lang);
        drop(playing);
        outcome.and(city.join().map_err(|_| anyhow!("the simulated city stopped"))?)
    })
}

fn load(setup: Setup, grid: PathBuf, history: PathBuf, phrases: &Phrases) -> Result<()> {
    let client = Client::connect(setup)?;
    let alarms = Request::ImportAlarms(Reading { format: Format::default(), encoding: None });
    for (request, file) in [(Request::Graph(GraphRequest::Import), grid), (alarms, history)] {
        client.exchange(request, &[file], &mut |_| Ok(()))?;
    }
    close_cases(&client, phrases)?;
    client.close();
    Ok(())
}

/// The phrase `demo.TYPE` lists stories of the form `cause: handling`.
fn close_cases(client: &Client, phrases: &Phrases) -> Result<()> {
    let latest = Query { faults: true, newest_first: true, limit: Some(CLOSED_CASES), ..Query::default() };
    let reply = client.call(Request::Events(latest))?;
    let Reply::Events(faults) = &reply else { return Err(reply.unexpected()) };
    for (index, fault) in faults.iter().enumerate() {
        let stories = phrases.find(&format!("demo.{}", fault.verdict.kind)).unwrap_or_default();
        if let Some((cause, handling)) =
            stories.split('|').cycle().nth(index).and_then(|story| story.split_once([':', '：']))
        {
            let (cause, handling) = (cause.to_owned(), handling.trim().to_owned());
            client.call(Request::Graph(GraphRequest::Close { event: fault.id, cause, handling }))?;
        }
    }
    Ok(())
}
