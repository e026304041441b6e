//! How a turn closes: its answer is sealed, or is found to be sealed already.

use echo_shared::{
    draft::{ClientCall, Format},
    error::ApiError,
    event::{Finish, Outcome},
};
use echo_store::{
    messages::{Header, Status},
    store_failure,
};

use super::Turn;
use crate::{
    Scope,
    driver::{ClientStream, Outline, Sealed, Sealer},
    interruption::INTERRUPTED,
    machine::Ending,
    suture::{ChatGuess, Sutured},
};

impl Turn<'_> {
    pub(super) async fn seal(
        &self,
        scope: &Scope,
        ending: Ending,
        mut sealer: Sealer,
        mut client_stream: ClientStream,
    ) -> Result<(Outcome, Sealed), ApiError> {
        match &ending {
            Ending::Answered(_) if matches!(self.draft.options.format, Format::Text) => {
                client_stream.say_references().await
            }
            Ending::Cut(error) if error.code != INTERRUPTED => {
                sealer.ending.error = Some(scope.masker().mask(&error.message).into_owned());
            }
            _ => {}
        }
        let (status, finish, calls) = match ending {
            Ending::Answered(finish) => (Status::Whole, Ok(finish), Vec::new()),
            Ending::Waiting => (Status::Waiting, Ok(Finish::Stop), Vec::new()),
            Ending::ClientCalls(calls) => (Status::Whole, Ok(Finish::ToolCalls), calls),
            Ending::Cut(error) => (Status::Cut, Err(error), Vec::new()),
        };
        let hand_over = |call: echo_engine::FunctionCall| ClientCall {
            id: self.store.world().random_id("call"),
            arguments: scope.masker().mask(call.arguments()).into_owned(),
            name: call.name,
        };
        let calls: Vec<_> = calls.into_iter().map(hand_over).collect();
        let (sealed, trail) = sealer
            .seal(status, client_stream.finish().await, calls.clone())
            .await
            .map_err(store_failure)?;
        let chat = ChatGuess {
            id: sealed.chat,
            name: scope.chat_name.clone(),
            temporary: scope.temporary,
        };
        self.cortex.chat_guesses.note(self.store.user(), trail, chat);
        if self.interruption.live.is_none() {
            self.cortex.live.announce(self.store.user(), &scope.chat_name);
        }
        metrics::counter!("echo_turns_total", "status" => <&str>::from(status)).increment(1);
        let masked = |error: ApiError| ApiError {
            message: scope.masker().mask(&error.message).into_owned(),
            ..error
        };
        Ok((Outcome { finish: finish.map_err(masked)?, calls, usage: scope.meter.total() }, sealed))
    }

    /// Returns the answer that an earlier attempt sealed just before the service stopped.
    pub(super) async fn already_sealed(
        &self,
        scope: &Scope,
        answer: &Header,
        sutured: &Sutured,
    ) -> Result<(Outcome, Sealed), ApiError> {
        let id = answer.id;
        let status = answer.status;
        let read = scope.write(move |space, chat| Ok((chat, space.visible_text(id)?)));
        let (chat, text) = read.await.map_err(store_failure)?;
        let outcome =
            Outcome { finish: Finish::Stop, calls: Vec::new(), usage: scope.meter.total() };
        Ok((
            outcome,
            Sealed { chat, answer: id, status, text, outline: Outline::of(&sutured.state) },
        ))
    }
}
