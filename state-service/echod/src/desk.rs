//! Plans, the calendar, schedules, the Codex and visuals, as the settings ask for them.

use std::sync::Arc;

use async_trait::async_trait;
use clap::{ArgAction, Args, builder::BoolishValueParser};
use echo_agenda::{
    calendar::{CalendarTool, Reminders},
    plan::PlanTool,
    schedule::{ScheduleClock, ScheduleTool, ScheduledRuns, retention},
};
use echo_arsenal::files::Removal;
use echo_codex::{Codex, CodexTool, visual::ShowVisual};
use echo_cortex::{
    headless::RunHandler,
    jobs::{JobError, JobHandler, payload},
    tool::Toolbox,
};
use echo_store::{UserStore, inbox::Notice, jobs::Job};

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

pub fn handlers(removal: Removal) -> [Arc<dyn JobHandler>; 4] {
    [
        Arc::new(Reminders),
        Arc::new(ScheduleClock),
        Arc::new(ScheduledRuns(RunHandler(removal.cortex.clone()))),
        Arc::new(PruneRuns(removal)),
    ]
}

/// Deletes the chats of the runs that a schedule no longer keeps.
struct PruneRuns(Removal);

#[async_trait]
impl JobHandler for PruneRuns {
    fn kind(&self) -> &'static str {
        retention::PRUNE_JOB
    }

    async fn run(&self, store: UserStore, job: &Job) -> Result<Option<Notice>, JobError> {
        let schedule = payload(job)?;
        for id in store.read(move |space| retention::surplus_chats(space, schedule)).await? {
            let Some(chat) = store.read(move |space| space.chat(id)).await? else { continue };
            let deleted = self.0.delete_chat_if(&store, &chat, move |space| {
                retention::is_surplus(space, schedule, id)
            });
            deleted.await?;
        }
        Ok(None)
    }
}
