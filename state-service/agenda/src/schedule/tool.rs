//! `schedule`.

use echo_cortex::tool::{Actions, Class, Conduct, Context, Effect, Output, Row, Tool, ToolError};
use echo_cortex::{Scope, consent::quote};
use echo_shared::abridge;
use echo_shared::words;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{ScheduleFields, ScheduleView, runs};
use crate::{Agenda, required};

pub struct ScheduleTool;

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
enum Action {
    List,
    Create,
    Update,
    Delete,
    Run,
}

#[derive(Deserialize, JsonSchema)]
pub struct Arguments {
    action: Action,
    id: Option<String>,
    #[serde(flatten)]
    fields: ScheduleFields,
}

impl Tool for ScheduleTool {
    type Arguments = Arguments;

    const NAME: &'static str = "schedule";
    const ACTIONS: Actions = &[
        ("list", &[Row::Inside]),
        ("create", &[Row::Instruction]),
        ("update", &[Row::Instruction]),
        ("run", &[Row::Instruction]),
        ("delete", &[Row::Destructive]),
    ];
    const ERRORS_MAY_QUOTE: bool = false;
    const DESCRIPTION: &'static str =
        "Runs a prompt later, once or on a rule, and notifies the user of each answer.";
    const FOR_AGENTS: bool = false;

    fn conduct(&self, arguments: &Arguments) -> Conduct {
        let (class, effect) = match arguments.action {
            Action::List => (Class::Inside, Effect::Read),
            Action::Create | Action::Run => (Class::Instruction, Effect::Effect),
            Action::Update => (Class::Instruction, Effect::Idempotent),
            Action::Delete => (Class::Destructive, Effect::Idempotent),
        };
        Conduct::new(class, effect, <&str>::from(arguments.action))
            .reading(words!(en: "one of your scheduled tasks", fr: "une de vos tâches planifiées"))
    }

    async fn refine(
        &self,
        scope: &Scope,
        arguments: &Arguments,
        conduct: Conduct,
    ) -> Result<Conduct, ToolError> {
        let Arguments { action, id, fields } = arguments;
        let name = match action {
            Action::List => return Ok(conduct),
            Action::Create => fields.name.clone().unwrap_or_default(),
            _ => Agenda::in_scope(scope).name_of_schedule(&required("id", id.clone())?).await?,
        };
        let name = quote(&name);
        let deed = match action {
            Action::Create => {
                words!(en: "create the scheduled task {name}, which will then run by itself", fr: "créer la tâche planifiée {name}, qui s'exécutera ensuite toute seule")
            }
            Action::Run => {
                words!(en: "run your scheduled task {name} now", fr: "lancer maintenant votre tâche planifiée {name}")
            }
            Action::Delete => {
                words!(en: "delete your scheduled task {name}", fr: "supprimer votre tâche planifiée {name}")
            }
            _ => {
                words!(en: "change your scheduled task {name}", fr: "modifier votre tâche planifiée {name}")
            }
        };
        Ok(fields.shown_in(conduct.doing(deed), *action == Action::Update))
    }

    async fn run(&self, context: &Context, arguments: Arguments) -> Result<Output, ToolError> {
        let Arguments { action, id, fields } = arguments;
        let (agenda, id) = (Agenda::of(context), required("id", id));
        let only_stops =
            action == Action::Delete || action == Action::Update && fields.only_pauses();
        if let Some(chat) = context.scope.chat().filter(|_| action != Action::List && !only_stops)
            && agenda.store.read(move |space| runs::is_unattended(space, chat)).await?
        {
            return Err(ToolError::new(
                "A scheduled run can only list, pause or delete schedules. Do the task itself now.",
            ));
        }
        Ok(match action {
            Action::List => {
                let mut schedules = agenda.schedules().await?;
                match &id {
                    Ok(id) => {
                        schedules.retain(|schedule| schedule.id == *id);
                        if schedules.is_empty() {
                            return Err(ToolError::new(
                                "There is no such schedule. Call again without `id` to list all.",
                            ));
                        }
                    }
                    Err(_) => schedules.iter_mut().for_each(|schedule| {
                        schedule.prompt = abridge(&schedule.prompt, 200);
                        schedule.runs.truncate(1);
                    }),
                }
                let is_outside = schedules.iter().any(|schedule| schedule.is_outside);
                Output { is_outside, ..Output::json(&schedules) }
            }
            Action::Create => shown(&agenda.create_schedule(fields).await?),
            Action::Update => shown(&agenda.change_schedule(&id?, fields).await?),
            Action::Run => shown(&agenda.run_schedule(&id?).await?),
            Action::Delete => {
                agenda.delete_schedule(&id?).await?;
                Output::text("Deleted.")
            }
        })
    }
}

fn shown(schedule: &ScheduleView) -> Output {
    Output { is_outside: schedule.is_outside, ..Output::json(schedule) }
}

impl ScheduleFields {
    fn shown_in(&self, conduct: Conduct, is_change: bool) -> Conduct {
        let paused = self.paused.map(|is_paused| if is_paused { "✓" } else { "—" });
        let rrule = self.rrule.as_deref().map(|rule| if rule.is_empty() { "—" } else { rule });
        let kept =
            self.keep_runs.map(|count| if count == 0 { "∞".into() } else { count.to_string() });
        conduct
            .showing(words!(en: "New name", fr: "Nouveau nom"), self.name.as_ref().filter(|_| is_change))
            .showing(words!(en: "Its instructions, which will count as yours", fr: "Ses consignes, qui compteront comme les vôtres"), self.prompt.as_ref())
            .showing(words!(en: "First run", fr: "Première exécution"), self.start.as_ref())
            .showing(words!(en: "Repeats", fr: "Répétition"), rrule)
            .showing(words!(en: "Time zone", fr: "Fuseau"), self.zone.as_ref())
            .showing(words!(en: "Folder", fr: "Dossier"), self.folder.as_ref())
            .showing(words!(en: "Model", fr: "Modèle"), self.model.as_ref())
            .showing(words!(en: "Paused", fr: "En pause"), paused)
            .showing(words!(en: "Runs to keep; older ones are deleted", fr: "Exécutions gardées ; les plus anciennes sont supprimées"), kept.as_ref())
    }

    fn only_pauses(&self) -> bool {
        *self == Self { paused: Some(true), ..Self::default() }
    }
}
