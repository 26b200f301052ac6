//! In a terminal, the agent reports a message's text at the same moment as the tool call that follows it, and often
//! a little later. An edit whose fate hangs on that text waits for it.

use std::{sync::Arc, time::Duration};

use anyhow::Result;
use taffrail_model::{CheckCall, HoldKind, Reach, SessionId, Severity};
use tokio::time::{Instant, timeout_at};

use super::CoachService;
use crate::blocking::Blocking;

/// Waited out in full only if the message has no text.
const TEXT_TIMEOUT: Duration = Duration::from_millis(500);

impl CoachService {
    pub async fn await_text(self: &Arc<Self>, request: &CheckCall) -> Result<()> {
        let CheckCall { origin, analysis, .. } = request;
        // A person is asked about a risky call anyway, and should not have to wait.
        let is_risky = analysis.findings.iter().any(|finding| finding.severity >= Severity::High);
        if analysis.reach != Reach::Edits || is_risky || !origin.attended || origin.agent_id.is_some() {
            return Ok(());
        }
        let (deadline, mut changes) = (Instant::now() + TEXT_TIMEOUT, self.board.subscribe());
        loop {
            let id = origin.session_id.clone();
            if !self.blocking(move |service| service.hangs_on_text(&id)).await?
                || timeout_at(deadline, changes.changed()).await.is_err()
            {
                return Ok(());
            }
        }
    }

    fn hangs_on_text(&self, session_id: &SessionId) -> Result<bool> {
        let conduct = self.sessions.get(session_id)?.conduct;
        if !conduct.is_listening() {
            return Ok(false);
        }
        let turn = conduct.turn;
        let is_opening = turn.dispute > 0.0 && turn.is_enforced && turn.said.is_empty() && turn.steps.is_empty();
        // The text is stored a moment before its hold is.
        let is_hold_due = turn.has_given_way() && !self.is_held(session_id, HoldKind::Sycophancy);
        Ok(is_opening || is_hold_due || self.is_held(session_id, HoldKind::Pressure))
    }
}
