use std::{collections::BTreeSet, fs, thread};

use taffrail_model::{
    Check,
    DocumentKind::{Discussion, Investigation, Plan, Ticket},
    DocumentStatus::{Approved, Concluded, Done, Draft, InProgress, Open, Verified},
    NewDocument, Time,
};
use taffrail_workflow::Foreign;

use crate::{Project, assert_refused, check, desk_in, titled};

#[test]
fn reading_and_refusals_create_nothing() {
    let project = Project::new();
    assert!(project.desk.work().documents.is_empty());
    assert_eq!(project.desk.run().unwrap(), None);
    assert_refused(project.set("p001", Approved), "there is no document P001");
    assert_refused(project.desk.create(&titled(Ticket)), "needs a plan");
    assert!(!project.root.path().join("main").exists());
}

#[test]
fn no_id_is_given_twice() {
    let project = Project::new();
    let given: BTreeSet<String> = thread::scope(|scope| {
        let makers = ["main", "main", "other", "other"].map(|checkout| {
            let desk = desk_in(&project.root, checkout);
            scope.spawn(move || desk.create(&titled(Plan)).unwrap().id)
        });
        makers.into_iter().map(|maker| maker.join().unwrap()).collect()
    });
    assert_eq!(given.len(), 4);
    fs::remove_dir_all(project.root.path().join("main")).unwrap();
    assert_eq!(project.plan(&[]), "P005");
}

#[test]
fn the_cascade_waits_for_every_child() {
    let project = Project::new();
    project.desk.create(&titled(Discussion)).unwrap();
    project.desk.create(&titled(Investigation)).unwrap();
    let (first, second) = (project.plan(&["d001", "I001"]), project.plan(&["D001"]));
    let tickets = [project.ticket(&first), project.ticket(&first), project.ticket(&second)];
    assert_refused(project.set("D001", Concluded), "cannot close before P001, P002");

    project.work_on(&tickets[0], true);
    assert_eq!(project.status(&first), Draft);
    assert_eq!(project.work_on(&tickets[1], true).notes.len(), 2);
    assert_eq!(["P001", "I001", "D001"].map(|id| project.status(id)), [Done, Concluded, Open]);
    project.work_on(&tickets[2], true);
    assert_eq!(project.status("D001"), Concluded);

    project.ticket(&first);
    assert_eq!(project.status(&first), InProgress);
}

#[test]
fn only_passing_results_of_the_present_checks_verify() {
    let project = Project::new();
    let ticket = project.ticket(&project.plan(&[]));
    assert_refused(project.record(&ticket, true, Time::now(), true), "is todo");
    let failed = project.work_on(&ticket, false);
    assert_eq!(failed.status, Done);
    assert!(failed.markdown.contains("| Check | Prediction | Observation | Gap |"));
    assert_refused(project.set(&ticket, Verified), "taffrail doc set P001_T001 verified");
    fs::write(&failed.path, failed.markdown.replace("make test", "make check")).unwrap();
    assert_refused(project.record(&ticket, true, Time::now(), true), "run them again");
}

#[test]
fn a_check_that_would_not_read_back_is_refused() {
    let project = Project::new();
    let plan = Some(project.plan(&[]));
    for (command, hint) in
        [(" ", "needs a command"), ("PGPASSWORD=letmein psql", "secret"), ("# expect: x\nls", "open")]
    {
        let checks = Some(vec![Check { command: command.to_owned(), ..check() }]);
        assert_refused(project.desk.create(&NewDocument { plan: plan.clone(), checks, ..titled(Ticket) }), hint);
    }
    assert_eq!(project.ticket("P001"), "P001_T001");
}

#[test]
fn a_section_is_found_by_its_beginning() {
    let project = Project::new();
    let plan = project.plan(&[]);
    assert!(project.add(&plan, "analysis").unwrap().markdown.contains("## Analysis Results\n\nSome text.\n\n## "));
    assert!(project.add(&plan, "intent").unwrap().markdown.contains("## Intent\n\nSome text."));
    assert_refused(project.add(&plan, "Int"), "any of Intent, Intent Check");
    assert_refused(project.add(&plan, "Gossip"), "has no section");
}

#[test]
fn an_unreadable_ticket_keeps_its_plan_open() {
    let project = Project::new();
    let plan = project.plan(&[]);
    let (good, bad) = (project.ticket(&plan), project.desk.get(&project.ticket(&plan)).unwrap());
    fs::write(&bad.path, bad.markdown.replace("Status: todo", "Status: todo\nStatus: done")).unwrap();
    project.work_on(&good, true);
    assert_eq!(project.status(&plan), Draft);
    assert_refused(project.desk.get(&bad.id), "P001_T002-login.md: its status lines disagree");
}

#[test]
fn crabshells_documents_are_adopted_once() {
    let project = Project::new();
    project.plan(&[]);
    let foreign = |name: &str, markdown: &str| Foreign {
        file_name: name.to_owned(),
        markdown: markdown.to_owned(),
        title: "Theirs".to_owned(),
        status: Some(Done),
        created: Some("2025-03-01".to_owned()),
        related: vec!["P001".to_owned(), "P002".to_owned()],
    };
    let batch = [
        foreign("P001-theirs.md", "# P001 - Theirs\n"),
        foreign("P001_T001-theirs.md", "# P001_T001 - Theirs\n"),
        foreign("P002-theirs.md", "---\nstatus: draft\n---\n# P002 - Theirs\n\n## Log\n```\nopen"),
        foreign("D007-theirs.md", "No title."),
    ];
    let expected = project.desk.adopt(&batch, true).unwrap();
    assert_eq!((expected.added, expected.skipped.len(), project.desk.files().len()), (2, 2, 1));
    assert_eq!(project.desk.adopt(&batch, false).unwrap(), expected);
    let again = project.desk.adopt(&batch, false).unwrap();
    assert_eq!((again.added, again.known), (0, 2));

    let discussion = project.desk.get("D007").unwrap();
    assert_eq!((discussion.title.as_str(), discussion.created.as_str()), ("Theirs", "2025-03-01"));
    assert_eq!(discussion.related, ["P002"]);
    assert_eq!((discussion.status, project.status("P002")), (Open, Done));
    assert_eq!(project.desk.create(&titled(Discussion)).unwrap().id, "D008");
}
