//! How a turn opens: its level, the artifacts before the user's words, and the record of what
//! its requests are built from.

use echo_engine::Family;
use echo_shared::{
    VERSION,
    draft::Draft,
    hash::Digest,
    level::{Level, ModelChoice},
    say,
};

use super::History;
use crate::{
    Scope, artifacts,
    driver::{Sealer, Speech},
    preamble::{Preamble, SMALL_WINDOW},
    record::{Break, Entry, Opening, Record},
    state::State,
    suture::Sutured,
};

fn starting_level(draft: &Draft, scope: &Scope, state: &State) -> Level {
    let wanted = match draft.model {
        ModelChoice::StartOn(level) => level,
        ModelChoice::Auto => state.chosen.unwrap_or_default(),
        ModelChoice::Local => Level::Zephyr,
    };
    wanted.min(scope.account.highest_level)
}

pub(super) fn limit_notice(draft: &Draft, scope: &Scope) -> Option<String> {
    let highest = scope.account.highest_level;
    let ModelChoice::StartOn(wanted) = draft.model else { return None };
    (wanted > highest).then(|| {
        say!(scope.language,
            en: "Your account is limited to {highest}, which answers in place of {wanted}.",
            fr: "Votre compte est limité à {highest}, qui répond à la place de {wanted}.")
    })
}

/// A `/v1` client's answer may be parsed by a program, so there the notice is a status line.
pub(super) async fn tell_of_dropped_calls(
    history: History,
    scope: &Scope,
    sealer: &mut Sealer,
    speech: &mut Speech,
) {
    let notice = say!(scope.language,
        en: "Your message was not a plain yes or no, so what was waiting for your approval was not done.",
        fr: "Votre message n'était pas un simple oui ou non : ce qui attendait votre accord n'a pas été fait.");
    if matches!(history, History::Client) {
        return speech.status(&notice, true).await;
    }
    let notice = format!("*{notice}*\n\n");
    speech.say(&notice).await;
    sealer.add(&Record::Notice(notice).into());
}

pub(super) fn preface(draft: &Draft, scope: &Scope, state: &State, turn: u32) -> Vec<Record> {
    // A small local model answers with a copy of any artifact that stands before the question.
    if scope.window < SMALL_WINDOW && scope.engine_family() != Family::Gemini {
        return vec![Record::Text(format!(
            "This message was sent on {}.",
            draft.setting.local_time
        ))];
    }
    let level = starting_level(draft, scope, state);
    let mut others =
        format!("{}{}", draft.setting.artifacts, artifacts::time(&draft.setting, turn));
    let last_version = state.last_opening.as_ref().map(|opening| opening.version.as_str());
    if let Some(directive) =
        artifacts::introduction(turn, last_version).filter(|_| !scope.is_agent())
    {
        others += &format!("\n{directive}");
    }
    if let Some(directive) = crate::directives::asked_for(draft).filter(|_| !scope.is_agent()) {
        others += &format!("\n{directive}");
    }
    vec![Record::Model(artifacts::model(level, level)), Record::Text(others)]
}

pub(super) fn records(
    draft: &Draft,
    scope: &Scope,
    preamble: &Preamble,
    sutured: &Sutured,
) -> Vec<Record> {
    let state = &sutured.state;
    // A turn that goes on, after a client's call, a question or a crash, keeps its level.
    let level = match state.turn.origin {
        Some(_) => state.turn.level.min(scope.account.highest_level),
        None => starting_level(draft, scope, state),
    };
    let mut opening = Opening {
        version: VERSION.to_owned(),
        engine: scope.engine_family(),
        level,
        chosen: state.chosen,
        kernel: preamble.own.kernel_digest,
        tools: preamble.own.tools_digest,
        client_preamble: preamble.client_digest,
        checkpoint: state.checkpoint.as_ref().map(|checkpoint| Digest::of(&checkpoint.text)),
        erased_parts: state.erased_parts,
        context: sutured.context.clone(),
        breaks: Vec::new(),
    };
    opening.breaks = breaks(&opening, sutured);
    opening.breaks.iter().for_each(|cause| cause.count());

    let last = state.last_opening.as_ref();
    let is_recorded = last.is_some_and(|last| last.client_preamble == opening.client_preamble);
    let client_preamble = if is_recorded { None } else { preamble.client_record() };
    std::iter::once(Record::Opened(opening)).chain(client_preamble).collect()
}

fn breaks(opening: &Opening, sutured: &Sutured) -> Vec<Break> {
    let state = &sutured.state;
    let differs = |differ: fn(&Opening, &Opening) -> bool| {
        state.last_opening.as_ref().is_some_and(|last| differ(last, opening))
    };
    let causes = [
        (Break::Edit, sutured.has_branched),
        (Break::Erasure, differs(|last, new| last.erased_parts != new.erased_parts)),
        (Break::Compaction, state.last_checkpoint_sent != opening.checkpoint),
        (Break::Kernel, differs(|last, new| last.kernel != new.kernel)),
        (Break::Tools, differs(|last, new| last.tools != new.tools)),
        (Break::ClientPreamble, differs(|last, new| last.client_preamble != new.client_preamble)),
        (Break::Engine, differs(|last, new| last.engine != new.engine)),
    ];
    causes.into_iter().filter(|(_, holds)| *holds).map(|(cause, _)| cause).collect()
}

/// Shows again what the answer takes over from an attempt that was cut.
pub(super) async fn retell(sutured: &Sutured, scope: &Scope, speech: &mut Speech) {
    let is_step = |entry: &&Entry| matches!(entry.record, Record::Step(_));
    // There is a text for each of the last steps, and an empty one for what follows them.
    let steps = sutured.inherited.iter().filter(is_step).count();
    let silent = (steps + 1).saturating_sub(sutured.resumed_texts.len());
    let mut texts = std::iter::repeat_n(None, silent).chain(sutured.resumed_texts.iter().map(Some));
    for entry in sutured.inherited.iter().map(Some).chain([None]) {
        if entry.as_ref().is_none_or(is_step)
            && let Some((text, follows_tools)) = texts.next().flatten()
        {
            if *follows_tools {
                speech.note_tools_ran();
            }
            speech.say(text).await;
        }
        if let Some(entry) = entry {
            speech.audience.witness(&entry.record, scope.masker());
        }
    }
}
