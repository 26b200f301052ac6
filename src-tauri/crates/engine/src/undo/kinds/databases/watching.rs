//! Which databases a project has, and which of them are saved before each turn.

use std::fs;

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};
use taffrail_copies::database::{Address, Login, project_databases};
use taffrail_home::files;
use taffrail_model::{Database, Databases, Environment, ListDatabases, Scope, WatchDatabase, digest};

use super::{DatabaseService, shelf};
use crate::projects::Site;

/// The ending of a file that describes one.
const KNOWN: &str = "known";

/// A database that a call has been about, or that the user has named.
#[derive(Clone, Serialize, Deserialize)]
struct Known {
    address: Address,
    is_watched: bool,
}

fn known(site: &Site) -> Vec<Known> {
    shelf(site).files(KNOWN).filter_map(|path| serde_json::from_slice(&fs::read(path).ok()?).ok()).collect()
}

fn note(site: &Site, database: Known) -> Result<()> {
    let same = known(site).into_iter().map(|it| it.address).find(|it| it.is_same(&database.address));
    let address = same.unwrap_or_else(|| database.address.clone());
    let name = format!("{}.{KNOWN}", id_of(&address));
    let address = Address { user: database.address.user, ..address };
    Ok(files::write_atomically(&shelf(site).path(&name), serde_json::to_vec(&Known { address, ..database })?)?)
}

fn id_of(address: &Address) -> String {
    digest(format!("{:?} {address}", address.family))[..8].to_owned()
}

pub(super) fn watched(site: &Site) -> Vec<Address> {
    known(site).into_iter().filter(|it| it.is_watched).map(|it| it.address).collect()
}

/// The notice for a database that is met for the first time.
pub(super) fn offer(site: &Site, address: &Address) -> Option<String> {
    known(site).iter().all(|it| !it.address.is_same(address)).then_some(())?;
    note(site, Known { address: address.clone(), is_watched: false }).ok()?;
    let id = id_of(address);
    Some(format!(
        "Taffrail can also save {address} before each turn, in case a test or a script empties it: taffrail databases watch {id}"
    ))
}

fn all(site: &Site, environment: &Environment) -> Vec<Known> {
    let mut all = known(site);
    for Login { address, .. } in project_databases(environment, &site.checkout.root) {
        all.extend(all.iter().all(|it| !it.address.is_same(&address)).then_some(Known { address, is_watched: false }));
    }
    all.sort_by_key(|it| it.address.to_string());
    all
}

impl DatabaseService {
    /// Connects to none of them.
    pub fn list(&self, scope: &Scope, ListDatabases { environment }: ListDatabases) -> Result<Databases> {
        let site = self.projects.site(scope)?;
        let copies = shelf(&site).copies();
        let describe = |Known { address, is_watched }: Known| Database {
            id: id_of(&address),
            saved_at: copies
                .iter()
                .rfind(|copy| copy.data.is_some() && copy.subject.address.is_same(&address))
                .map(|copy| copy.at),
            address: address.to_string(),
            name: address.name,
            is_watched,
        };
        Ok(Databases { databases: all(&site, &environment).into_iter().map(describe).collect() })
    }

    pub fn watch(
        &self,
        scope: &Scope,
        WatchDatabase { database, is_watched, environment }: WatchDatabase,
    ) -> Result<Databases> {
        let site = self.projects.site(scope)?;
        let address = match database.as_deref().and_then(Login::from_url) {
            Some(login) => {
                let Login { address, password } = login?;
                self.remembered.lock().0.extend(password.map(|password| (address.clone(), password)));
                address
            }
            None => {
                let mut found = all(&site, &environment);
                found.retain(|it| {
                    database.as_ref().is_none_or(|name| *name == it.address.name || *name == id_of(&it.address))
                });
                let [only] = &found[..] else {
                    bail!("no single database fits; give an id from `taffrail databases list`, or a URL")
                };
                only.address.clone()
            }
        };
        if is_watched {
            let look = self.reach_again(&site, &address, &environment).and_then(|server| server.look());
            look.with_context(|| format!("{address} cannot be reached"))?
                .with_context(|| format!("there is no database {address}"))?;
        }
        self.projects.mark_folder(&site);
        note(&site, Known { address, is_watched })?;
        self.list(scope, ListDatabases { environment })
    }
}
