//! Tells the gate where the text and addresses in the model's context came from: the user, or
//! outside.

use std::{cell::OnceCell, collections::HashSet};

use echo_engine::{Content, FunctionCall, UserPart};
use echo_shared::{
    aec::{self, artifacts_in},
    language::Words,
    text,
};
use percent_encoding::percent_decode_str;
use url::Url;

use super::{
    addresses::{self, fingerprint, readings, with_and_without_fragment},
    quote,
};
use crate::{catalogue_call, state::State};

const MAX_LINKS_KEPT: usize = 2000;
const MAX_FILES_NAMED: usize = 3;
/// What a person writes before a fact that they want remembered.
const REMEMBER: [&str; 6] = [
    "please remember that ",
    "remember that ",
    "remember: ",
    "retiens que ",
    "souviens-toi que ",
    "rappelle-toi que ",
];

pub(crate) struct View<'a> {
    state: &'a State,
    /// The addresses that a sub-agent's parent could have fetched.
    inherited: &'a [String],
    /// Outside content was in view when the call was written.
    pub has_outside: bool,
    /// The user's messages that a checkpoint has replaced.
    compacted: &'a [String],
    users_urls: OnceCell<HashSet<Url>>,
}

impl<'a> View<'a> {
    pub fn new(state: &'a State, inherited: &'a [String], has_outside: bool) -> Self {
        Self { state, inherited, has_outside, compacted: &[], users_urls: OnceCell::new() }
    }

    pub fn with_words(self, compacted: &'a [String]) -> Self {
        Self { compacted, ..self }
    }

    /// The user's messages and replies, without the files and passages that came with them.
    fn users_words(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let State { transcript, origins, .. } = self.state;
        let turns = transcript.turns().iter();
        let own = turns.filter(|turn| !origins.outside_turns.contains(&turn.position));
        let texts = own.flat_map(|turn| texts_of(&transcript.contents()[turn.content]));
        let others = origins.replies.iter().chain(self.compacted).map(String::as_str);
        texts.chain(others).filter(|text| !text.contains("<artifact ") && !embeds_context(text))
    }

    fn artifacts(&self, id: &'static str) -> impl Iterator<Item = aec::ArtifactView<'a>> + use<'a> {
        let texts = self.state.transcript.contents().iter().flat_map(texts_of);
        texts.flat_map(artifacts_in).filter(move |artifact| artifact.id == id)
    }

    /// Whether the user wrote this web or mail address whole, in the chat or in a memory.
    pub fn is_users(&self, address: &str) -> bool {
        let texts = || self.users_words().chain(self.artifacts("AEC_memoire").map(|it| it.body));
        if addresses::mail_addresses_in(address).eq([address]) {
            let mut written = texts().flat_map(addresses::mail_addresses_in);
            return written.any(|written| written.eq_ignore_ascii_case(address));
        }
        let urls = self.users_urls.get_or_init(|| {
            let written = texts().flat_map(addresses::web_addresses_in).flat_map(readings);
            written.flat_map(with_and_without_fragment).collect()
        });
        readings(address).iter().any(|url| urls.contains(url))
    }

    /// Whether a page or a search gave this address whole.
    pub fn is_link(&self, address: &str) -> bool {
        self.state.origins.links.contains(&fingerprint(address))
            || self.inherited.iter().any(|inherited| inherited == address)
    }

    pub fn was_fetched(&self, address: &str) -> bool {
        self.state.origins.fetched.contains(&fingerprint(address))
    }

    pub fn was_fetched_this_turn(&self, address: &str) -> bool {
        self.state.turn.fetched.contains(&fingerprint(address))
    }

    pub fn links_followed(&self) -> u32 {
        self.state.turn.links_followed
    }

    /// Whether this address appeared in the result of a read, so that the model is only copying it.
    pub fn is_quoted(&self, address: &str) -> bool {
        readings(address)
            .iter()
            .any(|url| self.state.origins.quoted.contains(&fingerprint(url.as_str())))
    }

    /// Whether `text` is a whole sentence that the user wrote. A fragment does not count, since it
    /// could drop a negation.
    pub fn is_users_sentence(&self, text: &str) -> bool {
        let plain = |text: &str| text.trim().trim_end_matches(['.', '!']).trim_end().to_lowercase();
        let wanted = plain(text);
        let lines = self.users_words().flat_map(str::lines);
        let mut sentences = lines.flat_map(|line| line.split_inclusive(". ")).map(plain);
        sentences.any(|sentence| {
            let fact = REMEMBER.iter().find_map(|start| sentence.strip_prefix(start));
            !wanted.is_empty() && (sentence == wanted || fact == Some(&wanted))
        })
    }

    /// The addresses in a call's arguments that need no yes here, for the sub-agent that it starts.
    pub fn known_addresses_in(&self, arguments: &str) -> Vec<String> {
        let text = arguments.replace("\\n", " ").replace("\\\"", " ");
        let urls = addresses::web_addresses_in(&text).take(MAX_LINKS_KEPT).flat_map(readings);
        let urls = urls.map(String::from);
        urls.filter(|url| self.is_link(url) || self.is_users(url)).collect()
    }

    /// The outside sources that were read, for the question to name.
    pub fn sources(&self) -> Vec<Words> {
        let names = self.artifacts(aec::FILE).filter_map(|file| file.attribute("filename"));
        let mut names: Vec<_> = names.map(quote).collect();
        names.dedup();
        let newest = names.iter().rev().take(MAX_FILES_NAMED);
        let files = newest.map(|name| text!("source-file", name));
        self.state.origins.sources.iter().rev().cloned().chain(files).collect()
    }
}

fn texts_of(content: &Content) -> impl Iterator<Item = &str> {
    let parts = if let Content::User(parts) = content { parts.as_slice() } else { &[] };
    parts.iter().filter_map(|part| match part {
        UserPart::Text(text) => Some(text.as_str()),
        UserPart::Media(_) => None,
    })
}

/// Whether a front end has put documents or search results in this text, as Open WebUI and
/// LibreChat do.
pub(crate) fn embeds_context(text: &str) -> bool {
    ["</context>", "</source>", "Attached document(s):"].iter().any(|mark| text.contains(mark))
}

/// The fingerprints of a result's links. Links that the model itself wrote earlier are left out: a
/// tool that echoes an address does not make it safe.
pub(crate) fn links_to_keep(state: &State, links: &[String]) -> Vec<String> {
    if links.is_empty() {
        return Vec::new();
    }
    let mut written = String::new();
    for content in state.transcript.contents().iter() {
        if let Content::Model(step) = content {
            written += &step.text();
            for call in step.calls() {
                written += call.arguments();
                written.extend(
                    catalogue_call::inner_call(&call).as_ref().map(FunctionCall::arguments),
                );
            }
        }
    }
    let written = decoded(&written.replace("\\/", "/"));
    let given = links.iter().filter(|link| !has_whole(&written, &decoded(link)));
    let urls = given.take(MAX_LINKS_KEPT).flat_map(|link| readings(link));
    let urls = urls.flat_map(with_and_without_fragment);
    let mut kept: Vec<_> = urls.map(|url| fingerprint(url.as_str())).collect();
    kept.sort();
    kept.dedup();
    kept
}

fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().to_lowercase()
}

/// Whether `address` stands in `text`, with or without its scheme, and is not the start of a longer one.
fn has_whole(text: &str, address: &str) -> bool {
    let address = address.split_once("://").map_or(address, |(_, rest)| rest);
    text.match_indices(address).any(|(start, _)| {
        let next = text[start + address.len()..].chars().next();
        next.is_none_or(|next| !next.is_alphanumeric() && !"/?-_=".contains(next))
    })
}
