//! `consult_supervised_workers`: workers share a job, and a critic sends back what is faulty.

use std::{collections::HashSet, sync::Arc, time::Duration};

use echo_cortex::tool::{Actions, Conduct, Context, Effect, ONLY_INSIDE, Output, Tool, ToolError};
use echo_shared::{
    abridge,
    level::{Level, Thinking},
    say,
};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{
    Agency,
    agency::Crew,
    roster::{Agent, MissionKind, Profile},
};

const MOST_ROUNDS: u32 = 3;
const MOST_WORKERS: usize = 5;

pub struct ConsultSupervisedWorkers(pub Arc<Agency>);

#[derive(Deserialize, JsonSchema)]
pub struct Arguments {
    objective: String,
    /// 1 to 5, with tasks that do not depend on each other.
    workers: Vec<Worker>,
    /// Of correction; 3 at most.
    rounds: Option<u32>,
}

#[derive(Deserialize, JsonSchema)]
struct Worker {
    name: String,
    task: String,
    /// From search_skill.
    skill: Option<String>,
}

#[derive(Deserialize)]
struct Verdict {
    rework: Vec<Objection>,
}

#[derive(Deserialize)]
struct Objection {
    /// From 1.
    worker: usize,
    problem: String,
}

struct Desk {
    agent: Agent,
    task: String,
    /// Or why there is none.
    work: Result<String, String>,
    /// The critic has not seen this version.
    is_new: bool,
}

impl Tool for ConsultSupervisedWorkers {
    type Arguments = Arguments;

    const NAME: &'static str = "consult_supervised_workers";
    const ACTIONS: Actions = ONLY_INSIDE;
    const ERRORS_MAY_QUOTE: bool = false;
    const DESCRIPTION: &'static str = "Has workers do the parts of a large job in parallel, \
        under a critic who sends faulty work back, and returns the merged result.";
    const TIME_LIMIT: Duration = Duration::from_hours(2);
    const FOR_AGENTS: bool = false;

    fn conduct(&self, arguments: &Arguments) -> Conduct {
        Conduct::inside(
            Effect::Idempotent,
            abridge(arguments.objective.lines().next().unwrap_or_default(), 80),
        )
        .reading(crate::agency::reports())
    }

    async fn run(
        &self,
        context: &Context,
        Arguments { objective, workers, rounds }: Arguments,
    ) -> Result<Output, ToolError> {
        let rounds = rounds.unwrap_or(MOST_ROUNDS);
        if !(1..=MOST_WORKERS).contains(&workers.len()) || rounds > MOST_ROUNDS {
            return Err(ToolError::new(
                "A team has 1 to 5 workers, and 3 rounds of correction at most.",
            ));
        }
        let mut profiles = Vec::new();
        for Worker { name, skill, .. } in &workers {
            profiles.push(self.0.profile(context, name, None, skill.as_deref()).await?);
        }
        let mut crew = Crew::open(&self.0, context, MissionKind::Team, &objective).await?;
        let mut desks = Vec::new();
        for (place, (profile, worker)) in profiles.into_iter().zip(workers).enumerate() {
            let agent = crew.seat(&format!("worker {place}"), profile).await?;
            desks.push(Desk { agent, task: worker.task, work: Err(String::new()), is_new: true });
        }

        let language = context.scope.language();
        crew.status(&say!(language, en: "The workers are at their tasks", fr: "Les agents sont à leur tâche"));
        let first = |(place, desk): (usize, &Desk)| {
            (place, format!("# Objectif commun\n\n{objective}\n\n# Ta part\n\n{}", desk.task))
        };
        let tasks = desks.iter().enumerate().map(first).collect();
        work(&mut crew, &mut desks, "work", tasks).await;
        if desks.iter().all(|desk| desk.work.is_err()) {
            return Ok(Output {
                is_error: true,
                ..crew.conclude(format!("No worker finished.\n{}", laid_out(&desks, |_| true)))
            });
        }

        let critic = Profile {
            level: Level::Prometheus,
            thinking: Some(Thinking::High),
            wants_json: true,
            ..Profile::without_tools(
                &say!(language, en: "Critic", fr: "Critique"),
                include_str!("../prompts/critic.md"),
            )
        };
        let critic = crew.seat("critic", critic).await?;
        let mut round = 0;
        let review = loop {
            crew.status(&say!(language, en: "The critic reviews the work", fr: "Le critique relit le travail"));
            let objections =
                match criticise(&mut crew, &critic, &mut desks, &objective, round).await {
                    Ok(objections) => objections,
                    Err(cause) => {
                        break format!(
                            "The critic gave no verdict, so the last work is unchecked. {cause}"
                        );
                    }
                };
            if objections.is_empty() {
                break format!(
                    "The critic accepts the work. {} of {rounds} rounds of correction are left.",
                    rounds - round
                );
            }
            if round == rounds {
                let open = objections.iter().map(|(place, problem)| {
                    format!("\n- {}: {problem}", desks[*place].agent.profile.name)
                });
                break format!(
                    "No round of correction is left, and the critic still objects:{}",
                    open.collect::<String>()
                );
            }
            round += 1;
            crew.status(&say!(language, en: "Correction {round} of {rounds}", fr: "Correction {round} sur {rounds}"));
            let rework = |(place, problem)| {
                (place, format!("{}\n{problem}", include_str!("../prompts/rework.md")))
            };
            work(
                &mut crew,
                &mut desks,
                &format!("rework {round}"),
                objections.into_iter().map(rework).collect(),
            )
            .await;
        };

        let name = say!(language, en: "Consolidation", fr: "Consolidation");
        let editor = Profile {
            thinking: Some(Thinking::Medium),
            ..Profile::without_tools(&name, include_str!("../prompts/consolidation.md"))
        };
        let (editor, all) = (crew.seat("consolidation", editor).await?, laid_out(&desks, |_| true));
        let text = match crew
            .ask(
                "consolidation",
                &editor,
                format!("# Objectif\n\n{objective}\n{all}\n# Relecture\n\n{review}"),
            )
            .await
        {
            Ok(report) => format!("{}\n\n{review}", report.text.trim()),
            Err(cause) => {
                format!("The consolidation failed. {cause} Here is each part.\n{all}\n{review}")
            }
        };
        Ok(crew.conclude(text))
    }
}

/// A correction that fails leaves the work as it was.
async fn work(crew: &mut Crew<'_>, desks: &mut [Desk], step: &str, tasks: Vec<(usize, String)>) {
    let (places, texts): (Vec<_>, Vec<_>) = tasks.into_iter().unzip();
    let reports = crew
        .ask_all(step, places.iter().map(|place| &desks[*place].agent).zip(texts).collect())
        .await;
    for (place, report) in places.into_iter().zip(reports) {
        let desk = &mut desks[place];
        desk.is_new = true;
        if report.is_ok() || desk.work.is_err() {
            desk.work = report.map(|report| report.text);
        }
    }
}

/// The places of the workers who must do their part again, each with the reason.
async fn criticise(
    crew: &mut Crew<'_>,
    critic: &Agent,
    desks: &mut [Desk],
    objective: &str,
    round: u32,
) -> Result<Vec<(usize, String)>, String> {
    let opening = match round {
        0 => format!("# Objectif\n\n{objective}\n"),
        _ => "Voici les parts corrigées. Les autres sont inchangées.\n".to_owned(),
    };
    let text = opening + &laid_out(desks, |desk| desk.is_new);
    desks.iter_mut().for_each(|desk| desk.is_new = false);
    let report = crew.ask(&format!("review {round}"), critic, text).await?;
    let verdict: Verdict =
        serde_json::from_str(&report.text).map_err(|_| "Its reply was not readable.")?;
    let mut named = HashSet::new();
    let mut objections = Vec::new();
    for Objection { worker, problem } in verdict.rework {
        if !(1..=desks.len()).contains(&worker) {
            return Err(format!("It objected to a worker {worker}, who does not exist: {problem}"));
        }
        if named.insert(worker) {
            objections.push((worker - 1, problem));
        } else if let Some((_, earlier)) =
            objections.iter_mut().find(|(place, _)| place + 1 == worker)
        {
            *earlier += &format!("\n{problem}");
        }
    }
    Ok(objections)
}

fn laid_out(desks: &[Desk], is_wanted: impl Fn(&Desk) -> bool) -> String {
    let part = |(desk, number): (&Desk, u32)| {
        let work =
            desk.work.clone().unwrap_or_else(|cause| format!("(Aucun travail rendu. {cause})"));
        format!(
            "\n# Part {number} : {}\n\nTâche : {}\n\n{}\n",
            desk.agent.profile.name,
            desk.task,
            work.trim()
        )
    };
    desks.iter().zip(1..).filter(|(desk, _)| is_wanted(desk)).map(part).collect()
}
