//! The routes of OpenAI-compatible clients, and of a deployed edge that serves them.

mod completions;
mod edge;
mod embeddings;
mod feature;
mod histories;
mod responses;

use echo_feature::Registration;

pub const FEATURE: Registration = Registration::of::<feature::Clients>();

type App = echo_feature::App<feature::Clients>;
type Routes = echo_feature::Routes<feature::Clients>;
