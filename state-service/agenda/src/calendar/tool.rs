//! `calendar`.

use std::io::Cursor;

use echo_cortex::tool::{
    Actions, Class, Conduct, Context, Effect, Exhibit, Output, Row, Tool, ToolError,
};
use echo_cortex::{Scope, consent::quote, problem::Problem};
use echo_shared::{language::Words, words};
use echo_store::{FileId, StoreError};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{EventFields, EventView, MAX_FILE_BYTES, Period, too_large};
use crate::{Agenda, required};

const MOST_LISTED: usize = 100;

pub struct CalendarTool;

#[derive(Clone, Copy, Deserialize, JsonSchema, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
enum Action {
    List,
    Read,
    Create,
    Update,
    Delete,
    Import,
    Export,
}

#[derive(Deserialize, JsonSchema)]
pub struct Arguments {
    action: Action,
    /// The event; for import, the .ics file.
    id: Option<String>,
    /// Acts on this date of a series only.
    occurrence: Option<String>,
    query: Option<String>,
    #[serde(flatten)]
    fields: EventFields,
}

impl Tool for CalendarTool {
    type Arguments = Arguments;

    const NAME: &'static str = "calendar";
    const ACTIONS: Actions = &[
        ("list", &[Row::Inside]),
        ("read", &[Row::Inside]),
        ("create", &[Row::Inside]),
        ("export", &[Row::Inside]),
        ("import", &[Row::Inside, Row::Destructive]),
        ("update", &[Row::Destructive]),
        ("delete", &[Row::Destructive]),
    ];
    const ERRORS_MAY_QUOTE: bool = false;
    const DESCRIPTION: &'static str = "The user's calendar, with reminders. list takes start, end \
        and query. update changes only the fields given.";

    fn conduct(&self, arguments: &Arguments) -> Conduct {
        let (class, effect) = match arguments.action {
            Action::List | Action::Read => (Class::Inside, Effect::Read),
            Action::Import | Action::Export => (Class::Inside, Effect::Idempotent),
            Action::Create => (Class::Inside, Effect::Effect),
            // What they replace is not kept.
            Action::Update | Action::Delete => (Class::Destructive, Effect::Idempotent),
        };
        Conduct::new(class, effect, <&str>::from(arguments.action))
            .reading(words!(en: "events of your calendar", fr: "des événements de votre agenda"))
    }

    async fn refine(
        &self,
        scope: &Scope,
        arguments: &Arguments,
        conduct: Conduct,
    ) -> Result<Conduct, ToolError> {
        let Arguments { action, id, occurrence, fields, .. } = arguments;
        let (agenda, id) = (Agenda::in_scope(scope), required("id", id.clone()));
        match action {
            Action::Import => match agenda.replaced_by(file_bytes(&agenda, &id?).await?).await {
                Err(error @ Problem::Store(_)) => Err(error.into()),
                // The import will fail for the same cause, and say so.
                Ok(0) | Err(_) => Ok(conduct),
                Ok(count) => Ok(Conduct { class: Class::Destructive, ..conduct }.doing(words!(
                    en: "import a calendar file, which replaces {count} of your events",
                    fr: "importer un fichier d'agenda, qui remplace {count} de vos événements"))),
            },
            Action::Update | Action::Delete => {
                let event = agenda.event(&id?, occurrence.clone()).await?;
                let is_series = event.rrule.is_some() && occurrence.is_none();
                let (title, start) = (quote(&event.title), &event.start);
                let Words { en, fr } = match is_series {
                    true => {
                        words!(en: "every date of the event {title}", fr: "toutes les dates de l'événement {title}")
                    }
                    false => {
                        words!(en: "the event {title} of {start}", fr: "l'événement {title} du {start}")
                    }
                };
                Ok(match action {
                    Action::Delete => {
                        conduct.doing(words!(en: "delete {en}", fr: "supprimer {fr}"))
                    }
                    _ => with_changes(
                        conduct.doing(words!(en: "change {en}", fr: "modifier {fr}")),
                        fields,
                    ),
                })
            }
            _ => Ok(conduct),
        }
    }

    async fn run(&self, context: &Context, arguments: Arguments) -> Result<Output, ToolError> {
        let Arguments { action, id, occurrence, query, fields } = arguments;
        let (agenda, id) = (Agenda::of(context), required("id", id));
        let event = match action {
            Action::List => {
                return list(&agenda, Period { from: fields.start, to: fields.end, query }).await;
            }
            Action::Import => return import(&agenda, &id?).await,
            Action::Export => return export(context, &agenda).await,
            Action::Delete => {
                agenda.delete_event(&id?, occurrence).await?;
                return Ok(Output::text("Deleted."));
            }
            Action::Read => agenda.event(&id?, occurrence).await?,
            Action::Create => agenda.create_event(fields).await?,
            Action::Update => agenda.change_event(&id?, occurrence, fields).await?,
        };
        Ok(Output { is_outside: event.is_outside, ..Output::text(line(&event)) })
    }
}

fn with_changes(conduct: Conduct, fields: &EventFields) -> Conduct {
    // An empty text clears its field.
    let shown = |text: &Option<String>| {
        text.as_deref().map(|text| if text.is_empty() { "—" } else { text }.to_owned())
    };
    let cancelled = fields.cancelled.map(|is_cancelled| if is_cancelled { "✓" } else { "—" });
    conduct
        .showing(words!(en: "Title", fr: "Titre"), shown(&fields.title))
        .showing(words!(en: "Start", fr: "Début"), shown(&fields.start))
        .showing(words!(en: "End", fr: "Fin"), shown(&fields.end))
        .showing(words!(en: "Time zone", fr: "Fuseau"), shown(&fields.zone))
        .showing(words!(en: "Place", fr: "Lieu"), shown(&fields.location))
        .showing(words!(en: "Description", fr: "Description"), shown(&fields.description))
        .showing(words!(en: "Repeats", fr: "Répétition"), shown(&fields.rrule))
        .showing(
            words!(en: "Reminders, in minutes", fr: "Rappels, en minutes"),
            fields.reminders.as_ref().map(|it| format!("{it:?}")),
        )
        .showing(words!(en: "Cancelled", fr: "Annulé"), cancelled)
}

async fn list(agenda: &Agenda, period: Period) -> Result<Output, ToolError> {
    let found = agenda.occurrences(period, MOST_LISTED).await?;
    let mut text = format!("{} events from {} to {}.", found.events.len(), found.from, found.to);
    text.extend(found.events.iter().map(|event| format!("\n{}", line(event))));
    if found.truncated {
        text += "\nThere are more: list again from the last start.";
    }
    Ok(Output {
        is_outside: found.events.iter().any(|event| event.is_outside),
        ..Output::text(text)
    })
}

fn line(event: &EventView) -> String {
    let EventView { id, title, start, end, .. } = event;
    let mut line = format!("{id} {title:?} {start} to {end}");
    let details = [
        ("occurrence", event.occurrence.as_deref()),
        ("rrule", event.rrule.as_deref()),
        ("zone", event.zone.as_deref()),
        ("location", Some(event.location.as_str())),
        ("description", Some(event.description.as_str())),
    ];
    for (name, value) in details {
        line.extend(
            value.filter(|value| !value.is_empty()).map(|value| format!(" {name}={value:?}")),
        );
    }
    if !event.reminders.is_empty() {
        line += &format!(" reminders={:?}", event.reminders);
    }
    if event.cancelled { line + " CANCELLED" } else { line }
}

async fn file_bytes(agenda: &Agenda, id: &str) -> Result<Vec<u8>, ToolError> {
    let missing = || ToolError::new("There is no such file. query_registry lists the ids.");
    let id: FileId = id.trim().parse().map_err(|_| missing())?;
    let file = agenda.store.read(move |space| space.file(id)).await?.ok_or_else(missing)?;
    if file.size > MAX_FILE_BYTES as u64 {
        return Err(too_large().into());
    }
    let path = agenda.store.blobs().path(file.digest);
    Ok(tokio::fs::read(&path).await.map_err(StoreError::at(&path))?)
}

async fn import(agenda: &Agenda, id: &str) -> Result<Output, ToolError> {
    Ok(match agenda.import(file_bytes(agenda, id).await?).await {
        Ok(report) => Output { is_outside: !report.skipped.is_empty(), ..Output::json(&report) },
        Err(problem) => Output { is_outside: true, ..Output::error(ToolError::from(problem).0) },
    })
}

async fn export(context: &Context, agenda: &Agenda) -> Result<Output, ToolError> {
    let (name, mime) = ("calendar.ics".to_owned(), "text/calendar".to_owned());
    let bytes = Cursor::new(agenda.export().await?);
    let id = context.scope.keep_file(bytes, name.clone(), mime.clone()).await?.0.to_string();
    let text = format!("The calendar is kept as {id}, which the user can download.");
    Ok(Output {
        tags: vec![id.clone()],
        exhibits: vec![Exhibit::File { id, name, mime }],
        ..Output::text(text)
    })
}
