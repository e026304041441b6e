//! What stands before the history in every request of a turn: the Kernel and the tools.

use std::{collections::BTreeMap, convert::Infallible, sync::Arc};

use echo_shared::{
    aec::neutralise,
    draft::{Declaration, Draft},
    hash::{Digest, Hasher},
    mask::Masker,
    to_json, to_raw_json,
};
use quick_cache::sync::Cache;
use serde_json::value::RawValue;

use crate::{
    Kernel,
    record::Record,
    tool::{AnyTool, Toolbox},
};

/// A smaller window gets the short Kernel, and only the tools that fit in an eighth of it.
pub(crate) const SMALL_WINDOW: u64 = 32_000;
pub(crate) const BYTES_PER_TOKEN: u64 = 4;
const OFFERS_KEPT: usize = 32;

/// All that decides which Kernel and which of its own tools ECHO sends.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Offer {
    pub window: u64,
    pub is_for_agent: bool,
    /// `None` is every tool.
    pub only: Option<Vec<String>>,
    /// ECHO's tools whose names the client has taken.
    pub taken: Vec<String>,
}

/// ECHO's own part of a preamble, which most turns share.
pub(crate) struct Own {
    pub kernel: String,
    tools: Vec<Arc<dyn AnyTool>>,
    declarations: Arc<[Declaration]>,
    pub tools_json: String,
    pub kernel_digest: Digest,
    pub tools_digest: Digest,
}

impl Own {
    pub fn new(kernel: &Kernel, toolbox: &Toolbox, offer: &Offer) -> Self {
        let is_small = offer.window < SMALL_WINDOW;
        let mut room = if is_small { offer.window / 8 * BYTES_PER_TOKEN } else { u64::MAX };
        let mut tools = toolbox.tools().to_vec();
        tools.retain(|tool| {
            let name = &tool.declaration().name;
            let is_offered = (tool.is_for_agents() || !offer.is_for_agent)
                && offer.only.as_ref().is_none_or(|only| only.contains(name))
                && !offer.taken.contains(name);
            let left = room.checked_sub(weight_of(tool.declaration())).filter(|_| is_offered);
            room = left.unwrap_or(room);
            left.is_some()
        });
        let declarations: Arc<[_]> = tools.iter().map(|tool| tool.declaration().clone()).collect();
        let kernel = match offer.is_for_agent {
            true => include_str!("../prompts/kernel-agent.md").to_owned(),
            false => {
                kernel.text(is_small, |name| declarations.iter().any(|tool| tool.name == name))
            }
        };
        let tools_json = to_json(&declarations);
        Self {
            kernel_digest: Digest::of(&kernel),
            tools_digest: Digest::of(&tools_json),
            kernel,
            tools,
            declarations,
            tools_json,
        }
    }
}

/// Spares each turn the writing and hashing of 30 KB that do not change.
pub(crate) struct Offers(Cache<Offer, Arc<Own>>);

impl Default for Offers {
    fn default() -> Self {
        Self(Cache::new(OFFERS_KEPT))
    }
}

impl Offers {
    /// `kernel` and `toolbox` must be the same at every call.
    pub fn get(&self, kernel: &Kernel, toolbox: &Toolbox, offer: &Offer) -> Arc<Own> {
        let make = || Ok::<_, Infallible>(Arc::new(Own::new(kernel, toolbox, offer)));
        let Ok(own) = self.0.get_or_insert_with(offer, make);
        own
    }
}

pub(crate) struct Preamble {
    pub own: Arc<Own>,
    pub client_system: String,
    /// ECHO's, then the client's.
    pub declarations: Arc<[Declaration]>,
    pub client_digest: Digest,
}

pub(crate) enum Runner<'a> {
    Echo(&'a Arc<dyn AnyTool>),
    Client,
}

impl Preamble {
    pub fn new(own: Arc<Own>, draft: &Draft, masker: &Masker) -> Self {
        let theirs = draft.tools.iter().map(|tool| disarmed(tool, masker));
        let declarations = match draft.tools.is_empty() {
            true => own.declarations.clone(),
            false => own.declarations.iter().cloned().chain(theirs).collect(),
        };
        let client_system = neutralise(&masker.mask(&draft.system)).into_owned();
        let client_digest =
            Hasher::new("client").field(&client_system).field(to_json(&draft.tools)).finish();
        Self { own, client_system, declarations, client_digest }
    }

    pub fn runner_of(&self, tool: &str) -> Option<Runner<'_>> {
        let place = self.declarations.iter().position(|declared| declared.name == tool)?;
        Some(self.own.tools.get(place).map_or(Runner::Client, Runner::Echo))
    }

    /// What the client added, unless that is nothing.
    pub fn client_record(&self) -> Option<Record> {
        let (system, tools) =
            (self.client_system.clone(), self.declarations[self.own.tools.len()..].to_vec());
        (!system.is_empty() || !tools.is_empty())
            .then_some(Record::ClientPreamble { system, tools })
    }

    pub fn weight(&self) -> u64 {
        let texts = (self.own.kernel.len() + self.client_system.len()) as u64;
        texts + self.declarations.iter().map(weight_of).sum::<u64>()
    }
}

fn disarmed(tool: &Declaration, masker: &Masker) -> Declaration {
    let disarm = |text: &str| neutralise(&masker.mask(text)).into_owned();
    // A secret that stood outside of any string leaves no valid schema.
    let any_object = |_| to_raw_json(&BTreeMap::from([("type", "object")]));
    Declaration {
        name: tool.name.clone(),
        description: disarm(&tool.description),
        parameters: RawValue::from_string(disarm(tool.parameters.get())).unwrap_or_else(any_object),
    }
}

fn weight_of(tool: &Declaration) -> u64 {
    (tool.name.len() + tool.description.len() + tool.parameters.get().len()) as u64
}
