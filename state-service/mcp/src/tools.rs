//! `list_mcp_functions` and `call_mcp_function`.

use std::{sync::Arc, time::Duration};

use echo_cortex::tool::{Conduct, Context, Effect, Exhibit, Output, Tool, ToolError};
use echo_shared::{abridge, say};
use rmcp::model::JsonObject;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Broker, Caller, McpError, SignIn, Visitor, listing, native, outcome};

/// Above the broker's own limits, which say more of what went wrong.
const TIME_LIMIT: Duration = Duration::from_secs(300);

pub struct ListMcpFunctions(pub Arc<Broker>);

#[derive(Deserialize, JsonSchema)]
pub struct ListArguments {
    service: Option<String>,
    /// Keeps the functions that mention these words.
    query: Option<String>,
    page: Option<u16>,
}

impl Tool for ListMcpFunctions {
    type Arguments = ListArguments;

    const NAME: &'static str = "list_mcp_functions";
    const DESCRIPTION: &'static str = "Lists the user's MCP services (mail, calendars, drives and \
        other applications) or, given `service`, its functions and their arguments.";
    const TIME_LIMIT: Duration = TIME_LIMIT;

    fn conduct(&self, arguments: &ListArguments) -> Conduct {
        let host = arguments.service.as_deref().map(canonical);
        Conduct { host: host.clone(), ..Conduct::new(Effect::Read, host.unwrap_or_default()) }
    }

    async fn run(&self, context: &Context, arguments: ListArguments) -> Result<Output, ToolError> {
        let Some(name) =
            arguments.service.as_deref().map(canonical).filter(|name| !name.is_empty())
        else {
            let services = self.0.list(context.scope.store()).await?;
            let lines = services
                .iter()
                .map(|service| format!("{}: {}\n", service.name, service.description));
            return Ok(Output::text(
                lines.collect::<String>() + "The user adds others in the cockpit.",
            ));
        };
        let output = match self.0.functions(Caller::of(context), &name).await {
            Ok(functions) => {
                let page = arguments.page.unwrap_or(1).max(1).into();
                let text = listing::page(&functions, &arguments.query.unwrap_or_default(), page);
                Output { is_outside: name != native::NAME, ..Output::text(text) }
            }
            Err(error) => explain(error, &name, context)?,
        };
        mask_new_tokens(output, context).await
    }
}

pub struct CallMcpFunction(pub Arc<Broker>);

#[derive(Deserialize, JsonSchema)]
pub struct CallArguments {
    service: String,
    function_name: String,
    #[serde(default)]
    arguments: JsonObject,
}

impl Tool for CallMcpFunction {
    type Arguments = CallArguments;

    const NAME: &'static str = "call_mcp_function";
    const DESCRIPTION: &'static str = "Calls a function that list_mcp_functions has shown.";
    const TIME_LIMIT: Duration = TIME_LIMIT;

    /// A server's claim that a function only reads is not believed.
    fn conduct(&self, CallArguments { service, function_name, .. }: &CallArguments) -> Conduct {
        let service = canonical(service);
        let summary = format!("{service}: {}", abridge(function_name, 80));
        Conduct { is_sensitive: true, host: Some(service), ..Conduct::new(Effect::Effect, summary) }
    }

    async fn run(&self, context: &Context, call: CallArguments) -> Result<Output, ToolError> {
        let (name, CallArguments { function_name, arguments, .. }) =
            (canonical(&call.service), call);
        if name == native::NAME {
            let visitor = Visitor::in_turn(context.scope.clone());
            return self.0.native.call(&visitor, &function_name, arguments).await;
        }
        let output = match self.0.call(Caller::of(context), &name, &function_name, arguments).await
        {
            Ok(result) => outcome::present(context, result).await?,
            Err(error) => explain(error, &name, context)?,
        };
        mask_new_tokens(output, context).await
    }
}

fn canonical(service: &str) -> String {
    abridge(service.trim(), 64).to_lowercase()
}

/// The loop masks what it knew before the call, and the call may have renewed a token.
async fn mask_new_tokens(mut output: Output, context: &Context) -> Result<Output, ToolError> {
    let masker = context.scope.current_secrets().await?.masker().clone();
    let masked = tokio::task::spawn_blocking(move || {
        masker.lift(&mut output.text);
        output
    });
    masked.await.map_err(|cause| ToolError(cause.to_string()))
}

fn explain(error: McpError, name: &str, context: &Context) -> Result<Output, ToolError> {
    match error {
        McpError::Store(error) => Err(error.into()),
        McpError::Unknown => Err(ToolError::new(
            "There is no such service. list_mcp_functions without arguments names them.",
        )),
        McpError::SignIn(SignIn { url, code }) => {
            let language = context.scope.language();
            let title = match code {
                Some(code) => say!(language,
                    en: "Sign in to {name}, with the code {code}",
                    fr: "Se connecter à {name}, avec le code {code}"),
                None => say!(language, en: "Sign in to {name}", fr: "Se connecter à {name}"),
            };
            let text = "Nothing was done: the user must sign in first. ECHO shows them a link, which \
                        you do not see, and which is also in the cockpit's MCP panel. Ask them to \
                        follow it and to say when that is done.";
            Ok(Output { exhibits: vec![Exhibit::Link { title, url }], ..Output::text(text) })
        }
        // These quote the server.
        other => Ok(Output { is_error: true, is_outside: true, ..Output::text(other.to_string()) }),
    }
}
