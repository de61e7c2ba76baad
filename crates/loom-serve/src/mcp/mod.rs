//! `loom mcp`: the agents' use cases over the Model Context Protocol, as one fixed agent.

mod arguments;
mod tools;

use std::sync::Arc;

use loom_app::{Root, agent};
use loom_format::{Code, Error, Result};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use tokio::task::{JoinError, spawn_blocking};

struct Server {
    root: Arc<Root>,
    agent: Code,
}

/// Serves on standard input and output until the client hangs up.
pub fn serve(mut root: Root, agent: Code) -> Result<()> {
    if agent.is_reserved() {
        let help = "give it an agent's code; the Captain uses the command line";
        return Err(Error::refused(format!("an MCP client cannot be {agent}"), help));
    }
    agent::check_author(&root.config, agent)?;
    root.bound = Some(agent);
    let failure = |error: &dyn std::fmt::Display| {
        Error::failed(format!("the MCP session failed: {error}"), "start this from an MCP client")
    };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build();
    let runtime = runtime.map_err(|it| failure(&it))?;
    let outcome = runtime.block_on(async {
        match (Server { root: Arc::new(root), agent }).serve(rmcp::transport::stdio()).await {
            Ok(session) => session.waiting().await.map(drop).map_err(|it| failure(&it)),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(failure(&error)),
        }
    });
    // A `wait` may still be blocking, and nobody is left to hear its answer.
    runtime.shutdown_background();
    outcome
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let instructions = format!(
            "You are {}. Start with brief, and read your mail before you answer it. To agree on something, send a proposal with an agreement \
             and a mode; the other party's ack records it. A change of direction has no effect \
             until the Captain, a human, seals it. Before you edit files, call context.",
            self.agent
        );
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("loom", env!("CARGO_PKG_VERSION")))
            .with_instructions(instructions)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> std::result::Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(tools::list()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> std::result::Result<CallToolResponse, ErrorData> {
        let Some(tool) = tools::list().into_iter().find(|tool| tool.name == request.name) else {
            let message = format!("there is no tool `{}`", request.name);
            return Err(ErrorData::invalid_params(message, None));
        };
        let (root, agent) = (Arc::clone(&self.root), self.agent);
        let arguments = request.arguments.unwrap_or_default();
        let is_cancelled = move || context.ct.is_cancelled();
        let call = move || tools::call(root.reopen()?, agent, &tool, arguments, &is_cancelled);
        let lost = |error: JoinError| ErrorData::internal_error(error.to_string(), None);
        let content = |text: String| vec![ContentBlock::text(text)];
        let result = match spawn_blocking(call).await.map_err(lost)? {
            Ok(text) => CallToolResult::success(content(text)),
            Err(it) => CallToolResult::error(content(format!("{}\nhelp: {}", it.message, it.help))),
        };
        Ok(result.into())
    }
}
