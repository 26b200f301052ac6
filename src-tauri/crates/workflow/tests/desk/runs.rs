use std::fs;

use taffrail_model::{
    AdvanceRun,
    DocumentStatus::{Abandoned, Concluded, Open},
    Run, RunEnd, RunKind, StartRun, StopRun, Time,
};
use taffrail_workflow::Result;

use crate::{Project, assert_refused, check};

const ARGUMENT: &str = "Every check passes. The review found nothing. Another cycle would gain nothing.";

fn noted(note: &str) -> AdvanceRun {
    AdvanceRun { note: Some(note.to_owned()), ..AdvanceRun::default() }
}

fn anchored(items: usize) -> AdvanceRun {
    AdvanceRun { anchor: Some(vec!["It works".to_owned(); items]), ..AdvanceRun::default() }
}

fn converged(note: &str) -> AdvanceRun {
    AdvanceRun { converged: Some(true), ..noted(note) }
}

impl Project {
    fn running(kind: RunKind, cycles: Option<u32>) -> Self {
        let project = Self::new();
        let start = StartRun { kind, goal: "Make login fast".to_owned(), cycles, discussion: None };
        project.desk.start_run(&start).unwrap();
        assert_refused(project.desk.start_run(&start), "under way in D001");
        assert_refused(project.advance(anchored(2)), "3 to 7");
        assert_refused(project.advance(anchored(8)), "3 to 7");
        project.advance(anchored(3)).unwrap();
        project
    }

    fn advance(&self, request: AdvanceRun) -> Result<Run> {
        let run = self.desk.advance_run(&request)?;
        assert!(run.next.len() < 250 && (run.ended.is_some() || run.next.contains("workflow_advance")), "{}", run.next);
        assert_eq!(self.desk.run().unwrap().as_ref(), Some(&run));
        Ok(run)
    }

    /// From planning to feedback, trying each step too early first. Returns the plan.
    fn cycle(&self, passes: bool) -> String {
        let advance = || self.advance(AdvanceRun::default());
        assert_refused(advance(), "no plan");
        let plan = self.plan(&[]);
        for section in ["Analysis Results", "Review Results", "Intent Check"] {
            assert_refused(advance(), section);
            self.add(&plan, section).unwrap();
        }
        advance().unwrap();
        assert_refused(advance(), "no ticket");
        let ticket = self.ticket(&plan);
        assert_eq!(advance().unwrap().tickets, [ticket.as_str()]);
        assert_refused(advance(), "have not been run");
        self.work_on(&ticket, passes);
        assert_eq!(advance().unwrap().phase, "feedback");
        assert_refused(advance(), "needs a note");
        plan
    }

    fn advance_to(&self, phase: &str) {
        while self.desk.run().unwrap().unwrap().phase != phase {
            self.advance(noted("Nothing is amiss.")).unwrap();
        }
    }
}

#[test]
fn regressing_feeds_each_cycle_into_the_next_until_it_converges() {
    let project = Project::running(RunKind::Regressing, None);
    assert_refused(project.advance(converged(ARGUMENT)), "takes no `converged`");
    let first = project.cycle(false);
    assert_refused(project.advance(converged(ARGUMENT)), "P001_T001");
    assert_eq!(project.advance(noted("The cache is cold.")).unwrap().cycle, 2);
    assert_eq!(project.status(&first), Abandoned);

    let second = project.cycle(true);
    assert!(project.desk.get(&second).unwrap().markdown.contains("The cache is cold."));
    assert_eq!(project.status("D001"), Open);
    assert_refused(project.set("D001", Concluded), "wraps the present run");
    assert_refused(project.advance(converged("It is fine.")), "three sentences");
    assert_eq!(project.advance(converged(ARGUMENT)).unwrap().ended, Some(RunEnd::Converged));
    let discussion = project.desk.get("D001").unwrap();
    assert_eq!(discussion.status, Concluded);
    assert!(discussion.markdown.contains("## Final Report\n\nThe run converged after 2 cycles."));
}

#[test]
fn the_cap_ends_a_run_unless_it_is_extended() {
    for (extend, ended, max_cycles) in [(false, Some(RunEnd::CapReached), 1), (true, None, 11)] {
        let project = Project::running(RunKind::Regressing, Some(1));
        project.cycle(true);
        let run = project.advance(AdvanceRun { extend: Some(extend), ..noted("There is more to do.") }).unwrap();
        assert_eq!((run.ended, run.max_cycles), (ended, max_cycles));
    }
}

#[test]
fn an_abandoned_plan_makes_room_for_another() {
    let project = Project::running(RunKind::Regressing, None);
    let first = project.plan(&[]);
    project.plan(&[]);
    assert_eq!(project.desk.run().unwrap().unwrap().plan.as_ref(), Some(&first));
    project.set(&first, Abandoned).unwrap();
    let third = project.plan(&[]);
    assert_eq!(project.desk.run().unwrap().unwrap().plan, Some(third));
}

#[test]
fn a_run_whose_discussion_is_gone_can_be_stopped() {
    let project = Project::running(RunKind::Reviewed, None);
    fs::remove_file(project.desk.get("D001").unwrap().path).unwrap();
    assert_refused(project.advance(noted("Found it.")), "no document D001");
    assert_eq!(project.desk.stop_run(&StopRun::default()).unwrap().ended, Some(RunEnd::Stopped));
}

#[test]
fn a_reviewed_run_needs_cross_review_checks_and_a_fresh_pass() {
    let project = Project::running(RunKind::Reviewed, None);
    let back_to = |phase: &str| AdvanceRun { back_to: Some(phase.to_owned()), ..noted("It is still slow.") };
    project.advance_to("review-analysis");
    let reviewed = AdvanceRun { reviewers: Some(2), ..noted("It holds.") };
    assert_refused(project.advance(reviewed.clone()), "cross-review");
    project.advance(AdvanceRun { cross_review: Some("They agree.".to_owned()), ..reviewed }).unwrap();

    project.advance_to("plan");
    assert_refused(project.advance(noted("Cache it.")), "needs a check");
    project.advance(AdvanceRun { checks: Some(vec![check()]), ..noted("Cache it.") }).unwrap();
    assert_refused(project.advance(back_to("verify")), "not a phase before");

    project.advance_to("verify");
    for (passed, at) in [(true, Time::now() - Time::DAY), (false, Time::now())] {
        project.record("D001", passed, at, false).unwrap();
        assert_refused(project.advance(noted("It works.")), "has not passed");
    }
    assert_eq!(project.advance(back_to("Implement")).unwrap().phase, "implement");
    project.advance_to("verify");
    project.record("D001", true, Time::now(), false).unwrap();
    project.advance_to("report");
    assert_eq!(project.advance(noted("Login is fast.")).unwrap().ended, Some(RunEnd::Completed));
    assert_eq!(project.status("D001"), Concluded);
}

#[test]
fn a_plan_whose_tickets_were_all_abandoned_is_not_done() {
    let project = Project::running(RunKind::Regressing, None);
    let plan = project.plan(&[]);
    project.set(&project.ticket(&plan), Abandoned).unwrap();
    project.desk.stop_run(&StopRun::default()).unwrap();
    assert_eq!(project.status(&plan), Abandoned);
}
