//! The options that narrow `events`, `search` and `export events`.

use anyhow::{Context as _, Result, ensure};
use chrono::DateTime;

use super::{Context, output};
use crate::alarm::{Zone, station_key};
use crate::engine::Client;
use crate::engine::api::{Query, Reply, Request};
use crate::event::{EventType, TypeNames};
use crate::text::Period;

// When and where.
#[derive(clap::Args)]
pub struct Extent {
    /// From this time on: 2024-03-05, "2024-03-05 08:00", yesterday, 上个月, 3d
    #[arg(long, value_name = "TIME")]
    since: Option<String>,
    /// Before this time, or to the end of this day or month
    #[arg(long, value_name = "TIME")]
    until: Option<String>,
    /// Only this station, in any spelling; may be repeated
    #[arg(long, value_name = "NAME")]
    station: Vec<String>,
}

#[derive(clap::Args)]
pub struct Filter {
    #[command(flatten)]
    extent: Extent,
    /// Only this equipment: part of its name, or a breaker's number
    #[arg(long, value_name = "NAME")]
    equipment: Option<String>,
    /// Only events of this type, such as line-reclosed; may be repeated
    #[arg(long = "type", value_name = "TYPE", value_delimiter = ',')]
    types: Vec<String>,
    /// Only faults, without those marked as a maloperation or a false signal
    #[arg(long)]
    faults: bool,
    /// Begin with the latest
    #[arg(long)]
    newest_first: bool,
    /// Stop after this many
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
}

/// The instant that `text` names. A day or a month as an end means its end.
fn instant(text: &str, zone: Zone, is_end: bool) -> Result<i64> {
    if let Ok(time) = DateTime::parse_from_rfc3339(text).or_else(|_| DateTime::parse_from_str(text, "%FT%R%#z")) {
        return Ok(time.timestamp_millis());
    }
    let now = zone.now().local().naive_local();
    let period = Period::parse(text, now).filter(|period| period.has_start());
    let period =
        period.with_context(|| format!("cannot read the time {text:?}; write 2024-03-05 or \"2024-03-05 08:00\""))?;
    let is_moment = text.contains([':', '：', '点', '时']) || (period.to - now).abs().num_seconds() <= 1;
    Ok(zone.resolve(if is_end && !is_moment { period.to } else { period.from }).millis)
}

/// A type by its id, or by its name in the interface.
pub fn event_type(name: &str, client: &Client, context: &Context) -> Result<EventType> {
    let reply = client.call(Request::Types)?;
    let Reply::Types(types) = &reply else { return Err(reply.unexpected()) };
    TypeNames::load(&context.assets, types)?.find(name).cloned()
}

impl Extent {
    pub fn query(self, client: &Client, context: &Context) -> Result<Query> {
        let zone = context.config.zone();
        let since = self.since.map(|text| instant(&text, zone, false)).transpose()?;
        let until = self.until.map(|text| instant(&text, zone, true)).transpose()?;
        ensure!(since.zip(until).is_none_or(|(since, until)| since <= until), "--since is later than --until");
        if !self.station.is_empty()
            && let Reply::Stations(known) = client.call(Request::Stations)?
        {
            let known: Vec<String> = known.iter().map(|name| station_key(name)).collect();
            for name in self.station.iter().filter(|name| !known.contains(&station_key(name))) {
                output::warn(context.phrases()?.fill("filter.no-station", &[("name", name)]));
            }
        }
        Ok(Query { since, until, stations: self.station, ..Query::default() })
    }
}

impl Filter {
    pub fn query(self, text: Option<String>, client: &Client, context: &Context) -> Result<Query> {
        let extent = self.extent.query(client, context)?;
        let types = self.types.iter().map(|name| event_type(name, client, context)).collect::<Result<_>>()?;
        let Self { equipment, faults, newest_first, limit, .. } = self;
        Ok(Query { equipment, types, text, faults, newest_first, limit, ..extent })
    }
}
