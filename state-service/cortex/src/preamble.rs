//! What stands before the history in every request of a turn: the Kernel and the tools.

use std::{collections::BTreeMap, sync::Arc};

use echo_shared::{
    aec::neutralise,
    draft::{Declaration, Draft},
    hash::{Digest, Hasher},
    mask::Masker,
    to_json, to_raw_json,
};
use serde_json::value::RawValue;

use crate::{
    Kernel,
    record::Record,
    tool::{AnyTool, Toolbox},
};

/// A smaller window gets the short Kernel, and only the tools that fit in an eighth of it.
pub(crate) const SMALL_WINDOW: u64 = 32_000;
pub(crate) const BYTES_PER_TOKEN: u64 = 4;

pub(crate) struct Preamble {
    pub kernel: String,
    pub client_system: String,
    /// ECHO's, then the client's.
    pub declarations: Vec<Declaration>,
    own_tools: Vec<Arc<dyn AnyTool>>,
    /// The JSON of ECHO's declarations.
    pub own_tools_json: String,
    pub kernel_digest: Digest,
    pub tools_digest: Digest,
    pub client_digest: Digest,
}

pub(crate) enum Runner<'a> {
    Echo(&'a Arc<dyn AnyTool>),
    Client,
}

impl Preamble {
    pub fn new(
        kernel: &Kernel,
        toolbox: &Toolbox,
        draft: &Draft,
        window: u64,
        masker: &Masker,
    ) -> Self {
        let is_small = window < SMALL_WINDOW;
        let mut room = if is_small { window / 8 * BYTES_PER_TOKEN } else { u64::MAX };
        let mut own_tools = toolbox.tools().to_vec();
        own_tools.retain(|tool| {
            let clashes = draft.tools.iter().any(|theirs| theirs.name == tool.declaration().name);
            let left = room.checked_sub(weight_of(tool.declaration())).filter(|_| !clashes);
            room = left.unwrap_or(room);
            left.is_some()
        });
        let mut declarations: Vec<_> =
            own_tools.iter().map(|tool| tool.declaration().clone()).collect();
        let kernel =
            kernel.text(is_small, |name| declarations.iter().any(|tool| tool.name == name));
        let own_tools_json = to_json(&declarations);
        declarations.extend(draft.tools.iter().map(|tool| disarmed(tool, masker)));
        let client_system = neutralise(&masker.mask(&draft.system)).into_owned();
        Self {
            kernel_digest: Digest::of(&kernel),
            tools_digest: Digest::of(&own_tools_json),
            client_digest: Hasher::new("client")
                .field(&client_system)
                .field(to_json(&draft.tools))
                .finish(),
            kernel,
            client_system,
            declarations,
            own_tools,
            own_tools_json,
        }
    }

    pub fn runner_of(&self, tool: &str) -> Option<Runner<'_>> {
        let place = self.declarations.iter().position(|declared| declared.name == tool)?;
        Some(self.own_tools.get(place).map_or(Runner::Client, Runner::Echo))
    }

    /// What the client added, unless that is nothing.
    pub fn client_record(&self) -> Option<Record> {
        let (system, tools) =
            (self.client_system.clone(), self.declarations[self.own_tools.len()..].to_vec());
        (!system.is_empty() || !tools.is_empty())
            .then_some(Record::ClientPreamble { system, tools })
    }

    pub fn weight(&self) -> u64 {
        let texts = (self.kernel.len() + self.client_system.len()) as u64;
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
