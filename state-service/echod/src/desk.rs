//! Plans, the calendar, schedules, the Codex and visuals, as the settings ask for them.

use std::sync::Arc;

use clap::{ArgAction, Args, builder::BoolishValueParser};
use echo_agenda::{
    calendar::{CalendarTool, Reminders},
    plan::PlanTool,
    schedule::{ScheduleClock, ScheduleTool, ScheduledRuns},
};
use echo_codex::{Codex, CodexTool, visual::ShowVisual};
use echo_cortex::{Cortex, headless::RunHandler, jobs::JobHandler, tool::Toolbox};

use crate::settings::{OrOff, Settings, web_address};

#[derive(Args, Clone)]
pub struct MapSettings {
    /// Where a browser gets the background of a map: an address with {z}, {x} and {y}; or off
    #[arg(
        long,
        env = "ECHO_MAP_TILES",
        default_value = "https://tile.openstreetmap.org/{z}/{x}/{y}.png"
    )]
    pub map_tiles: OrOff<Tiles>,

    /// Load that background without waiting for a click
    #[arg(
        long,
        env = "ECHO_MAP_TILES_UNASKED",
        default_value = "false",
        action = ArgAction::Set,
        value_parser = BoolishValueParser::new()
    )]
    pub map_tiles_unasked: bool,
}

#[derive(Clone)]
pub struct Tiles {
    pub template: String,
    pub origin: String,
}

impl std::str::FromStr for Tiles {
    type Err = &'static str;

    fn from_str(template: &str) -> Result<Self, Self::Err> {
        let origin = web_address(template)?.origin().ascii_serialization();
        if origin.contains('{')
            || !["{z}", "{x}", "{y}"].iter().all(|place| template.contains(place))
        {
            return Err("use an address with {z}, {x} and {y} after a fixed host");
        }
        Ok(Self { template: template.to_owned(), origin })
    }
}

pub fn add_tools(toolbox: Toolbox, settings: &Settings, codex: &Arc<Codex>) -> Toolbox {
    toolbox
        .with(CodexTool(codex.clone()))
        .with(ShowVisual { public_url: settings.public_url(), quota: settings.files.disk_quota() })
        .with(PlanTool)
        .with(CalendarTool)
        .with(ScheduleTool)
}

pub fn handlers(cortex: &Arc<Cortex>) -> [Arc<dyn JobHandler>; 3] {
    [
        Arc::new(Reminders),
        Arc::new(ScheduleClock),
        Arc::new(ScheduledRuns(RunHandler(cortex.clone()))),
    ]
}
