//! The tools of this installation, in the fixed order in which they are declared.

use std::{sync::Arc, time::Duration};

use echo_shared::{abridge, draft::Declaration, to_raw_json};
use futures::{FutureExt, future::BoxFuture};
use schemars::{generate::SchemaSettings, transform::RecursiveTransform};

use super::{Actions, Conduct, Context, Output, Row, Tool, ToolError};
use crate::Scope;

/// The most needed first: a small window gets those that fit.
#[derive(Clone, Default)]
pub struct Toolbox(Vec<Arc<dyn AnyTool>>);

impl Toolbox {
    pub fn with<T: Tool>(mut self, tool: T) -> Self {
        assert!(!self.names().any(|name| name == T::NAME), "two tools are named {}", T::NAME);
        self.0.push(Arc::new(Declared { declaration: declare::<T>(), tool }));
        self
    }

    /// The tools that are named, in that order. The error is a name that no tool has.
    pub fn only<'a>(&self, names: &'a [String]) -> Result<Self, &'a str> {
        let mut chosen = Self::default();
        for name in names {
            let tool = self.0.iter().find(|tool| tool.declaration().name == *name);
            if !chosen.names().any(|other| other == name) {
                chosen.0.push(tool.ok_or(name.as_str())?.clone());
            }
        }
        Ok(chosen)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|tool| tool.declaration().name.as_str())
    }

    /// Each tool's name, with the classes of its actions.
    pub fn actions(&self) -> impl Iterator<Item = (&str, Actions)> {
        self.0.iter().map(|tool| (tool.declaration().name.as_str(), tool.actions()))
    }

    pub(crate) fn tools(&self) -> &[Arc<dyn AnyTool>] {
        &self.0
    }
}

/// A tool whose arguments are still JSON.
pub(crate) trait AnyTool: Send + Sync {
    fn declaration(&self) -> &Declaration;
    fn time_limit(&self) -> Duration;
    fn is_for_agents(&self) -> bool;
    fn errors_may_quote(&self) -> bool;
    fn actions(&self) -> Actions;
    fn conduct<'a>(
        &'a self,
        scope: &'a Scope,
        arguments: &'a str,
    ) -> BoxFuture<'a, Result<Conduct, ToolError>>;
    fn run<'a>(
        &'a self,
        context: &'a Context,
        arguments: &'a str,
    ) -> BoxFuture<'a, Result<Output, ToolError>>;
}

struct Declared<T> {
    declaration: Declaration,
    tool: T,
}

impl<T: Tool> Declared<T> {
    fn parse(&self, arguments: &str) -> Result<T::Arguments, ToolError> {
        serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(arguments))
            .map_err(|cause| {
                let (cause, schema) =
                    (abridge(&cause.to_string(), 300), self.declaration.parameters.get());
                ToolError(format!(
                    "Invalid arguments: {cause}. Call again with arguments that fit {schema}"
                ))
            })
    }
}

impl<T: Tool> AnyTool for Declared<T> {
    fn declaration(&self) -> &Declaration {
        &self.declaration
    }

    fn time_limit(&self) -> Duration {
        T::TIME_LIMIT
    }

    fn is_for_agents(&self) -> bool {
        T::FOR_AGENTS
    }

    fn errors_may_quote(&self) -> bool {
        T::ERRORS_MAY_QUOTE
    }

    fn actions(&self) -> Actions {
        T::ACTIONS
    }

    fn conduct<'a>(
        &'a self,
        scope: &'a Scope,
        arguments: &'a str,
    ) -> BoxFuture<'a, Result<Conduct, ToolError>> {
        async move {
            let parsed = self.parse(arguments)?;
            let conduct = self.tool.refine(scope, &parsed, self.tool.conduct(&parsed)).await?;
            let row = Row::from(&conduct.class);
            debug_assert!(is_declared(T::ACTIONS, arguments, row), "{} lacks {row:?}", T::NAME);
            Ok(conduct)
        }
        .boxed()
    }

    fn run<'a>(
        &'a self,
        context: &'a Context,
        arguments: &'a str,
    ) -> BoxFuture<'a, Result<Output, ToolError>> {
        async move { self.tool.run(context, self.parse(arguments)?).await }.boxed()
    }
}

fn is_declared(actions: Actions, arguments: &str, row: Row) -> bool {
    let arguments: serde_json::Value = serde_json::from_str(arguments).unwrap_or_default();
    let action = arguments["action"].as_str().or(arguments["method"].as_str()).unwrap_or_default();
    match actions.iter().find(|(name, _)| name.eq_ignore_ascii_case(action)) {
        Some((_, rows)) => rows.contains(&row),
        None => actions.iter().any(|(_, rows)| rows.contains(&row)),
    }
}

fn declare<T: Tool>() -> Declaration {
    let settings = SchemaSettings::draft07().with(|settings| {
        settings.inline_subschemas = true;
        settings.meta_schema = None;
    });
    let generator = settings.with_transform(RecursiveTransform(simplify)).into_generator();
    let mut schema = generator.into_root_schema_for::<T::Arguments>();
    schema.remove("title");
    schema.remove("description");
    Declaration {
        name: T::NAME.into(),
        description: T::DESCRIPTION.into(),
        parameters: to_raw_json(&schema),
    }
}

/// Keeps a schema short, and within what every engine reads: an optional field is simply not required.
fn simplify(schema: &mut schemars::Schema) {
    schema.remove("format");
    schema.remove("default");
    if let Some(choices) = schema.get_mut("enum").and_then(|choices| choices.as_array_mut()) {
        choices.retain(|choice| !choice.is_null());
    }
    if let Some(kind) = schema.get_mut("type")
        && let Some([only, null]) = kind.as_array().map(Vec::as_slice)
        && null == "null"
    {
        *kind = only.clone();
    }
}
