//! The tools for documents, runs and lessons. None runs a check: that goes through the shell, where it is judged.

use std::cmp::Reverse;

use rmcp::{handler::server::wrapper::Parameters, tool, tool_router};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use taffrail_model::{
    AddLesson, AdvanceRun, AppendDocument, Author, DocumentKind, DocumentStatus, GetDocument, GetWork, MoveDocument,
    NewDocument, StartRun, StopRun, Work,
};

use super::{Answer, Server};

const LISTED_DOCUMENTS: usize = 100;
const OF_A_CHANGE: &[&str] = &["id", "status", "next", "path", "notes"];
const OF_A_DOCUMENT: &[&str] = &["id", "status", "next", "path", "related", "tickets", "results", "markdown"];
const OF_A_RUN: &[&str] =
    &["kind", "goal", "discussion", "phase", "cycle", "max_cycles", "plan", "tickets", "next", "ended"];

#[derive(Deserialize, JsonSchema)]
struct Selection {
    kind: Option<DocumentKind>,
    status: Option<DocumentStatus>,
}

/// Keeps the named fields, where they hold something.
fn only(fields: &[&str], reply: &str) -> String {
    let mut value: Value = reply.parse().unwrap_or_default();
    if let Some(object) = value.as_object_mut() {
        object.retain(|key, field| {
            fields.contains(&key.as_str()) && !field.is_null() && !field.as_array().is_some_and(Vec::is_empty)
        });
    }
    value.to_string()
}

impl Server {
    async fn work(&self) -> Result<Work, String> {
        serde_json::from_str(&self.call(GetWork {}).await?).map_err(|error| error.to_string())
    }
}

#[tool_router(router = work_tools, vis = "pub(super)")]
impl Server {
    /// Create a discussion, plan, ticket or investigation, as Markdown in the project. A ticket needs a plan and a check.
    #[tool]
    async fn doc_new(&self, Parameters(request): Parameters<NewDocument>) -> Answer {
        Ok(only(OF_A_CHANGE, &self.call(request).await?))
    }

    /// List the project's documents with their ids and statuses.
    #[tool(annotations(read_only_hint = true))]
    async fn doc_list(&self, Parameters(Selection { kind, status }): Parameters<Selection>) -> Answer {
        let Work { mut documents, problems, .. } = self.work().await?;
        documents
            .retain(|it| kind.is_none_or(|kind| it.kind == kind) && status.is_none_or(|status| it.status == status));
        let total = documents.len();
        documents.sort_by_cached_key(|it| Reverse(it.created.clone()));
        documents.truncate(LISTED_DOCUMENTS);
        let rows: Vec<Value> =
            documents.iter().map(|it| json!({"id": it.id, "status": it.status, "title": it.title})).collect();
        Ok(json!({"documents": rows, "total": total, "problems": problems}).to_string())
    }

    /// Read a document, with the latest results of its checks.
    #[tool(annotations(read_only_hint = true))]
    async fn doc_get(&self, Parameters(request): Parameters<GetDocument>) -> Answer {
        Ok(only(OF_A_DOCUMENT, &self.call(request).await?))
    }

    /// Add text to a section of a document or, by default, to its log. Nothing is ever replaced.
    #[tool]
    async fn doc_append(&self, Parameters(request): Parameters<AppendDocument>) -> Answer {
        Ok(only(OF_A_CHANGE, &self.call(request).await?))
    }

    /// Move a document to its next status. For approved, which asks the user, and for verified, run `taffrail doc set ID STATUS` in a shell instead.
    #[tool]
    async fn doc_set_status(&self, Parameters(request): Parameters<MoveDocument>) -> Answer {
        Ok(only(
            OF_A_CHANGE,
            &self.call(MoveDocument { author: Some(Author::Agent), session_id: None, ..request }).await?,
        ))
    }

    /// Start a regressing, light or reviewed run, when the user asks for one. `next` in each reply says what to do.
    #[tool]
    async fn workflow_start(&self, Parameters(request): Parameters<StartRun>) -> Answer {
        Ok(only(OF_A_RUN, &self.call(request).await?))
    }

    /// Get the latest run, and what its phase needs.
    #[tool(annotations(read_only_hint = true))]
    async fn workflow_status(&self) -> Answer {
        let Work { run, problems, .. } = self.work().await?;
        Ok(match run {
            Some(run) => only(OF_A_RUN, &json!(run).to_string()),
            None => json!({"run": null, "problems": problems}).to_string(),
        })
    }

    /// End the run's present phase. It is refused, with the reason, until what the phase needs is there.
    #[tool]
    async fn workflow_advance(&self, Parameters(request): Parameters<AdvanceRun>) -> Answer {
        Ok(only(OF_A_RUN, &self.call(request).await?))
    }

    /// End the run early, when the user asks for that.
    #[tool]
    async fn workflow_stop(&self, Parameters(request): Parameters<StopRun>) -> Answer {
        Ok(only(OF_A_RUN, &self.call(request).await?))
    }

    /// Keep a lesson that the user has asked for or agreed to. It is recalled when it applies.
    #[tool]
    async fn lesson_add(&self, Parameters(lesson): Parameters<AddLesson>) -> Answer {
        self.call(AddLesson { author: Author::Agent, ..lesson }).await
    }
}
