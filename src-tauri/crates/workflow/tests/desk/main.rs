//! The desk, on a real folder.

mod documents;
mod runs;

use std::fmt::Debug;

use taffrail_model::{
    AppendDocument, Check, CheckResult, Document, DocumentKind, DocumentStatus, MoveDocument, NewDocument,
    RecordChecks, Time,
};
use taffrail_workflow::{Desk, Result};
use tempfile::TempDir;

struct Project {
    root: TempDir,
    desk: Desk,
}

fn desk_in(root: &TempDir, checkout: &str) -> Desk {
    Desk::at(
        root.path().join(checkout).join(".taffrail"),
        &root.path().join(checkout),
        root.path().join("data/ids.json"),
    )
}

fn check() -> Check {
    Check { command: "make test".to_owned(), ..Check::default() }
}

fn titled(kind: DocumentKind) -> NewDocument {
    NewDocument { kind, title: "Login".to_owned(), ..NewDocument::default() }
}

#[track_caller]
fn assert_refused<T: Debug>(result: Result<T>, hint: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(hint), "{message}");
}

impl Project {
    fn new() -> Self {
        let root = tempfile::tempdir().unwrap();
        Self { desk: desk_in(&root, "main"), root }
    }

    fn plan(&self, related: &[&str]) -> String {
        let related = Some(related.iter().map(|id| (*id).to_owned()).collect());
        self.desk.create(&NewDocument { related, ..titled(DocumentKind::Plan) }).unwrap().id
    }

    fn ticket(&self, plan: &str) -> String {
        let (plan, checks) = (Some(plan.to_owned()), Some(vec![check()]));
        self.desk.create(&NewDocument { plan, checks, ..titled(DocumentKind::Ticket) }).unwrap().id
    }

    fn status(&self, id: &str) -> DocumentStatus {
        self.desk.get(id).unwrap().status
    }

    fn set(&self, id: &str, status: DocumentStatus) -> Result<Document> {
        self.desk.set_status(&MoveDocument { id: id.to_owned(), status, ..MoveDocument::default() })
    }

    fn add(&self, id: &str, section: &str) -> Result<Document> {
        let (id, text, section) = (id.to_owned(), "Some text.".to_owned(), Some(section.to_owned()));
        self.desk.append(&AppendDocument { id, text, section })
    }

    fn record(&self, id: &str, passed: bool, at: Time, verify: bool) -> Result<Document> {
        let exit_code = Some(i32::from(!passed));
        let results = vec![CheckResult { check: check(), at, passed, exit_code, ..CheckResult::default() }];
        self.desk.record(&RecordChecks { id: id.to_owned(), results, verify, session_id: None })
    }

    /// Takes a new ticket as far as its check lets it go.
    fn work_on(&self, ticket: &str, passes: bool) -> Document {
        self.set(ticket, DocumentStatus::InProgress).unwrap();
        self.set(ticket, DocumentStatus::Done).unwrap();
        self.record(ticket, passes, Time::now(), true).unwrap()
    }
}
