//! The question that an answer ends on.

use echo_shared::{
    first_chars,
    language::{Language, Words},
    say, words,
};
use echo_store::{
    MessageId,
    permissions::{Grant, Permission, Routine},
};
use serde::{Deserialize, Serialize};

use super::{
    Offer, View, labelled_arguments, quote,
    wording::{self, SHOWN_CHARS, visible},
};
use crate::{
    markdown::{QUESTION_HEADINGS, QUESTION_SIGN},
    tool::{Conduct, Person},
};

const SHORT_VALUE_CHARS: usize = 120;

/// It is a stored format.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Question {
    /// The answer that asked it. A copy of the chat keeps this, so that one yes is used once.
    pub id: Option<MessageId>,
    /// The calls of the open step that wait for the reply.
    pub calls: Vec<usize>,
    /// The reply is free text for a tool, rather than a yes or a no.
    pub is_free: bool,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub text: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub options: Vec<String>,
    /// What "always" would allow.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub offers: Vec<Grant>,
    /// The rules that "confirm" would bring into force, and that "always" would replace.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unconfirmed: Vec<Permission>,
}

/// A call that waits for a person.
pub(crate) struct Waiting {
    pub index: usize,
    pub tool: String,
    pub arguments: String,
    pub conduct: Conduct,
    pub offer: Offer,
}

impl Question {
    /// The first of these calls that asks the user something in the model's own words.
    pub fn free(waiting: &[Waiting]) -> Option<Self> {
        waiting.iter().find_map(|call| {
            let Some(Person::Input { question, options }) = call.conduct.person.clone() else {
                return None;
            };
            Some(Self {
                calls: vec![call.index],
                is_free: true,
                text: question,
                options,
                ..Self::default()
            })
        })
    }

    /// A free question, for a client that has only text.
    pub fn with_options(&self) -> String {
        let numbered =
            self.options.iter().zip(1..).map(|(option, number)| format!("\n{number}. {option}"));
        let gap = if self.options.is_empty() { "" } else { "\n" };
        format!("{}{gap}{}", self.text, numbered.collect::<String>())
    }

    /// One question for all the calls that wait.
    pub fn approval(
        id: MessageId,
        waiting: &[Waiting],
        view: &View<'_>,
        routine: Option<&Routine>,
        language: Language,
    ) -> Self {
        let mut question = Self { id: Some(id), ..Self::default() };
        let mut paragraphs =
            vec![format!("{QUESTION_SIGN} **{}**", QUESTION_HEADINGS[language as usize])];
        for (place, call) in waiting.iter().enumerate() {
            question.calls.push(call.index);
            push_new(&mut question.offers, call.offer.grant.clone());
            push_new(&mut question.unconfirmed, call.offer.unconfirmed.clone());
            paragraphs.extend(describe(call, place > 0, language));
        }
        if view.has_outside && waiting.iter().any(|call| call.conduct.person.is_none()) {
            paragraphs.push(reason(&view.sources(), language));
        }
        paragraphs.push(question.choices(routine, language));
        paragraphs.extend(question.earlier_rules(language));
        question.text = paragraphs.join("\n\n");
        question
    }

    fn choices(&self, routine: Option<&Routine>, language: Language) -> String {
        let choices =
            say!(language, en: "Reply **yes** or **no**", fr: "Répondez **oui** ou **non**");
        if self.offers.is_empty() {
            return choices + ".";
        }
        let granted = self.offers.iter().map(|grant| grant.words.said_in(language));
        let granted = Vec::from_iter(granted).join(&say!(language, en: "; and ", fr: " ; et "));
        let always = match routine.map(|routine| quote(&routine.name)) {
            Some(name) => say!(language,
                en: ", or **always** to let the scheduled task {name}, and nothing else, {granted} without asking again.",
                fr: ", ou **toujours** pour laisser la tâche planifiée {name}, et elle seule, {granted} sans redemander."),
            None => say!(language,
                en: ", or **always** to let ECHO {granted} without asking again, whatever the text sent.",
                fr: ", ou **toujours** pour laisser ECHO {granted} sans redemander, quel que soit le texte envoyé."),
        };
        choices + &always
    }

    fn earlier_rules(&self, language: Language) -> Option<String> {
        let rules = self.unconfirmed.iter().map(|Permission { tool, host, .. }| match host {
            Some(host) => format!("{} → {}", quote(tool), quote(host)),
            None => quote(tool),
        });
        let rules = Some(Vec::from_iter(rules).join(", ")).filter(|rules| !rules.is_empty())?;
        let mut words = say!(language,
            en: "Before ECHO was upgraded, you had allowed every use of {rules}. That rule is on hold. Reply **confirm** to go ahead and keep it whole.",
            fr: "Avant la mise à jour d'ECHO, vous aviez autorisé tout usage de {rules}. Cette règle est suspendue. Répondez **confirmer** pour continuer et la garder entière.");
        if !self.offers.is_empty() {
            words += &say!(language,
                en: " Replying “always” replaces it with the narrower permission above.",
                fr: " Répondre « toujours » la remplace par l'autorisation plus étroite ci-dessus.");
        }
        Some(words)
    }
}

fn push_new<T: PartialEq>(items: &mut Vec<T>, item: Option<T>) {
    let item = item.filter(|item| !items.contains(item));
    items.extend(item);
}

fn describe(call: &Waiting, follows_another: bool, language: Language) -> Vec<String> {
    let Waiting { tool, conduct, .. } = call;
    let deed = wording::of_call(tool, conduct, language);
    let mut paragraphs = vec![match follows_another {
        false => say!(language, en: "ECHO is about to {deed}.", fr: "ECHO s'apprête à {deed}."),
        true => say!(language, en: "It will also {deed}.", fr: "Il va aussi {deed}."),
    }];
    let details = match conduct.wording.deed {
        Some(_) => conduct.wording.details.clone(),
        None => match serde_json::from_str(&call.arguments) {
            Ok(arguments) => labelled_arguments(&arguments),
            Err(_) => vec![(words!(en: "Details", fr: "Détails"), call.arguments.clone())],
        },
    };
    let limit = if conduct.class.is_shown_whole() { usize::MAX } else { SHOWN_CHARS };
    paragraphs.extend(details.iter().map(|(label, value)| detail(label, value, limit, language)));
    paragraphs
}

fn detail(label: &Words, value: &str, limit: usize, language: Language) -> String {
    let label = label.said_in(language);
    let label = say!(language, en: "{label}:", fr: "{label} :");
    if value.chars().count() <= SHORT_VALUE_CHARS && !value.contains('\n') {
        return format!("{label} {}", quote(value));
    }
    let start = first_chars(value, limit);
    // Indented, so that it is shown as code whatever it holds. Blank lines could push the rest away.
    let shown = visible(start);
    let lines = shown.lines().filter(|line| !line.trim().is_empty());
    let mut words = label + "\n" + &String::from_iter(lines.map(|line| format!("\n    {line}")));
    let hidden = value[start.len()..].chars().count();
    if hidden > 0 {
        words += &say!(language,
            en: "\n\n({hidden} more characters, which the cockpit shows.)",
            fr: "\n\n({hidden} caractères de plus, que le cockpit montre.)");
    }
    words
}

fn reason(sources: &[Words], language: Language) -> String {
    let sources = Vec::from_iter(sources.iter().map(|source| source.said_in(language))).join(", ");
    if sources.is_empty() {
        return say!(language,
            en: "ECHO asks because this chat holds text that you did not write, which could be trying to steer it.",
            fr: "ECHO demande parce que cette discussion contient du texte qui n'est pas de vous, et qui pourrait chercher à le manipuler.");
    }
    say!(language,
        en: "ECHO asks because it has read text that you did not write, which could be trying to steer it: {sources}.",
        fr: "ECHO demande parce qu'il a lu du texte qui n'est pas de vous, et qui pourrait chercher à le manipuler : {sources}.")
}
