//! The Identity Vault as the model has it: names and hosts, never a value.

use std::collections::BTreeMap;

use echo_cortex::consent::quote;
use echo_cortex::tool::{
    Actions, Class, Conduct, Context, Effect, ONLY_INSIDE, Output, Row, Tool, ToolError,
};
use echo_shared::words;
use echo_shared::{
    error::ApiError,
    secret::{PLACEHOLDER_END, Secret, placeholder},
};
use echo_store::secrets::{SecretKind, SecretLabel};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::net::HostPattern;

/// A shorter value would be masked in ordinary text.
const SHORTEST_VALUE: usize = 4;
const LONGEST_VALUE: usize = 16 << 10;
const MOST_HOSTS: usize = 32;
const LONGEST_DESCRIPTION: usize = 500;

/// Checks what a person wants to store, and gives the label to store it under.
pub fn vault_entry(
    name: &str,
    value: &Secret,
    hosts: &[String],
    description: &str,
) -> Result<SecretLabel, ApiError> {
    if !is_name(name) {
        return Err(ApiError::invalid(
            "name",
            "use 1 to 64 letters, digits and single inner `_` or `-`, like CRM_TOKEN.",
        )
        .or_french(
            "Le nom prend 1 à 64 lettres et chiffres, séparés par `_` ou `-` : CRM_TOKEN.",
        ));
    }
    if value.expose().trim().chars().count() < SHORTEST_VALUE
        || value.expose().len() > LONGEST_VALUE
    {
        return Err(ApiError::invalid(
            "value",
            format!("it must have from {SHORTEST_VALUE} characters to 16 KiB."),
        )
        .or_french(format!("La valeur doit faire de {SHORTEST_VALUE} caractères à 16 Kio.")));
    }
    if !(1..=MOST_HOSTS).contains(&hosts.len()) {
        return Err(ApiError::invalid(
            "hosts",
            format!("name 1 to {MOST_HOSTS} hosts that may receive the secret."),
        )
        .or_french(format!("Nommez 1 à {MOST_HOSTS} hôtes qui peuvent recevoir le secret.")));
    }
    if description.chars().count() > LONGEST_DESCRIPTION || description.contains(value.expose()) {
        let problem = format!(
            "the model reads it: use at most {LONGEST_DESCRIPTION} characters, and leave the value out."
        );
        return Err(ApiError::invalid("description", problem).or_french(format!("Le modèle lit la description : {LONGEST_DESCRIPTION} caractères au plus, sans la valeur.")));
    }
    let hosts =
        hosts.iter().map(|host| host.parse::<HostPattern>().map(|pattern| pattern.to_string()));
    Ok(SecretLabel {
        hosts: hosts.collect::<Result<_, _>>().map_err(|problem| {
            ApiError::invalid("hosts", problem).or_french(
                "Écrivez un hôte ainsi : api.example.org, *.example.org ou 10.0.0.5:8080.",
            )
        })?,
        description: description.to_owned(),
        ..SecretLabel::new(SecretKind::Vault, name.to_ascii_uppercase())
    })
}

fn is_name(name: &str) -> bool {
    let is_allowed =
        |character: char| character.is_ascii_alphanumeric() || "_-".contains(character);
    let has_clear_ends = !name.contains(PLACEHOLDER_END) && name.trim_matches(['_', '-']) == name;
    (1..=64).contains(&name.len()) && name.chars().all(is_allowed) && has_clear_ends
}

/// The user may paste this into a shell, so only a valid name and valid hosts go into it.
pub(super) fn how_to_store(name: &str, hosts: &[String]) -> String {
    let name = if is_name(name) { name.to_ascii_uppercase() } else { "NAME".to_owned() };
    let is_plain =
        |host: &&String| host.chars().all(|c| c.is_ascii_alphanumeric() || ".-:".contains(c));
    let mut flags: String =
        hosts.iter().filter(is_plain).map(|host| format!(" --host {host}")).collect();
    if flags.is_empty() {
        flags = " --host HOST".to_owned();
    }
    format!(
        "Never ask for its value in the chat. Tell the user to store it themselves, in the \
         cockpit or with `echod vault set {name}{flags}` or `PUT /api/vault/{name}`, and to say when that is done."
    )
}

pub struct ListIdentitiesServices;

#[derive(Deserialize, JsonSchema)]
pub struct NoArguments {}

impl Tool for ListIdentitiesServices {
    type Arguments = NoArguments;

    const NAME: &'static str = "list_identities_services";
    const ACTIONS: Actions = ONLY_INSIDE;
    const DESCRIPTION: &'static str =
        "Lists the hosts for which the user has secrets in the vault, with their names.";

    fn conduct(&self, _: &NoArguments) -> Conduct {
        Conduct::inside(Effect::Read, "")
    }

    async fn run(&self, context: &Context, _: NoArguments) -> Result<Output, ToolError> {
        let mut names_by_host: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        for label in context.secrets.vault().iter().map(|secret| &secret.label) {
            for host in &label.hosts {
                names_by_host.entry(host).or_default().push(&label.name);
            }
        }
        Ok(Output::json(&names_by_host))
    }
}

pub struct ListIdentities;

#[derive(Deserialize, JsonSchema)]
pub struct ListArguments {
    /// Part of a host or of a name. All secrets without it.
    service: Option<String>,
}

#[derive(Serialize)]
struct Identity<'a> {
    write: String,
    hosts: &'a [String],
    description: &'a str,
}

impl Tool for ListIdentities {
    type Arguments = ListArguments;

    const NAME: &'static str = "list_identities";
    const ACTIONS: Actions = ONLY_INSIDE;
    const DESCRIPTION: &'static str =
        "Lists the vault's secrets: how to write each, its hosts and its purpose. Never a value.";

    fn conduct(&self, _: &ListArguments) -> Conduct {
        Conduct::inside(Effect::Read, "")
    }

    async fn run(&self, context: &Context, arguments: ListArguments) -> Result<Output, ToolError> {
        let wanted = arguments.service.unwrap_or_default().to_lowercase();
        let is_wanted = |label: &&SecretLabel| {
            label
                .hosts
                .iter()
                .chain([&label.name])
                .any(|text| text.to_lowercase().contains(&wanted))
        };
        let labels = context.secrets.vault().iter().map(|secret| &secret.label).filter(is_wanted);
        let identities: Vec<_> = labels
            .map(|label| Identity {
                write: placeholder(&label.name),
                hosts: &label.hosts,
                description: &label.description,
            })
            .collect();
        if identities.is_empty() {
            return Ok(Output::text(format!(
                "There is no such secret. {}",
                how_to_store("NAME", &[])
            )));
        }
        Ok(Output::json(&identities))
    }
}

pub struct ManageIdentity;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ManageArguments {
    action: Action,
    /// Like CRM_TOKEN.
    name: String,
    /// The hosts that need the secret.
    #[serde(default)]
    hosts: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Action {
    Add,
    Update,
    Delete,
}

impl Tool for ManageIdentity {
    type Arguments = ManageArguments;

    const NAME: &'static str = "manage_identity";
    const ACTIONS: Actions =
        &[("add", &[Row::Inside]), ("update", &[Row::Inside]), ("delete", &[Row::Destructive])];
    const FOR_AGENTS: bool = false;
    const DESCRIPTION: &'static str = "For a secret that is missing or wrong, returns the steps by which the user \
        stores it. Deletes one, with the user's approval. It never takes a value.";

    fn conduct(&self, ManageArguments { action, name, .. }: &ManageArguments) -> Conduct {
        match action {
            Action::Add | Action::Update => Conduct::inside(Effect::Read, name),
            Action::Delete => {
                let secret = quote(name);
                Conduct::new(Class::Destructive, Effect::Idempotent, name)
                    .doing(words!(en: "delete your secret {secret} for good", fr: "supprimer définitivement votre secret {secret}"))
                    .needing_approval()
            }
        }
    }

    async fn run(
        &self,
        context: &Context,
        arguments: ManageArguments,
    ) -> Result<Output, ToolError> {
        if arguments.action != Action::Delete {
            return Ok(Output::text(how_to_store(&arguments.name, &arguments.hosts)));
        }
        let name = arguments.name.to_ascii_uppercase();
        let deleted =
            context.scope.store().write(move |space| space.delete_secret(SecretKind::Vault, &name));
        Ok(Output::text(if deleted.await? {
            "The secret is deleted."
        } else {
            "There is no such secret."
        }))
    }
}
