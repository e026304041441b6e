//! `list_mcp_functions` and `call_mcp_function`.

use std::{sync::Arc, time::Duration};

use echo_cortex::Scope;
use echo_cortex::tool::{
    Actions, Conduct, Context, Effect, Exhibit, ONLY_INSIDE, Output, Row, Tool, ToolError,
};
use echo_shared::{abridge, say};
use rmcp::model::JsonObject;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{
    Broker, Caller, Marks, McpError, SignIn, Visitor, conduct, listing, marks, native, outcome,
};

/// Above the broker's own limits, which say more of what went wrong.
const TIME_LIMIT: Duration = Duration::from_secs(300);

/// A service that is slower to list its functions has none marked, for this call.
const PINNING_PATIENCE: Duration = Duration::from_secs(30);

const NO_SUCH_SERVICE: &str =
    "There is no such service. list_mcp_functions without arguments names them.";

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
    const ACTIONS: Actions = ONLY_INSIDE;
    const DESCRIPTION: &'static str = "Lists the user's MCP services (mail, calendars, drives and \
        other applications) or, given `service`, its functions and their arguments.";
    const TIME_LIMIT: Duration = TIME_LIMIT;

    fn conduct(&self, arguments: &ListArguments) -> Conduct {
        let host = arguments.service.as_deref().map(canonical);
        let service = host.clone().unwrap_or_default();
        Conduct { host, ..Conduct::inside(Effect::Read, &service) }
            .reading(conduct::source(&service))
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
    const ACTIONS: Actions =
        &[("", &[Row::ServiceRead, Row::Outward, Row::Destructive, Row::Inside, Row::Memory])];
    const DESCRIPTION: &'static str = "Calls a function that list_mcp_functions has shown.";
    const TIME_LIMIT: Duration = TIME_LIMIT;

    fn conduct(&self, call: &CallArguments) -> Conduct {
        match canonical(&call.service).as_str() {
            native::NAME => conduct::of_native_call(&call.function_name, &call.arguments),
            service => {
                conduct::of_call(service, &call.function_name, &call.arguments, Marks::UNMARKED)
            }
        }
    }

    /// Applies the function's marks, and pins them first if the service was never listed.
    async fn refine(
        &self,
        scope: &Scope,
        call: &CallArguments,
        unmarked: Conduct,
    ) -> Result<Conduct, ToolError> {
        let service = canonical(&call.service);
        match self.0.find(scope.store(), &service).await {
            Ok(_) if service == native::NAME => return Ok(unmarked),
            Ok(_) => {}
            Err(McpError::Store(error)) => return Err(error.into()),
            Err(_) => return Err(ToolError::new(NO_SUCH_SERVICE)),
        }
        let read_pins = || {
            let service = service.clone();
            scope.store().read(move |space| marks::pins(space, &service))
        };
        let mut pins = read_pins().await?;
        if pins.is_empty() {
            let secrets = &scope.current_secrets().await?;
            let caller = Caller {
                store: scope.store(),
                secrets,
                chat: scope.chat(),
                language: scope.language(),
            };
            // The call itself will meet the same failure, and report it.
            let _ =
                tokio::time::timeout(PINNING_PATIENCE, self.0.functions(caller, &service)).await;
            pins = read_pins().await?;
        }
        let marks = pins.get(&call.function_name).map(|pin| pin.in_force());
        Ok(marks.map_or(unmarked, |marks| {
            conduct::of_call(&service, &call.function_name, &call.arguments, marks)
        }))
    }

    async fn run(&self, context: &Context, call: CallArguments) -> Result<Output, ToolError> {
        let (name, CallArguments { function_name, arguments, .. }) =
            (canonical(&call.service), call);
        if name == native::NAME {
            let visitor = Visitor::in_turn(context);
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
        McpError::Unknown => Err(ToolError::new(NO_SUCH_SERVICE)),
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
