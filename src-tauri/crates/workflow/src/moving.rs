//! Changes of status, and the cascade from tickets to plans to what those serve.

use taffrail_model::{
    Author, Check, DocumentKind, DocumentStatus, MoveDocument, documents, markdown,
    text::{list, word},
};

use crate::{Result, ids, kinds, prose, shelf::Shelf};

pub(crate) fn check_move(id: &str, kind: DocumentKind, from: DocumentStatus, to: DocumentStatus) -> Result<()> {
    let moves = kinds::moves(kind, from);

    if !moves.contains(&to) {
        let choices = moves.iter().map(word).collect::<Vec<_>>().join(" or ");
        refuse!("{id} is {}, so it can move to {choices} but not to {}", word(from), word(to));
    }
    Ok(())
}

impl Shelf {
    pub(crate) fn move_document(&mut self, id: &str, request: &MoveDocument) -> Result<()> {
        let (entry, to) = (self.get(id)?, request.status);
        if to == DocumentStatus::Verified {
            refuse!("only its checks can verify a ticket: run `taffrail doc set {id} verified` in a shell");
        }
        if to == entry.status {
            self.notes.push(format!("{id} was {} already.", word(to)));
            return Ok(());
        }
        check_move(id, entry.kind, entry.status, to)?;
        if self.is_wrapping_run(id) {
            refuse!("{id} wraps the present run, and closes when that ends; see `taffrail workflow status`");
        }
        let is_begun = entry.kind == DocumentKind::Ticket && entry.status != DocumentStatus::Todo;
        if request.author == Some(Author::Agent)
            && (to == DocumentStatus::Approved || to == DocumentStatus::Abandoned && is_begun)
        {
            refuse!(
                "only the user can move {id} to {0}. Run `taffrail doc set {id} {0}` in Bash, which asks them; they can also use their own terminal or the window",
                word(to)
            );
        }
        let is_draft = |plan: &&str| self.get(plan).is_ok_and(|it| it.status == DocumentStatus::Draft);
        if request.author == Some(Author::Agent)
            && to == DocumentStatus::InProgress
            && let Some(plan) = ids::plan_of(id).filter(is_draft)
        {
            refuse!(
                "{plan} is still a draft. Show it to the user, then run `taffrail doc set {plan} approved` in Bash, which asks them"
            );
        }
        let (open, was_closed) = (self.open_children(entry), entry.is_closed());
        if matches!(to, DocumentStatus::Done | DocumentStatus::Concluded) && !open.is_empty() {
            refuse!("{id} cannot close before {}", list(&open, 10));
        }
        let mover = if request.author == Some(Author::Agent) { "By the agent." } else { "By the user." };
        let reason = prose::given(&request.reason).map(|text| prose::block("the reason", text)).transpose()?;
        self.get_mut(id)?.set_status(to, &format!("{mover}\n{}", reason.unwrap_or_default()));
        self.cascade_from(id);
        if was_closed {
            self.reopen_plan_of(id);
        }
        Ok(())
    }

    fn reopen_plan_of(&mut self, ticket: &str) {
        let is_done = |plan: &&str| self.get(plan).is_ok_and(|it| it.status == DocumentStatus::Done);
        if let Some(plan) = ids::plan_of(ticket).filter(is_done) {
            self.settle(plan, DocumentStatus::InProgress, &format!("{ticket} is open again."));
        }
    }

    /// The old checks stay in the log. A ticket that they had verified is only done again.
    pub(crate) fn replace_checks(&mut self, id: &str, checks: &[Check]) -> Result<()> {
        let entry = self.get_mut(id)?;
        if checks.is_empty() {
            refuse!("{id} needs a check in place of its present ones");
        }
        entry.check_room()?;
        let old: Vec<String> = entry.checks().into_iter().map(|check| check.command).collect();
        for block in documents::check_blocks(&entry.page.text).into_iter().rev() {
            entry.page.text.replace_range(block.range, "");
        }
        entry.add_checks(checks)?;
        entry.log("Checks replaced by the user", &markdown::fenced("text", &old.join("\n")));
        if entry.status == DocumentStatus::Verified {
            entry.set_status(DocumentStatus::Done, "Its checks have changed.");
            self.reopen_plan_of(id);
        }
        Ok(())
    }

    /// Closes the parents that were waiting only for this document.
    pub(crate) fn cascade_from(&mut self, id: &str) {
        let Ok(entry) = self.get(id) else { return };
        let (parents, to, why) = match (entry.kind, entry.status) {
            (DocumentKind::Ticket, DocumentStatus::Verified | DocumentStatus::Abandoned) => {
                let plan = ids::plan_of(id).unwrap_or_default().to_owned();
                if self.verified_tickets(&plan) == 0 {
                    return;
                }
                (vec![plan], DocumentStatus::Done, "All its tickets are verified or abandoned.")
            }
            (DocumentKind::Plan, DocumentStatus::Done) => {
                (self.related_to(entry), DocumentStatus::Concluded, "All its plans are done.")
            }
            _ => return,
        };
        for parent in parents {
            let is_due = self.get(&parent).is_ok_and(|it| !it.is_closed() && self.open_children(it).is_empty());
            if is_due && !self.is_wrapping_run(&parent) {
                self.settle(&parent, to, why);
            }
        }
    }

    /// A move that follows from another, and so may skip statuses.
    pub(crate) fn settle(&mut self, id: &str, to: DocumentStatus, why: &str) {
        let Some(entry) = self.entries.get_mut(id) else { return };
        entry.set_status(to, why);
        self.notes.push(format!("{id} is now {}. {why}", word(to)));
        self.cascade_from(id);
    }
}
