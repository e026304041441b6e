//! The background work of search and memory. A long job does a share, then queues itself again,
//! so that users take turns.

use std::{sync::Arc, time::Duration};

use async_trait::async_trait;
use echo_cortex::{Cortex, SealHook, SealedTurn, SideJob};
use echo_engine::Content;
use echo_jobs::{JobError, JobHandler};
use echo_recall::{
    Embedded, PassageId, Recall, RecallError, jobs,
    memory::{DISTIL_INSTRUCTIONS, exempt_from_distillation},
};
use echo_shared::{
    draft::{Format, Options},
    level::{Level, Thinking},
};
use echo_store::{
    Space, UserStore,
    inbox::Notice,
    jobs::{Job, NewJob},
};

const BATCHES_PER_JOB: usize = 16;
const BETWEEN_DISTILLATIONS: Duration = Duration::from_secs(30);

type Outcome = Result<Option<Notice>, JobError>;

pub fn handlers(recall: &Recall, cortex: &Arc<Cortex>) -> [Arc<dyn JobHandler>; 5] {
    [
        Arc::new(Index(recall.clone())),
        Arc::new(Embed(recall.clone())),
        Arc::new(RewriteTerms(recall.clone())),
        Arc::new(Archive(recall.clone())),
        Arc::new(Distil(recall.clone(), cortex.clone())),
    ]
}

pub struct AfterTurn {
    /// `None` if nothing is distilled.
    pub distil_after: Option<Duration>,
}

impl SealHook for AfterTurn {
    fn sealed(&self, space: Space<'_>, turn: &SealedTurn) -> echo_store::Result<()> {
        if turn.temporary {
            return Ok(());
        }
        space.enqueue(&jobs::index())?;
        match self.distil_after.filter(|_| !turn.is_local && !turn.without_memory) {
            Some(delay) => space.enqueue(&jobs::distil(delay)),
            None => exempt_from_distillation(space, &turn.messages),
        }
    }
}

fn failed(error: RecallError) -> JobError {
    match error {
        RecallError::Store(error) => error.into(),
        other => JobError::Retryable(other.to_string()),
    }
}

async fn then(store: &UserStore, next: Option<NewJob>) -> Outcome {
    if let Some(job) = next {
        store.write(move |space| space.enqueue(&job)).await?;
    }
    Ok(None)
}

struct Index(Recall);

#[async_trait]
impl JobHandler for Index {
    fn kind(&self) -> &'static str {
        jobs::INDEX
    }

    async fn run(&self, store: UserStore, _: &Job) -> Outcome {
        let recall = self.0.of(&store);
        for _ in 0..BATCHES_PER_JOB {
            if !recall.index_some_turns().await.map_err(failed)? {
                return then(&store, self.0.has_vectors().then(jobs::embed)).await;
            }
        }
        then(&store, Some(jobs::index())).await
    }
}

struct Embed(Recall);

#[async_trait]
impl JobHandler for Embed {
    fn kind(&self) -> &'static str {
        jobs::EMBED
    }

    /// Enough to retry for about half a day, so that an offline machine does not report a failure
    /// after every turn.
    fn attempts(&self) -> u32 {
        18
    }

    async fn run(&self, store: UserStore, _: &Job) -> Outcome {
        let recall = self.0.of(&store);
        for _ in 0..BATCHES_PER_JOB {
            match recall.embed_unleased().await.map_err(failed)? {
                Embedded::OneBatch => {}
                Embedded::AllButLeased(wait) => {
                    return then(&store, Some(echo_recall::browser::takeover(wait))).await;
                }
                Embedded::All => return Ok(None),
            }
        }
        then(&store, Some(jobs::embed())).await
    }
}

struct RewriteTerms(Recall);

#[async_trait]
impl JobHandler for RewriteTerms {
    fn kind(&self) -> &'static str {
        jobs::REWRITE_TERMS
    }

    async fn run(&self, store: UserStore, job: &Job) -> Outcome {
        let recall = self.0.of(&store);
        let mut last = PassageId(job.payload.parse().unwrap_or_default());
        for _ in 0..BATCHES_PER_JOB {
            match recall.rewrite_some_terms(last).await.map_err(failed)? {
                Some(next) => last = next,
                None => return Ok(None),
            }
        }
        then(&store, Some(jobs::rewrite_terms(last))).await
    }
}

struct Archive(Recall);

#[async_trait]
impl JobHandler for Archive {
    fn kind(&self) -> &'static str {
        jobs::ARCHIVE
    }

    async fn run(&self, store: UserStore, _: &Job) -> Outcome {
        let any_left = self.0.of(&store).archive_unused().await.map_err(failed)?;
        then(&store, any_left.then(jobs::archive)).await
    }
}

struct Distil(Recall, Arc<Cortex>);

#[async_trait]
impl JobHandler for Distil {
    fn kind(&self) -> &'static str {
        jobs::DISTIL
    }

    async fn run(&self, store: UserStore, _: &Job) -> Outcome {
        let recall = self.0.of(&store);
        let Some(batch) = recall.next_distillation().await.map_err(failed)? else {
            return Ok(None);
        };
        let scope = self.1.scope(&store, None).await?.local_only_if(batch.is_local_only()).await;
        let job = SideJob {
            level: Level::Zephyr,
            thinking: Thinking::Low,
            instruction: DISTIL_INSTRUCTIONS,
            input: Content::user_text(scope.masker().mask(&batch.input())),
            options: Options { format: Format::Json, ..Options::default() },
        };
        let step = scope.ask(job).await;
        scope.save_spending_for(batch.chats()).await?;
        let reply = match step {
            Ok(step) => scope.masker().mask(&step.content.json_text()).into_owned(),
            // The engine refuses these particular messages.
            Err(error) if error.status == 400 => {
                recall.postpone(batch).await.map_err(failed)?;
                return Ok(None);
            }
            // No key, no quota or no engine: the messages wait for the job of the user's next turn.
            Err(error) => {
                tracing::info!(code = error.code, "a distillation is put off");
                return Ok(None);
            }
        };
        let may_be_more = batch.is_full();
        recall.learn(batch, &reply).await.map_err(failed)?;
        then(&store, may_be_more.then(|| jobs::distil(BETWEEN_DISTILLATIONS))).await
    }
}
