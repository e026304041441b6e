//! Which calls need a person's yes, how ECHO asks, and how it reads the reply.
//!
//! The question is written by code from the call's own arguments, and the reply is taken only
//! from the user's next message. Nothing that the model writes is ever read as consent.

use echo_shared::{abridge, draft::Message, language::Language, say};
use echo_store::permissions::{Permission, Rule};
use serde::{Deserialize, Serialize};

use crate::tool::{Conduct, Person};

/// What holds where the user has set no rule.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, strum::EnumString, strum::Display)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Policy {
    Allow,
    /// A sensitive call needs a yes once the turn has read outside content.
    #[default]
    Guarded,
    /// A sensitive call always needs a yes.
    Ask,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Gate {
    pub policy: Policy,
    pub permissions: Vec<Permission>,
}

impl Gate {
    pub fn rule_for(&self, tool: &str, conduct: &Conduct, follows_outside: bool) -> Rule {
        let rule_on = |host: Option<&str>| {
            let applies = |permission: &&Permission| {
                permission.tool == tool && permission.host.as_deref() == host
            };
            self.permissions.iter().rfind(applies).map(|permission| permission.rule)
        };
        let (for_tool, for_host) = (rule_on(None), rule_on(conduct.host.as_deref()));
        if [for_tool, for_host].contains(&Some(Rule::Deny)) {
            return Rule::Deny;
        }
        if conduct.person.is_some() {
            return Rule::Ask;
        }
        for_host.or(for_tool).unwrap_or(match self.policy {
            Policy::Ask if conduct.is_sensitive => Rule::Ask,
            Policy::Guarded if conduct.is_sensitive && follows_outside => Rule::Ask,
            _ => Rule::Allow,
        })
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Question {
    /// The calls of the open step that wait for the reply.
    pub calls: Vec<usize>,
    /// The reply is free text for a tool, rather than a yes or a no.
    pub is_free: bool,
    /// The tools and hosts that "always" would allow.
    pub grants: Vec<(String, Option<String>)>,
    /// Of a free question.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub text: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub options: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Reply {
    Yes,
    Always,
    No,
    Text(String),
}

/// A call that waits for a person.
pub(crate) struct Waiting {
    pub index: usize,
    pub tool: String,
    pub arguments: String,
    pub conduct: Conduct,
}

impl Question {
    /// The next question for these calls, and its words. All approvals are asked at once.
    pub fn about(waiting: &[Waiting], language: Language) -> (Self, String) {
        for call in waiting {
            if let Some(Person::Input { question, options }) = &call.conduct.person {
                let numbered =
                    options.iter().zip(1..).map(|(option, number)| format!("\n{number}. {option}"));
                let gap = if options.is_empty() { "" } else { "\n" };
                let words = format!("{question}{gap}{}", numbered.collect::<String>());
                let (text, options) = (question.clone(), options.clone());
                let calls = vec![call.index];
                return (Self { calls, is_free: true, grants: Vec::new(), text, options }, words);
            }
        }
        let may_be_granted = waiting.iter().filter(|call| call.conduct.person.is_none());
        let mut grants: Vec<_> =
            may_be_granted.map(|call| (call.tool.clone(), call.conduct.host.clone())).collect();
        grants.sort();
        grants.dedup();
        let question = Self {
            calls: waiting.iter().map(|call| call.index).collect(),
            grants,
            ..Self::default()
        };
        let words = question.approval_words(waiting, language);
        (question, words)
    }

    fn approval_words(&self, waiting: &[Waiting], language: Language) -> String {
        let mut words = say!(language,
            en: "**ECHO needs your approval to run this:**\n\n",
            fr: "**ECHO a besoin de votre accord pour lancer ceci :**\n\n");
        for call in waiting {
            // Indented, so that it is shown as code whatever it holds.
            words += &format!("    {} {}\n\n", call.tool, on_one_line(&call.arguments, language));
        }
        words += &say!(language, en: "Reply **yes** or **no**", fr: "Répondez **oui** ou **non**");
        if !self.grants.is_empty() {
            let named = self.grants.iter().map(|(tool, host)| match host {
                Some(host) => format!("`{tool}` → `{host}`"),
                None => format!("`{tool}`"),
            });
            let named = named.collect::<Vec<_>>().join(", ");
            words += &say!(language,
                en: ", or **always** to allow {named} from now on",
                fr: ", ou **toujours** pour autoriser désormais {named}");
        }
        words + "."
    }

    /// `None` if the message is not a reply: the calls are then dropped, and it is a new request.
    pub fn read_reply(&self, message: &Message) -> Option<Reply> {
        if !message.attachments.is_empty() {
            return None;
        }
        if self.is_free {
            return Some(Reply::Text(message.text.trim().to_owned()));
        }
        let is_decoration =
            |character: char| character.is_whitespace() || ".!*".contains(character);
        match message.text.trim_matches(is_decoration).to_lowercase().replace('’', "'").as_str() {
            "yes" | "y" | "ok" | "yes please" | "yes, please" | "oui" | "o" | "d'accord" => {
                Some(Reply::Yes)
            }
            "always" | "always for this host" | "toujours" => Some(Reply::Always),
            "no" | "n" | "no thanks" | "non" | "non merci" => Some(Reply::No),
            _ => None,
        }
    }

    pub fn granted_by(&self, reply: &Reply) -> Vec<Permission> {
        let allow = |(tool, host): &(String, Option<String>)| Permission {
            tool: tool.clone(),
            host: host.clone(),
            rule: Rule::Allow,
        };
        self.grants.iter().filter(|_| *reply == Reply::Always).map(allow).collect()
    }
}

/// Long values are cut one by one, so that a long body cannot push the address out of sight.
fn on_one_line(arguments: &str, language: Language) -> String {
    const SHOWN_CHARS: usize = 2000;
    let fields: serde_json::Map<_, _> = serde_json::from_str(arguments).unwrap_or_default();
    let shown = fields.iter().map(|(name, value)| {
        let value = value.to_string();
        let hidden = value.chars().count().saturating_sub(SHOWN_CHARS);
        let more =
            say!(language, en: " ({hidden} more characters)", fr: " ({hidden} caractères de plus)");
        format!(
            "{}={}{}",
            name.escape_debug(),
            abridge(&value, SHOWN_CHARS),
            if hidden > 0 { &more } else { "" }
        )
    });
    shown.collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use echo_shared::draft::Role;

    use super::*;
    use crate::tool::Effect;

    fn post_to(host: &str) -> Conduct {
        Conduct {
            is_sensitive: true,
            host: Some(host.into()),
            ..Conduct::new(Effect::Effect, "POST")
        }
    }

    fn gate(policy: Policy, rules: &[(Option<&str>, Rule)]) -> Gate {
        let permission = |(host, rule): &(Option<&str>, Rule)| Permission {
            tool: "send".into(),
            host: host.map(Into::into),
            rule: *rule,
        };
        Gate { policy, permissions: rules.iter().map(permission).collect() }
    }

    #[test]
    fn the_policy_decides_where_the_user_has_not() {
        let read = Conduct::new(Effect::Read, "GET");
        for (policy, before, after) in [
            (Policy::Allow, Rule::Allow, Rule::Allow),
            (Policy::Guarded, Rule::Allow, Rule::Ask),
            (Policy::Ask, Rule::Ask, Rule::Ask),
        ] {
            let gate = gate(policy, &[]);
            assert_eq!(gate.rule_for("send", &post_to("a"), false), before);
            assert_eq!(gate.rule_for("send", &post_to("a"), true), after);
            assert_eq!(gate.rule_for("send", &read, true), Rule::Allow);
        }
    }

    #[test]
    fn a_host_s_rule_beats_the_tool_s_but_never_a_denial_or_a_confirmation() {
        let allowed = gate(Policy::Allow, &[(None, Rule::Ask), (Some("a"), Rule::Allow)]);
        assert_eq!(allowed.rule_for("send", &post_to("a"), true), Rule::Allow);
        assert_eq!(allowed.rule_for("send", &post_to("b"), false), Rule::Ask);
        let confirmed = Conduct { person: Some(Person::Approval), ..post_to("a") };
        assert_eq!(allowed.rule_for("send", &confirmed, false), Rule::Ask);
        let denied = gate(Policy::Allow, &[(None, Rule::Deny), (Some("a"), Rule::Allow)]);
        assert_eq!(denied.rule_for("send", &post_to("a"), false), Rule::Deny);
    }

    #[test]
    fn only_a_bare_yes_is_consent() {
        let question = Question { calls: vec![0], ..Question::default() };
        let reply = |text| question.read_reply(&Message::new(Role::User, text));
        assert_eq!(reply(" Oui ! "), Some(Reply::Yes));
        assert_eq!(reply("NO."), Some(Reply::No));
        for text in ["yes, but to another address", "not yes", "oui ?", "yesterday"] {
            assert_eq!(reply(text), None, "{text}");
        }
    }
}
