//! Changes of status, and the cascade from tickets to plans to what those serve.

use taffrail_model::{
    Author, DocumentKind, DocumentStatus, MoveDocument,
    text::{list, word},
};

use crate::{Result, ids, kinds, prose, shelf::Shelf};

pub(crate) fn check_move(id: &str, kind: DocumentKind, from: DocumentStatus, to: DocumentStatus) -> Result<()> {
    let moves = kinds::moves(kind, from);
    if moves.is_empty() {
        refuse!("{id} is {}, which is final", word(from));
    }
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
        let open = self.open_children(entry);
        if matches!(to, DocumentStatus::Done | DocumentStatus::Concluded) && !open.is_empty() {
            refuse!("{id} cannot close before {}", list(&open, 10));
        }
        let mover = if request.author == Some(Author::Agent) { "By the agent." } else { "By the user." };
        let reason = prose::given(&request.reason).map(|text| prose::block("the reason", text)).transpose()?;
        self.get_mut(id)?.set_status(to, &format!("{mover}\n{}", reason.unwrap_or_default()));
        self.cascade_from(id);
        Ok(())
    }

    /// Closes the parents that were waiting only for this document.
    pub(crate) fn cascade_from(&mut self, id: &str) {
        let Ok(entry) = self.get(id) else { return };
        let (parents, to, why) = match (entry.kind, entry.status) {
            (DocumentKind::Ticket, DocumentStatus::Verified) => {
                let plan = ids::plan_of(id).unwrap_or_default().to_owned();
                (vec![plan], DocumentStatus::Done, "All its tickets are verified.")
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
