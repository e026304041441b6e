//! Keeps the prompt inside the window: older turns are compacted, then old tool results are shed.

use echo_shared::{error::ApiError, hash::Digest, say};
use echo_store::checkpoints::Checkpoint;

use super::{Action, Machine};
use crate::{
    preamble::BYTES_PER_TOKEN,
    record::{Break, Record},
    state::{Transcript, TurnStart, weigh},
};

const COMPACT_FROM: f64 = 0.45;
const COMPACT_TO: f64 = 0.25;
/// A compaction that frees less is not worth its request and the lost cache.
const WORTHWHILE: f64 = 0.05;
/// The rest of the window is for the answer.
const FULL: f64 = 0.9;
const SHED_TO: f64 = 0.6;
const TURNS_KEPT: usize = 2;
const MOST_OVERFLOWS: u32 = 2;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Room {
    /// In tokens.
    pub window: u64,
    pub max_request_bytes: u64,
    pub auto_compaction: bool,
}

/// The oldest turn from which the transcript weighs at most `share` of what it does now, though
/// the newest turns are kept whatever they weigh. `None` if that would leave nothing to sum up.
pub(crate) fn cut_keeping(transcript: &Transcript, share: f64) -> Option<TurnStart> {
    let contents = transcript.contents();
    let all = weigh(contents);
    let mut candidates = transcript.turns().iter().skip(1).rev().skip(TURNS_KEPT - 1);
    let mut cut = *candidates.next()?;
    let mut kept = weigh(&contents[cut.content..]);
    for turn in candidates {
        let more = weigh(&contents[turn.content..cut.content]);
        kept.weight += more.weight;
        kept.bytes += more.bytes;
        if kept.weight as f64 > all.weight as f64 * share
            || kept.bytes as f64 > all.bytes as f64 * share
        {
            break;
        }
        cut = *turn;
    }
    Some(cut)
}

impl Machine {
    /// What must come before the next request, if the prompt is too large. Shedding needs nothing.
    pub(super) fn make_room(&mut self) -> Option<Action> {
        let load = self.load();
        let overflows = load > FULL || self.tried.must_shrink;
        let is_due = overflows || (self.rules.room.auto_compaction && load >= COMPACT_FROM);
        if is_due && let Some(cut) = self.worthwhile_cut(load, overflows) {
            self.tried.compaction = true;
            let text = say!(self.rules.language, en: "Compacting the chat…", fr: "Compactage de la discussion…");
            self.actions.push(Action::Status { text, done: false });
            return Some(Action::Compact(cut));
        }
        if overflows {
            self.shed(load);
            self.tried.must_shrink = false;
        }
        None
    }

    /// Whether anything is left to try, now that the engine has refused the prompt as too long.
    pub(super) fn can_shrink(&mut self) -> bool {
        self.tried.overflows += 1;
        self.tried.must_shrink = true;
        let can_shed =
            self.state.transcript.results().any(|result| Transcript::freed_by_shedding(result) > 0);
        self.tried.overflows <= MOST_OVERFLOWS
            && (can_shed || self.worthwhile_cut(self.load(), true).is_some())
    }

    pub(super) fn on_compaction(&mut self, checkpoint: Option<Checkpoint>) -> Result<(), ApiError> {
        let language = self.rules.language;
        let Some(checkpoint) = checkpoint else {
            self.has_failed_to_compact = true;
            self.notice(say!(language,
                en: "The chat could not be compacted, and is unchanged.",
                fr: "La discussion n'a pas pu être compactée, et reste inchangée."));
            return Ok(());
        };
        Break::Compaction.count();
        self.record(Record::Compacted { checkpoint: Digest::of(&checkpoint.text) });
        self.state.apply_checkpoint(checkpoint);
        self.tried.briefing = false;
        self.tried.must_shrink = false;
        self.actions.push(Action::Commit);
        self.notice(
            say!(language, en: "The chat was compacted.", fr: "La discussion a été compactée."),
        );
        Ok(())
    }

    fn worthwhile_cut(&self, load: f64, overflows: bool) -> Option<TurnStart> {
        if self.tried.compaction || self.has_failed_to_compact {
            return None;
        }
        let fixed =
            (self.rules.preamble.weight() / BYTES_PER_TOKEN) as f64 / self.rules.room.window as f64;
        let history = (self.believed(load) - fixed).max(f64::EPSILON);
        let cut = cut_keeping(&self.state.transcript, (COMPACT_TO - fixed) / history)?;
        let contents = self.state.transcript.contents();
        let freed = weigh(&contents[..cut.content]).weight as f64 / weigh(contents).weight as f64;
        (overflows || freed * history >= WORTHWHILE).then_some(cut)
    }

    fn shed(&mut self, load: f64) {
        let mut to_free = self.weight() as f64 * (1.0 - SHED_TO / self.believed(load));
        let mut keep = self.state.transcript.results().count();
        let mut shed = None;
        for freed in self.state.transcript.results().map(Transcript::freed_by_shedding) {
            // The model has not read the newest result yet: only the engine's refusal costs it that.
            if to_free <= 0.0 || (keep == 1 && (shed.is_some() || !self.tried.must_shrink)) {
                break;
            }
            keep -= 1;
            to_free -= freed as f64;
            shed = if freed > 0 { Some(keep) } else { shed };
        }
        if let Some(keep) = shed {
            Break::Shedding.count();
            self.record(Record::Shed { keep });
        }
    }

    /// When the engine says that the prompt is too long, it is, whatever we estimate.
    fn believed(&self, load: f64) -> f64 {
        if self.tried.must_shrink { load.max(1.0) } else { load }
    }

    /// The share of the window that the prompt takes, or of the engine's limit in bytes if more.
    fn load(&self) -> f64 {
        let (size, fixed) = (weigh(self.state.transcript.contents()), self.rules.preamble.weight());
        let tokens = self.state.estimate_tokens(size.weight + fixed) as f64;
        let bytes = (size.bytes + fixed) as f64 / self.rules.room.max_request_bytes as f64;
        (tokens / self.rules.room.window as f64).max(if bytes > FULL { bytes } else { 0.0 })
    }

    /// The engine's last count of the prompt, less what has been taken out since.
    pub(super) fn counted_tokens(&self) -> u64 {
        self.state.last_prompt.tokens.min(self.state.estimate_tokens(self.weight()))
    }

    pub(super) fn weight(&self) -> u64 {
        weigh(self.state.transcript.contents()).weight + self.rules.preamble.weight()
    }
}
