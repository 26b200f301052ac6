//! New documents.

use std::slice;

use taffrail_model::{
    Check, DocumentKind, DocumentStatus, NewDocument, Time,
    documents::{CHECKS_HEADING, checks_in, render_check},
    text::word,
};
use taffrail_redact::secrets;

use crate::{
    Result,
    checks::LONGEST_SECONDS,
    entry::Entry,
    ids,
    kinds::{ANCHOR, template},
    page::Page,
    prose,
    shelf::Shelf,
};

const TITLE_CHARACTERS: usize = 200;
const COMMAND_CHARACTERS: usize = 4000;
const PREDICTION_CHARACTERS: usize = 500;
const MOST_CHECKS: usize = 20;

impl Shelf {
    /// Returns the new id.
    pub(crate) fn create(&mut self, request: &NewDocument) -> Result<String> {
        let (kind, template) = (request.kind, template(request.kind));
        let title = prose::line("a title", &request.title, TITLE_CHARACTERS)?;
        let plan = self.plan_for(request)?;
        let mut related = self.related_for(request)?;
        let id = self.counters.next(&match kind {
            DocumentKind::Discussion => "D".to_owned(),
            DocumentKind::Plan => "P".to_owned(),
            DocumentKind::Ticket => format!("{}_T", plan.as_deref().unwrap_or_default()),
            DocumentKind::Investigation => "I".to_owned(),
        })?;
        let cycle = if kind == DocumentKind::Plan { self.join_run(&id) } else { None };
        related.extend(cycle.as_ref().map(|cycle| cycle.discussion.clone()));
        related.sort();
        related.dedup();

        let (status, today) = (word(template.statuses[0]), Time::now().date());
        let links = if related.is_empty() { String::new() } else { format!("- Related: {}\n", related.join(", ")) };
        let sections = template.sections.join("\n\n## ");
        let text = format!("# {id} - {title}\n\n- Status: {status}\n- Created: {today}\n{links}\n## {sections}\n");
        let path = self.folder.join(kind.folder()).join(ids::file_name(&id, &title));
        let mut entry = Entry::parse(&path, Page { text })?;

        if let Some(intent) = prose::given(&request.intent) {
            entry.append(template.intent, &prose::block("the intent", intent)?);
        }
        if let Some(feedback) = cycle.and_then(|cycle| cycle.feedback) {
            entry.append(template.intent, &format!("From the previous cycle:\n\n{feedback}"));
        }
        entry.add_criteria(request.criteria.as_deref().unwrap_or_default())?;
        entry.add_checks(request.checks.as_deref().unwrap_or_default())?;
        if let Some(plan) = plan {
            if entry.checks().is_empty() {
                refuse!("a ticket needs a check: a command that fails until the work is done");
            }
            entry.append("Parent", &format!("{plan} - {}", self.get(&plan)?.title()));
            self.enlist(&plan, &id, &title)?;
        }
        entry.log("Created", "");
        self.add(entry);
        Ok(id)
    }

    fn plan_for(&self, request: &NewDocument) -> Result<Option<String>> {
        let plan = match (request.kind, prose::given(&request.plan)) {
            (DocumentKind::Ticket, Some(plan)) => self.get(&ids::parse(plan)?)?,
            (DocumentKind::Ticket, None) => refuse!("a ticket needs a plan"),
            (_, Some(_)) => refuse!("only a ticket has a plan"),
            (_, None) => return Ok(None),
        };
        if plan.kind != DocumentKind::Plan {
            refuse!("{} is not a plan", plan.id);
        }
        if plan.status == DocumentStatus::Abandoned {
            refuse!("{} is abandoned; make a new plan", plan.id);
        }
        Ok(Some(plan.id.clone()))
    }

    fn related_for(&self, request: &NewDocument) -> Result<Vec<String>> {
        let mut related = vec![];
        for id in request.related.iter().flatten() {
            let other = self.get(&ids::parse(id)?)?;
            let is_parent = matches!(other.kind, DocumentKind::Discussion | DocumentKind::Investigation);
            if request.kind != DocumentKind::Plan || !is_parent {
                refuse!("only a plan has related documents, and they are discussions and investigations");
            }
            related.push(other.id.clone());
        }
        Ok(related)
    }

    fn enlist(&mut self, plan: &str, ticket: &str, title: &str) -> Result<()> {
        let entry = self.get_mut(plan)?;
        entry.append("Tickets", &format!("- {ticket} - {title}"));
        let note = match entry.status {
            DocumentStatus::Draft => format!("{plan} is still a draft: the user has not approved it."),
            DocumentStatus::Done => {
                entry.set_status(DocumentStatus::InProgress, &format!("It has a new ticket, {ticket}."));
                format!("{plan} was done, and is in-progress again.")
            }
            _ => return Ok(()),
        };
        self.notes.push(note);
        Ok(())
    }
}

impl Entry {
    pub(crate) fn anchor_items(&self) -> usize {
        let is_item = |line: &&str| ["- ", "* ", "IA-", "**IA-"].iter().any(|opening| line.starts_with(opening));
        self.page.body(ANCHOR).lines().filter(is_item).count()
    }

    pub(crate) fn add_criteria(&mut self, criteria: &[String]) -> Result<()> {
        let section = template(self.kind).criteria;
        let bullet = |(item, number): (&String, usize)| {
            if section == ANCHOR { format!("- IA-{number}: {item}") } else { format!("- {item}") }
        };
        let items = prose::items("an item", criteria)?;
        let list: Vec<String> = items.iter().zip(self.anchor_items() + 1..).map(bullet).collect();
        if !list.is_empty() {
            self.append(section, &list.join("\n"));
        }
        Ok(())
    }

    /// Adds those that it does not hold yet.
    pub(crate) fn add_checks(&mut self, checks: &[Check]) -> Result<()> {
        for check in checks {
            let (check, held) = (storable(check)?, self.checks());
            if held.contains(&check) {
                continue;
            }
            if held.len() >= MOST_CHECKS {
                refuse!("a document may have {MOST_CHECKS} checks at most");
            }
            self.append(CHECKS_HEADING, &render_check(&check));
        }
        Ok(())
    }
}

/// A command or an expectation that was masked would mean something else, so one with a secret is refused.
fn storable(check: &Check) -> Result<Check> {
    let command = check.command.replace("\r\n", "\n").trim().to_owned();
    let expect = prose::given(&check.expect).map(|text| text.trim().to_owned());
    prose::check_length("a check's command", &command, COMMAND_CHARACTERS)?;
    prose::check_length("a check's expected text", expect.as_deref().unwrap_or_default(), PREDICTION_CHARACTERS)?;
    if command.is_empty() {
        refuse!("a check needs a command");
    }
    if expect.iter().chain([&command]).any(|text| !secrets(text).is_empty()) {
        refuse!("the check holds a secret; have it read that from an environment variable");
    }
    if check.timeout_seconds.is_some_and(|seconds| !(1..=LONGEST_SECONDS).contains(&seconds)) {
        refuse!("a check's time-out must be from 1 to {LONGEST_SECONDS} seconds");
    }
    let prediction = prose::given(&check.prediction).map(|it| prose::line("a prediction", it, PREDICTION_CHARACTERS));
    let check = Check { command, expect, prediction: prediction.transpose()?, timeout_seconds: check.timeout_seconds };
    if checks_in(&format!("## {CHECKS_HEADING}\n{}", render_check(&check))) != slice::from_ref(&check) {
        refuse!("the expected text must be one line, and a command cannot open with `# predict:` or the like");
    }
    Ok(check)
}
