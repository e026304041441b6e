//! What a call of `n8n` tells the consent gate.

use echo_cortex::{
    consent::quote,
    tool::{Class, Conduct, Effect, Person},
};
use echo_shared::{abridge, first_chars, hash::Digest, language::Words, to_json, words};
use echo_store::UserStore;

use super::{Action, Arguments, Target};
use crate::{
    design::is_clock,
    error::Result,
    records::{templates, workflows},
};

pub(super) fn of(Arguments { action, id, reach, .. }: &Arguments) -> Conduct {
    let (class, effect) = match action {
        Action::Guide | Action::List | Action::Show | Action::SearchHub => {
            (Class::Inside, Effect::Read)
        }
        // A repair stays within what the user has approved, and there is nobody to ask.
        Action::Save | Action::Repair => (Class::Inside, Effect::Effect),
        Action::Run => (Class::Outward, Effect::Effect),
        Action::Deploy | Action::Pause => (Class::Instruction, Effect::Idempotent),
        Action::Remove => (Class::Destructive, Effect::Idempotent),
    };
    // Neither action does anything unless `reach` is the workflow's own.
    let starts_it = matches!(action, Action::Run | Action::Deploy);
    let escapes_echo = reach.hands_over_a_secret() || reach.has_unguarded_node();
    let person = (starts_it && escapes_echo).then_some(Person::Approval);
    let id = abridge(id.as_deref().unwrap_or_default(), 60);
    let summary = format!("{} {id}", <&str>::from(action));
    Conduct { person, ..Conduct::new(class, effect, summary.trim_end()) }
        .reading(words!(en: "a workflow or its result", fr: "un workflow ou son résultat"))
}

/// Names the workflow. A grant holds for it only as it is now.
pub(super) async fn with_workflow(
    store: &UserStore,
    arguments: &Arguments,
    mut conduct: Conduct,
) -> Result<Conduct> {
    let name = match (arguments.action, Target::parse(arguments.id.as_deref())) {
        (Action::Save, Ok(Target::Template(name))) => {
            let shown = quote(&name);
            if store.read(move |space| templates::find(space, &name)).await?.is_some() {
                conduct.class = Class::Destructive;
                conduct = conduct.doing(words!(en: "replace your workflow template {shown}", fr: "remplacer votre modèle de workflow {shown}"));
            }
            return Ok(conduct);
        }
        _ if conduct.class == Class::Inside => return Ok(conduct),
        (_, Ok(Target::Workflow(id))) => {
            let workflow = store.read(move |space| workflows::find(space, id)).await?;
            let version = Digest::of(to_json(&workflow.as_ref().map(|it| &it.draft))).to_string();
            conduct.coverage.action = format!("run {id} {}", first_chars(&version, 32));
            workflow.map_or(id.to_string(), |workflow| workflow.name().to_owned())
        }
        _ => arguments.id.clone().unwrap_or_default(),
    };
    let mut conduct = conduct.doing(deed(arguments.action, &quote(&name)));
    for line in arguments.reach.clone().into_lines() {
        let (label, value) = explained(&line);
        conduct.coverage.destinations.insert(line.clone());
        conduct = conduct.showing(label, Some(value));
    }
    let payload = (!arguments.payload.is_empty()).then(|| to_json(&arguments.payload));
    Ok(conduct.showing(words!(en: "It is given", fr: "Il reçoit"), payload))
}

fn deed(action: Action, name: &str) -> Words {
    match action {
        Action::Deploy => {
            words!(en: "leave the workflow {name} running by itself", fr: "laisser le workflow {name} tourner tout seul")
        }
        Action::Pause => {
            words!(en: "pause the workflow {name}", fr: "mettre en pause le workflow {name}")
        }
        Action::Remove => {
            words!(en: "delete the workflow {name}", fr: "supprimer le workflow {name}")
        }
        _ => {
            words!(en: "run the workflow {name} as it is now", fr: "exécuter le workflow {name} tel qu'il est")
        }
    }
}

/// A line of a workflow's reach, under a label that says what it means.
fn explained(line: &str) -> (Words, &str) {
    let label = match line.split(' ').next().unwrap_or_default() {
        "GET" | "HEAD" => words!(en: "It can read from a site", fr: "Il peut lire sur un site"),
        "send" => {
            words!(en: "It can use one of your secrets", fr: "Il peut utiliser un de vos secrets")
        }
        "give" => {
            words!(en: "n8n will hold one of your secrets", fr: "n8n détiendra un de vos secrets")
        }
        "ask" => {
            words!(en: "It can use the model, at your expense", fr: "Il peut utiliser le modèle, à vos frais")
        }
        "run" if line.split(' ').nth(2).is_some_and(is_clock) => {
            words!(en: "It starts on a schedule", fr: "Il démarre selon un horaire")
        }
        "run" => {
            words!(en: "It has a step that ECHO cannot check, with its own access to the network and to files", fr: "Il a une étape qu'ECHO ne peut pas contrôler, avec son propre accès au réseau et aux fichiers")
        }
        _ => words!(en: "It can send data to a site", fr: "Il peut envoyer des données à un site"),
    };
    (label, line)
}
