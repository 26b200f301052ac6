//! Development databases: dumping one before a call or a turn that may destroy its data.

mod restoring;
mod watching;

use std::{collections::HashMap, path::PathBuf, sync::Arc};

use anyhow::Result;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use taffrail_copies::{
    Allowance, Copy, Shelf,
    database::{Address, Located, Login, Look, Server, Tables, locate, project_databases},
};
use taffrail_model::{
    CheckpointSummary, Coverage, DataLoss, Environment, Receipt, TimelineStep, Undo, UndoReport,
    text::{count, grouped},
};

use super::{Anchor, Before, Kind, Saved, Undoing, shelved};
use crate::{
    projects::{ProjectService, Site},
    sessions::{Session, SessionService, Watch},
    settings::SettingsService,
    undo::CheckpointService,
};

/// A database as a copy has it.
#[derive(Debug, Clone, Serialize, Deserialize)]
struct Dumped {
    address: Address,
    /// Absent if there was no such database.
    look: Option<Look>,
    tables: Tables,
    bytes: u64,
}

impl Dumped {
    fn target(&self) -> String {
        format!("database {}", self.address)
    }
}

pub(crate) struct DatabaseService {
    pub settings: Arc<SettingsService>,
    pub projects: Arc<ProjectService>,
    pub sessions: Arc<SessionService>,
    pub checkpoints: Arc<CheckpointService>,
    /// The passwords that have worked, and the environment of the latest call. They end with the process.
    pub remembered: Mutex<(HashMap<Address, String>, Environment)>,
    /// Held through a restore.
    pub restoring: Mutex<()>,
}

fn shelf(site: &Site) -> Shelf<Dumped> {
    Shelf::at(site.stores.copies().join("databases"))
}

impl DatabaseService {
    /// A repository's own settings cannot list a host.
    fn reach(&self, site: &Site, login: Login, environment: &Environment) -> Result<Server> {
        Server::reach(login, &self.settings.policy().config().databases.hosts, environment, &site.checkout.root)
    }

    /// Finds the password again, since none is stored.
    fn reach_again(&self, site: &Site, address: &Address, environment: &Environment) -> Result<Server> {
        let known = self.remembered.lock().0.get(address).cloned();
        let of_project = || {
            let is_same_account = |it: &Login| {
                it.address.is_same(&Address { name: it.address.name.clone(), ..address.clone() })
                    && it.address.user == address.user
            };
            project_databases(environment, &site.checkout.root)
                .into_iter()
                .filter(is_same_account)
                .find_map(|login| login.password)
        };
        let password =
            known.or_else(of_project).or_else(|| environment.get(address.family.password_variable()).cloned());
        self.reach(site, Login { address: address.clone(), password }, environment)
    }

    /// Gives the name of the file with its dump. An earlier one serves while nothing has been written since.
    fn dump(
        &self,
        site: &Site,
        server: &Server,
        address: &Address,
        allowance: Allowance,
    ) -> Result<(Option<String>, Dumped)> {
        let (shelf, look) = (shelf(site), server.look()?);
        let mut dumped = Dumped { address: address.clone(), look, tables: Tables::new(), bytes: 0 };
        if dumped.look.is_none() {
            return Ok((None, dumped));
        }
        let is_current = |copy: &Copy<Dumped>| {
            copy.subject.address == *address && copy.subject.look == dumped.look && is_whole(&shelf, copy)
        };
        if let Some(copy) = shelf.copies().into_iter().rfind(is_current) {
            return Ok((copy.data, copy.subject));
        }
        let data = shelf.new_data()?;
        dumped.tables = server.dump(&shelf.path(&data), allowance)?;
        dumped.bytes = shelf.path(&data).metadata()?.len();
        self.checkpoints.queue_trim(dumped.bytes > allowance.bytes / 10)?;
        Ok((Some(data), dumped))
    }

    fn save_for_call(&self, before: &Before, login: Login, allowance: Allowance) -> Result<Dumped> {
        let (site, address) = (before.site, login.address.clone());
        let (data, dumped) =
            self.dump(site, &self.reach(site, login.clone(), &before.request.environment)?, &address, allowance)?;
        self.remembered.lock().0.extend(login.password.map(|password| (address, password)));
        if data.is_some() {
            shelf(site).put(&before.copy(data, dumped.clone()))?;
        }
        Ok(dumped)
    }

    fn save_named(&self, before: &Before, allowance: Allowance, saved: &mut Saved) {
        let mut done: Vec<(Address, Option<Dumped>)> = vec![];
        let is_env_file =
            |path: &PathBuf| path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(".env"));
        let changes_settings = before.request.analysis.footprint.named.iter().any(is_env_file);
        for loss in &before.request.analysis.data_losses {
            let located = match locate(loss, &before.request.environment, &before.site.checkout.root) {
                Located::Found(_) if changes_settings => {
                    Located::Unknown(anyhow::anyhow!("the call also changes a .env file"))
                }
                located => located,
            };
            let logins = match located {
                Located::Elsewhere => continue,
                Located::Found(logins) => logins,
                Located::Unknown(why) => {
                    let summary =
                        shelved::summary(None, format!("There is no copy, since the database is not known: {why:#}."));
                    saved.summaries.extend((!saved.summaries.contains(&summary)).then_some(summary));
                    vec![]
                }
            };
            saved.spoken_for.push(loss.rule.clone());
            for login in logins {
                let address = login.address.clone();
                if done.iter().all(|(known, _)| *known != address) {
                    let dumped = self.save_for_call(before, login, allowance);
                    saved.summaries.push(match &dumped {
                        Ok(Dumped { look: None, .. }) => {
                            shelved::summary(None, format!("There is no database {address} now, so there is no copy."))
                        }
                        Ok(dumped) => summary_of_copy(loss, &address.name, dumped.bytes),
                        Err(why) => shelved::summary(None, format!("There is no copy of {address}: {why:#}.")),
                    });
                    saved.notices.extend(
                        dumped
                            .iter()
                            .filter(|it| it.look.is_some())
                            .filter_map(|_| watching::offer(before.site, &address)),
                    );
                    done.push((address.clone(), dumped.ok()));
                }
                let dumped =
                    done.iter().filter(|(known, _)| *known == address).filter_map(|(_, dumped)| dumped.as_ref());
                saved.losses.extend(dumped.filter_map(|dumped| describe(loss, dumped)));
            }
        }
        saved.losses.dedup();
        saved.summaries.dedup_by(|one, other| one.sentence == other.sentence);
    }

    fn save_watched(&self, before: &Before, allowance: Allowance, saved: &mut Saved) {
        let (site, session) = (before.site, before.session);
        let watched = watching::watched(site);
        let claim = |session: &mut Session| session.saved_turn.replace(session.turn_began) != Some(session.turn_began);
        if watched.is_empty() {
            return;
        }
        // A call that runs beside the turn's first must not get ahead of the dump.
        let _alone = taffrail_home::files::open_lock(&shelf(site).path("turn.lock")).inspect(|file| drop(file.lock()));
        if !self.sessions.change(&session.id, claim).unwrap_or(true) {
            return;
        }
        for address in watched {
            let save = || {
                let (data, dumped) = self.dump(
                    site,
                    &self.reach_again(site, &address, &before.request.environment)?,
                    &address,
                    allowance,
                )?;
                anyhow::Ok(
                    data.is_some()
                        .then(|| shelf(site).put(&Copy { is_of_turn: true, ..before.copy(data, dumped) }))
                        .transpose()?,
                )
            };
            saved
                .notices
                .extend(save().err().map(|why| format!("Taffrail has no copy of {address} for this turn: {why:#}.")));
        }
    }
}

/// Volumes can hold other databases, roles and files.
fn summary_of_copy(loss: &DataLoss, name: &str, bytes: u64) -> CheckpointSummary {
    if !loss.rule.ends_with("compose-volumes") {
        return shelved::summary(Some(bytes), "A copy was saved.".to_owned());
    }
    let sentence = format!("A copy of {name} was saved, but not of the rest of the volumes.");
    CheckpointSummary { coverage: Coverage::Partial, ..shelved::summary(Some(bytes), sentence) }
}

fn is_whole(shelf: &Shelf<Dumped>, copy: &Copy<Dumped>) -> bool {
    copy.data
        .as_ref()
        .is_none_or(|name| shelf.path(name).metadata().is_ok_and(|found| found.len() == copy.subject.bytes))
}

/// "14 tables with 48,210 rows"
fn size<'a>(rows: impl Iterator<Item = &'a u64> + Clone) -> String {
    let total: u64 = rows.clone().sum();
    format!(
        "{} with {} {}",
        count(rows.count(), "table", "tables"),
        grouped(total),
        if total == 1 { "row" } else { "rows" }
    )
}

/// What would go. A statement that names tables is about those alone.
fn describe(loss: &DataLoss, Dumped { address, tables, .. }: &Dumped) -> Option<String> {
    let is_named = |table: &str| {
        loss.targets.iter().map(|target| target.replace(['"', '`'], "").to_lowercase()).any(|target| {
            let table = table.to_lowercase();
            let last = |name: &str| name.rsplit('.').next().unwrap_or_default().to_owned();
            table == target
                || table.starts_with(&format!("{target}."))
                || last(&table) == last(&target) && !(table.contains('.') && target.contains('.'))
        })
    };
    let names_database =
        loss.targets.iter().any(|target| target.trim_matches(['"', '`']).eq_ignore_ascii_case(&address.name));
    let is_whole = !loss.rule.starts_with("statements.") || loss.rule.ends_with("drop-database") && names_database;
    let rows = tables.iter().filter(|(table, _)| is_whole || is_named(table)).map(|(_, rows)| rows);
    let has = |words: &[&str]| words.iter().any(|word| loss.rule.contains(word));
    let (verb, link) = match () {
        _ if has(&["drop-table", "drop-database", "dropdb", "mysqladmin", "reset", "volumes", "ecto"]) => {
            ("Drops", "from")
        }
        _ if has(&["truncate", "delete-al", "flush"]) => ("Empties", "in"),
        _ => ("May change", "in"),
    };
    rows.clone().next().map(|_| format!("{verb} {} {link} {}.", size(rows), address.name))
}

impl Kind for DatabaseService {
    fn save(&self, before: &Before, receipt: &mut Receipt, saved: &mut Saved) {
        if (before.request.analysis.data_losses.is_empty() && !self.has_any(before.site))
            || !before.wants_copies(receipt)
        {
            return;
        }
        self.remembered.lock().1.clone_from(&before.request.environment);
        let allowance = shelved::allowance(before.site);
        self.save_named(before, allowance, saved);
        self.save_watched(before, allowance, saved);
    }

    /// A copy of a database that nothing has written to since is no step to take back.
    fn note_end(&self, site: &Site, session: &Session, receipt_id: Option<&str>) {
        if session.open_calls.iter().any(|call| call.watch == Watch::Background) {
            return;
        }
        let has_ended = |copy: &Copy<Dumped>| match receipt_id {
            Some(id) => copy.receipt_id == id && !copy.is_of_turn,
            None => copy.is_of_turn && copy.session_id == session.id && copy.turn == session.turn_began,
        };
        for copy in shelf(site).copies().into_iter().filter(has_ended) {
            let environment = self.remembered.lock().1.clone();
            let look = self.reach_again(site, &copy.subject.address, &environment).and_then(|server| server.look());
            let is_idle = look.is_ok_and(|look| look == copy.subject.look);
            if is_idle != copy.is_idle {
                shelf(site).put(&Copy { is_idle, ..copy }).ok();
            }
        }
    }

    fn has_any(&self, site: &Site) -> bool {
        shelf(site).path("").exists()
    }

    fn steps(&self, site: &Site) -> Vec<TimelineStep> {
        shelved::steps(shelf(site).copies(), site, |it| vec![it.target()])
    }

    fn anchor(&self, site: &Site, request: &Undo) -> Result<Option<Anchor>> {
        Ok(shelved::anchor(&shelf(site).copies(), site, request))
    }

    fn undo(&self, undoing: &Undoing, anchor: Option<&Anchor>, report: &mut UndoReport) -> Result<()> {
        self.take_back(undoing, &shelved::chosen(shelf(undoing.site).copies(), undoing, anchor), report)
    }
}

#[test]
fn a_dump_covers_volumes_only_in_part() {
    let coverage =
        |rule: &str| summary_of_copy(&DataLoss { rule: rule.into(), ..DataLoss::default() }, "shop", 1).coverage;
    assert_eq!(coverage("containers.compose-volumes"), Coverage::Partial);
    assert_eq!(coverage("statements.truncate"), Coverage::Full);
}
