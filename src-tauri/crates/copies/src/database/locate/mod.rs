//! Working out which databases a command means, from its words and the project's files.

mod clients;
mod compose;
mod frameworks;
mod variables;

use std::path::Path;

use anyhow::{Result, bail, ensure};
use taffrail_model::{DataLoss, Environment};

use self::{compose::Compose, variables::Variables};
use super::{Family, Login};

/// Programs that run a project's own code against its database.
const CONSOLES: [&str; 10] =
    ["rails", "rake", "artisan", "manage.py", "django-admin", "prisma", "php", "node", "python", "mix"];

pub enum Located {
    /// It is some other kind of store.
    Elsewhere,
    Unknown(anyhow::Error),
    Found(Vec<Login>),
}

pub fn locate(loss: &DataLoss, environment: &Environment, root: &Path) -> Located {
    match find(loss, environment, root) {
        Ok(logins) if logins.is_empty() => Located::Elsewhere,
        Ok(logins) => Located::Found(logins),
        Err(why) => Located::Unknown(why),
    }
}

/// All that the project's files name.
pub fn project_databases(environment: &Environment, root: &Path) -> Vec<Login> {
    let (variables, compose) =
        (Variables::new(&DataLoss::default(), environment, root, root), Compose::around(root, root, environment));
    let named =
        frameworks::all(&variables).into_iter().map(|login| compose.seen_from_outside(login.clone()).unwrap_or(login));
    named.chain(compose.databases()).filter(|login| !login.address.name.is_empty()).collect()
}

fn find(loss: &DataLoss, environment: &Environment, root: &Path) -> Result<Vec<Login>> {
    let program = loss.words.first().map_or("", String::as_str);
    let family = clients::family_of(program);
    let is_framework = loss.rule.starts_with("orms.") || CONSOLES.iter().any(|it| program.starts_with(it));
    let (folder, takes_volumes) = (loss.folder.as_deref().unwrap_or(root), loss.rule.ends_with("compose-volumes"));
    if family.is_none() && !is_framework && !takes_volumes {
        return Ok(vec![]);
    }
    variables::check_loaders(loss)?;
    let compose = || Compose::around(folder, root, environment);
    if takes_volumes && loss.wrapper.is_empty() {
        compose::check_plain(&loss.words)?;
        ensure!(
            Variables::new(loss, environment, folder, root).get("COMPOSE_FILE").is_none(),
            "COMPOSE_FILE chooses another Compose file"
        );
        return Ok(compose().databases());
    }
    let container = (!loss.wrapper.is_empty()).then(|| compose().container(&loss.wrapper)).transpose()?;
    ensure!(
        loss.folder.is_some() || container.is_some() || family.is_some(),
        "its folder is worked out only when the command runs"
    );
    let variables = Variables::new(loss, container.as_ref().map_or(environment, |it| &it.environment), folder, root);
    let login = match family {
        Some(family) => clients::login(family, loss, &variables, container.is_some())?,
        None => match frameworks::login(loss, &variables)? {
            Some(login) => login,
            None => return Ok(vec![]),
        },
    };
    let login = match &container {
        Some(container) if login.address.is_local() => container.seen_from_outside(login)?,
        _ if container.is_some() || program == "sail" => compose().seen_from_outside(login)?,
        _ => login,
    };
    let names = names(loss, &login, family.is_some());
    if names.is_empty() {
        bail!("the command names none");
    }
    Ok(names
        .into_iter()
        .map(|name| Login { address: super::Address { name, ..login.address.clone() }, ..login.clone() })
        .collect())
}

/// The one that it connects to, and those that its statements turn to.
fn names(loss: &DataLoss, login: &Login, is_client: bool) -> Vec<String> {
    let (is_mysql, plain) =
        (login.address.family == Family::Mysql, |name: &str| name.trim_matches(['"', '`', '\'']).to_owned());
    let mut names: Vec<String> = vec![];
    let drops = pattern!(r"(?i)\bdrop\s+database\b").is_match(&loss.statements);
    let is_dropping = loss.rule == "statements.drop-database" && (is_mysql || drops);
    for target in loss.targets.iter().filter(|_| is_client) {
        let folded = if is_mysql || target.starts_with('"') { plain(target) } else { target.to_lowercase() };
        names.extend(if is_dropping {
            Some(folded)
        } else {
            target.split_once('.').filter(|_| is_mysql).map(|(name, _)| plain(name))
        });
    }
    if names.is_empty() {
        let turns = pattern!(r#"(?im)(?:^|;)\s*(?:use|\\c|\\connect)\s+("[^"]+"|`[^`]+`|[\w$-]+)"#)
            .captures_iter(&loss.statements);
        names.extend(turns.map(|found| plain(&found[1])));
        // The command goes there only on its way to another.
        let is_passing = !names.is_empty() && ["postgres", "template1", "mysql"].contains(&login.address.name.as_str());
        names.extend(Some(login.address.name.clone()).filter(|name| !name.is_empty() && !is_passing));
    }
    names.sort();
    names.dedup();
    names
}

#[cfg(test)]
mod tests;
