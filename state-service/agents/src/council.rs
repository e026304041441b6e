//! `consult_council`: experts answer apart, read each other without names, and answer again.

use std::{sync::Arc, time::Duration};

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

const USUAL_ROUNDS: u32 = 3;
const CALLS_PER_ROUND: u32 = 3;

pub struct ConsultCouncil(pub Arc<Agency>);

#[derive(Deserialize, JsonSchema)]
pub struct Arguments {
    /// With all the facts: the experts see nothing of this chat.
    question: String,
    /// 2 to 5, with different outlooks.
    experts: Vec<Expert>,
    /// 2 to 5; 3 by default.
    rounds: Option<u32>,
}

#[derive(Deserialize, JsonSchema)]
struct Expert {
    name: String,
    role: Option<String>,
    /// From search_skill.
    skill: Option<String>,
}

/// An expert, and where it stands.
struct Seat {
    agent: Agent,
    view: Option<String>,
    /// The round at which it dropped out, and why.
    failure: Option<(u32, String)>,
}

impl Tool for ConsultCouncil {
    type Arguments = Arguments;

    const NAME: &'static str = "consult_council";
    const ACTIONS: Actions = ONLY_INSIDE;
    const ERRORS_MAY_QUOTE: bool = false;
    const DESCRIPTION: &'static str = "Has experts debate a hard or contested question over \
        several rounds, and returns a synthesis with the dissent. Slow and costly.";
    const TIME_LIMIT: Duration = Duration::from_hours(2);
    const FOR_AGENTS: bool = false;

    fn conduct(&self, arguments: &Arguments) -> Conduct {
        Conduct::inside(
            Effect::Idempotent,
            abridge(arguments.question.lines().next().unwrap_or_default(), 80),
        )
        .reading(crate::agency::reports())
    }

    async fn run(
        &self,
        context: &Context,
        Arguments { question, experts, rounds }: Arguments,
    ) -> Result<Output, ToolError> {
        let rounds = rounds.unwrap_or(USUAL_ROUNDS);
        if !(2..=5).contains(&experts.len()) || !(2..=5).contains(&rounds) {
            return Err(ToolError::new("A council has 2 to 5 experts, and 2 to 5 rounds."));
        }
        let mut profiles = Vec::new();
        for Expert { name, role, skill } in &experts {
            let brief = format!(
                "Spécialité : {name}. {}\n\n{}",
                role.as_deref().unwrap_or_default(),
                include_str!("../prompts/expert.md")
            );
            let profile = self.0.profile(context, name, Some(&brief), skill.as_deref()).await?;
            profiles.push(Profile { most_calls: CALLS_PER_ROUND, ..profile });
        }
        let mut crew = Crew::open(&self.0, context, MissionKind::Council, &question).await?;
        let mut seats = Vec::new();
        for (place, profile) in profiles.into_iter().enumerate() {
            seats.push(Seat {
                agent: crew.seat(&format!("expert {place}"), profile).await?,
                view: None,
                failure: None,
            });
        }

        let language = context.scope.language();
        for round in 1..=rounds {
            crew.status(&say!(language, en: "The council sits: round {round} of {rounds}", fr: "Le conseil siège : tour {round} sur {rounds}"));
            hold_round(&mut crew, &mut seats, &question, round, rounds).await;
            // With one view there is nothing to debate.
            if seats.iter().filter(|seat| seat.view.is_some()).count() < 2 {
                break;
            }
        }
        let absences = absences(&seats);
        if seats.iter().all(|seat| seat.view.is_none()) {
            return Ok(Output {
                is_error: true,
                ..crew.conclude(format!("No expert answered.{absences}"))
            });
        }

        crew.status(&say!(language, en: "The council's synthesis is being written", fr: "La synthèse du conseil est en cours"));
        let name = say!(language, en: "Synthesis", fr: "Synthèse");
        let chair = Profile {
            level: Level::Prometheus,
            thinking: Some(Thinking::High),
            ..Profile::without_tools(&name, include_str!("../prompts/synthesis.md"))
        };
        let (chair, views) = (crew.seat("synthesis", chair).await?, signed_views(&seats));
        let text = match crew
            .ask("synthesis", &chair, format!("# Question\n\n{question}\n{views}{absences}"))
            .await
        {
            Ok(report) => format!("{}{absences}", report.text.trim()),
            Err(cause) => format!(
                "The synthesis failed. {cause} Here are the experts' last views.\n{views}{absences}"
            ),
        };
        Ok(crew.conclude(text))
    }
}

async fn hold_round(
    crew: &mut Crew<'_>,
    seats: &mut [Seat],
    question: &str,
    round: u32,
    rounds: u32,
) {
    let present: Vec<_> =
        (0..seats.len()).filter(|place| seats[*place].failure.is_none()).collect();
    let task = |place: &usize| {
        let text = match round {
            1 => format!(
                "{}\n# Question\n\n{question}",
                include_str!("../prompts/round-analysis.md")
            ),
            _ if round < rounds => format!(
                "{}{}",
                include_str!("../prompts/round-dialectic.md"),
                others_views(seats, *place)
            ),
            _ => format!(
                "{}{}",
                include_str!("../prompts/round-answer.md"),
                others_views(seats, *place)
            ),
        };
        (&seats[*place].agent, format!("Tour {round} sur {rounds}. {text}"))
    };
    let reports = crew.ask_all(&format!("round {round}"), present.iter().map(task).collect()).await;
    for (place, report) in present.into_iter().zip(reports) {
        match report {
            Ok(report) => seats[place].view = Some(report.text),
            Err(cause) => seats[place].failure = Some((round, cause)),
        }
    }
}

/// Under letters, and in an order of the reader's own, so that no view weighs by its author or
/// by its place.
fn others_views(seats: &[Seat], reader: usize) -> String {
    let others = seats[reader + 1..].iter().chain(&seats[..reader]);
    let views =
        others.filter_map(|seat| Some(unsigned(seat.view.as_deref()?, &seat.agent.profile.name)));
    views
        .zip('A'..)
        .map(|(view, letter)| format!("\n# Avis {letter}\n\n{}\n", view.trim()))
        .collect()
}

/// Takes out the author's name where it stands as a word of its own.
fn unsigned(view: &str, name: &str) -> String {
    let (mut unsigned, mut copied) = (String::new(), 0);
    for (start, _) in view.match_indices(name).filter(|_| name.chars().count() > 2) {
        let end = start + name.len();
        let neighbours = [view[..start].chars().next_back(), view[end..].chars().next()];
        if !neighbours.into_iter().flatten().any(char::is_alphanumeric) {
            unsigned += &view[copied..start];
            unsigned += "[…]";
            copied = end;
        }
    }
    unsigned + &view[copied..]
}

fn signed_views(seats: &[Seat]) -> String {
    let signed = |seat: &Seat| {
        Some(format!("\n# {}\n\n{}\n", seat.agent.profile.name, seat.view.as_deref()?.trim()))
    };
    seats.iter().filter_map(signed).collect()
}

fn absences(seats: &[Seat]) -> String {
    let absence = |seat: &Seat| {
        let (round, cause) = seat.failure.as_ref()?;
        Some(format!("\n\n{:?} dropped out at round {round}. {cause}", seat.agent.profile.name))
    };
    seats.iter().filter_map(absence).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_name_is_taken_out_only_as_a_word() {
        assert_eq!(
            super::unsigned("As Law, I say: Lawful. Law", "Law"),
            "As […], I say: Lawful. […]"
        );
    }
}
