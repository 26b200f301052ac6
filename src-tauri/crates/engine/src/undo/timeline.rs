//! The steps of every kind in one list.

use std::cmp::Reverse;

use anyhow::Result;
use taffrail_model::{
    GetTimeline, Scope, SessionId, Time, Timeline, TimelineStep,
    text::{clip, one_line},
};
use taffrail_undo::DEFAULT_PAGE;

use super::UndoService;
use crate::projects::Site;

/// How many steps of files are read at a time, to be merged with others.
const BATCH: usize = 200;

impl UndoService {
    pub fn timeline(&self, scope: &Scope, request: GetTimeline) -> Result<Timeline> {
        let site = self.projects.site(scope)?;
        let mut others: Vec<TimelineStep> = self.kinds.all().iter().flat_map(|kind| kind.steps(&site)).collect();
        others.retain(|step| {
            (request.everywhere == Some(true) || step.worktree == site.checkout.root)
                && (request.session_id.is_none() || step.session_id == request.session_id)
        });
        let mut timeline = if others.is_empty() {
            self.steps_of_files(&site, &request)
        } else {
            self.merged(&site, &request, others)
        }?;
        for step in &mut timeline.steps {
            step.summary = site.summary_of(&step.id);
            step.request =
                step.session_id.as_ref().zip(step.turn).and_then(|(id, turn)| self.request_of(&site, id, turn));
        }
        Ok(timeline)
    }

    fn steps_of_files(&self, site: &Site, request: &GetTimeline) -> Result<Timeline> {
        self.checkpoints
            .with_whole_history(site, |history, limits| Ok(history.timeline(request, &site.checkout.root, limits)))
    }

    /// A page can end at a step that the history does not know, so this reads from the newest until the page is whole.
    fn merged(&self, site: &Site, request: &GetTimeline, others: Vec<TimelineStep>) -> Result<Timeline> {
        let (limit, mut of_files) = (request.limit.unwrap_or(DEFAULT_PAGE), Vec::<TimelineStep>::new());
        loop {
            let next =
                GetTimeline { before: of_files.last().map(|it| it.id.clone()), limit: Some(BATCH), ..request.clone() };
            let Timeline { steps, has_more } = self.steps_of_files(site, &next)?;
            of_files.extend(steps);
            let read_until = of_files.last().filter(|_| has_more).map(|it| it.at);
            let mut steps = joined(of_files.clone(), others.iter().filter(|it| Some(it.at) >= read_until));
            if let Some(last) = &request.before {
                steps = steps.into_iter().skip_while(|step| step.id != *last).skip(1).collect();
            }
            if !has_more || steps.len() > limit {
                let has_more = steps.len() > limit;
                steps.truncate(limit);
                return Ok(Timeline { steps, has_more });
            }
        }
    }

    fn request_of(&self, site: &Site, session_id: &SessionId, turn: Time) -> Option<String> {
        let captured = site.stores.memory().ok()?.prompt_at(session_id, turn).ok()?;
        let under_way = || self.sessions.get(session_id).ok().filter(|it| it.turn_began == turn).map(|it| it.request);
        under_way().or(captured).filter(|request| !request.is_empty()).map(|request| clip(&one_line(&request), 200))
    }
}

/// Newest first. A call that changed things of several kinds is one step.
fn joined<'a>(mut steps: Vec<TimelineStep>, others: impl Iterator<Item = &'a TimelineStep>) -> Vec<TimelineStep> {
    for other in others {
        match steps.iter_mut().find(|step| step.id == other.id) {
            Some(step) => {
                step.changes.changed += other.changes.changed;
                step.changes.items.extend_from_slice(&other.changes.items);
            }
            None => steps.push(other.clone()),
        }
    }
    steps.sort_by_key(|step| Reverse(step.at));
    steps
}
