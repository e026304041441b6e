//! What a running workflow may ask of ECHO, with its own token.

mod deliveries;
mod relay;

use echo_cortex::{Cortex, Scope, SideJob, store_failure};
use echo_engine::Content;
use echo_shared::{
    aec::neutralise,
    draft::Options,
    error::ApiError,
    level::{Level, Thinking},
};
use echo_store::{UserId, UserStore};
use serde::{Deserialize, Serialize};

pub use crate::trial::Failure;
use crate::{
    N8n,
    design::Grant,
    records::{
        tokens::{self, Token},
        usage::{self, Usage},
    },
};

pub const RELAY: &str = "/hooks/n8n/relay";
pub const ASK: &str = "/hooks/n8n/ask";
pub const REPORT: &str = "/hooks/n8n/report";
pub const FILE: &str = "/hooks/n8n/file";
pub const FAILED: &str = "/hooks/n8n/failed";
pub const TOKEN_HEADER: &str = "x-workflow-token";
/// n8n keeps the token encrypted in a credential of this type, and out of its records of runs.
pub(crate) const CREDENTIAL_TYPE: &str = "httpHeaderAuth";

/// It also holds for an engine whose price is unknown.
const QUESTIONS_A_DAY: u64 = 1000;
const INSTRUCTION: &str = include_str!("../../prompts/ask.md");

type Result<T> = std::result::Result<T, ApiError>;

/// A workflow that has shown its token.
pub struct Caller {
    token: Token,
    scope: Scope,
}

impl Caller {
    pub fn user(&self) -> UserId {
        self.token.user
    }

    fn store(&self) -> &UserStore {
        self.scope.store()
    }

    fn require(&self, grant: &Grant<'_>) -> Result<()> {
        let refusal = || {
            ApiError::new(
                403,
                "beyond_reach",
                format!("This workflow is not approved to: {grant}."),
            )
        };
        self.token.reach.allows(grant).then_some(()).ok_or_else(refusal)
    }
}

#[derive(Deserialize)]
pub struct Question {
    /// What to do.
    prompt: String,
    /// What to do it to.
    #[serde(default)]
    data: serde_json::Value,
}

#[derive(Serialize)]
pub struct Answer {
    text: String,
}

impl N8n {
    pub async fn identify(&self, cortex: &Cortex, token: String) -> Result<Caller> {
        let token =
            self.store.read(move |db| tokens::find(db, &token)).await.map_err(store_failure)?;
        let message = "The workflow's token is missing or revoked. Deploy or resume it from ECHO.";
        let token = token.ok_or_else(|| ApiError::new(401, "invalid_api_key", message))?;
        Ok(Caller { scope: cortex.scope(token.user, None).await?, token })
    }

    /// One answer of the engine, with no tool, history or memory, within both caps.
    pub async fn ask(
        &self,
        caller: &Caller,
        Question { prompt, data }: Question,
    ) -> Result<Answer> {
        caller.require(&Grant::Model)?;
        let (id, cap, scope) = (caller.token.workflow, self.settings.daily_cap_usd, &caller.scope);
        let admitted = caller.store().write(move |space| {
            let used = usage::today(space, id)?;
            let has_room =
                used.questions < QUESTIONS_A_DAY && cap.is_none_or(|cap| used.cost_usd < cap);
            has_room
                .then(|| usage::add(space, id, Usage { questions: 1, ..Usage::default() }))
                .transpose()
        });
        admitted.await.map_err(store_failure)?.ok_or_else(|| {
            let message = format!(
                "This workflow has reached its cap for the day ({QUESTIONS_A_DAY} questions, or \
                 ECHO_N8N_DAILY_CAP_USD). It starts again at midnight UTC."
            );
            ApiError::new(429, "insufficient_quota", message)
        })?;

        let text = if data.is_null() { prompt } else { format!("{prompt}\n\nDonnées :\n{data}") };
        let job = SideJob {
            level: Level::Zephyr,
            thinking: Thinking::Low,
            instruction: INSTRUCTION,
            input: Content::user_text(neutralise(&scope.masker().mask(&text))),
            options: Options::default(),
        };
        let step = scope.ask(job).await;
        let (counted, cost_usd) = (scope.meter().total(), scope.meter().unsaved_cost_usd());
        let spent = Usage {
            tokens: counted.prompt + counted.thought + counted.output,
            cost_usd,
            ..Usage::default()
        };
        scope.save_spending().await.map_err(store_failure)?;
        caller
            .store()
            .write(move |space| usage::add(space, id, spent))
            .await
            .map_err(store_failure)?;
        Ok(Answer { text: scope.masker().mask(&step?.content.text()).into_owned() })
    }
}
