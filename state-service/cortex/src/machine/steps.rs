//! Around a step: its briefing, its end, its failure, and the limits on how many there are.

use echo_engine::{Failure, FaultKind, Step, Stop};
use echo_shared::{aec::Artifact, error::ApiError, event::Finish, say};

use super::{Ending, Machine, Tried};
use crate::{
    artifacts,
    briefing::{Briefing, reminders},
    record::{Break, Entry, Measure, Record, SealedStep},
};

const MOST_CONTINUATIONS: u32 = 2;
const MOST_FAILED_STEPS: u32 = 3;

impl Machine {
    pub(super) fn on_briefing(&mut self, briefing: Briefing) {
        let in_view = self.state.tags_in_view().map(str::to_owned).collect();
        let reminders = reminders(self.counted_tokens(), self.rules.room.window, &in_view);
        let own = std::mem::take(&mut self.notes);
        for note in briefing.notes.into_iter().chain(reminders).chain(own) {
            self.record(Entry { record: Record::Note(note.text), tags: note.tags });
        }
        self.tried.briefing = true;
    }

    pub(super) fn on_step(&mut self, step: Step) -> Result<(), ApiError> {
        let Step { content, model, stop, prompt_tokens, .. } = step;
        let prompt = Measure { tokens: prompt_tokens, weight: self.weight() };
        self.record(Record::Step(SealedStep {
            parts: content.parts,
            author: content.author,
            model,
            stop,
            prompt,
        }));
        self.tried = Tried::default();
        self.assessment = None;
        self.first_failure = None;
        Ok(())
    }

    pub(super) fn on_failure(
        &mut self,
        Failure { fault, has_shown_text }: Failure,
    ) -> Result<(), ApiError> {
        let error = fault.explain(self.rules.language);
        match fault.kind {
            _ if has_shown_text => Err(error),
            FaultKind::Signature if !self.tried.repair => {
                self.tried.repair = true;
                Break::SignatureRepair.count();
                self.record(Record::Repaired);
                Ok(())
            }
            // The user cannot take a tool's picture out of the chat, which would fail for good.
            FaultKind::Rejected if self.may_have_refused_media(&fault.detail) => {
                Break::Shedding.count();
                self.record(Record::MediaRefused);
                Ok(())
            }
            FaultKind::TooLong if self.can_shrink() => Ok(()),
            kind if kind.cascades() => self.fall_back(error),
            _ => Err(error),
        }
    }

    fn may_have_refused_media(&self, detail: &str) -> bool {
        let names_media =
            ["image", "document", "mime"].iter().any(|word| detail.to_lowercase().contains(word));
        names_media && self.state.transcript.results().any(|result| !result.media.is_empty())
    }

    /// How the turn ends now that the model has stopped, unless it is asked to go on.
    pub(super) fn after_stop(&mut self) -> Option<Ending> {
        let language = self.rules.language;
        let finish = match self.state.turn.stop.clone()? {
            Stop::Complete => Finish::Stop,
            Stop::MaxTokens
                if self.rules.auto_continue
                    && self.state.turn.continuations < MOST_CONTINUATIONS =>
            {
                let prompt = Artifact::directive(artifacts::CONTINUE).to_string();
                self.record(Record::Continued { prompt, by_client: false });
                return None;
            }
            Stop::MaxTokens => Finish::Length,
            Stop::Filtered(reason) => {
                self.say(say!(language,
                    en: "*The engine's filters stopped this answer ({reason}). Edit or reword the request.*",
                    fr: "*Les filtres du moteur ont arrêté cette réponse ({reason}). Modifiez ou reformulez la demande.*"));
                Finish::ContentFilter
            }
            Stop::Incomplete(reason) => {
                self.notice(say!(language,
                    en: "The engine ended this answer early ({reason}): it is incomplete.",
                    fr: "Le moteur a écourté cette réponse ({reason}) : elle est incomplète."));
                Finish::Length
            }
        };
        Some(Ending::Answered(finish))
    }

    /// Stops a model that keeps failing, or that never stops calling tools.
    pub(super) fn runaway(&mut self) -> Option<Ending> {
        let (language, budget) = (self.rules.language, self.rules.step_budget);
        if self.state.turn.failed_steps >= MOST_FAILED_STEPS {
            let last = self.state.transcript.results().next_back();
            let tool = last.map(|result| result.name.replace(|c: char| !c.is_alphanumeric(), "_"));
            let tool = echo_shared::abridge(&tool.unwrap_or_default(), 64);
            self.say(say!(language,
                en: "I stopped after three tool failures in a row, the last of them in `{tool}`. Ask me what went wrong, or tell me how to go on.",
                fr: "Je me suis arrêtée après trois échecs d'outils de suite, le dernier dans `{tool}`. Demandez-moi ce qui a échoué, ou dites-moi comment poursuivre."));
            Some(Ending::Answered(Finish::Stop))
        } else if self.state.turn.tool_steps >= budget {
            self.say(say!(language,
                en: "I have used the {budget} tool steps of one turn, and the work is not finished. Ask me to go on.",
                fr: "J'ai utilisé les {budget} étapes d'outils d'un tour, et le travail n'est pas fini. Demandez-moi de poursuivre."));
            Some(Ending::Answered(Finish::Length))
        } else {
            None
        }
    }
}
