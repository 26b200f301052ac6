//! The options of the databases' own programs.

use anyhow::{Result, ensure};
use taffrail_model::DataLoss;

use super::variables::Variables;
use crate::database::{Family, Login};

/// Each option that takes a value, and the setting that it gives, if any.
const POSTGRES: &[(&str, &str)] = &[
    ("-h --host", "host"),
    ("-p --port", "port"),
    ("-U --username", "user"),
    ("-d --dbname", "dbname"),
    (
        "-c --command -f --file -v --set --variable -o --output -P --pset -F -R -L -T -j --jobs -n -t --maintenance-db",
        "",
    ),
];
const MYSQL: &[(&str, &str)] = &[
    ("-h --host", "host"),
    ("-S --socket", "socket"),
    ("-P --port", "port"),
    ("-u --user", "user"),
    ("-D --database", "dbname"),
    ("--protocol", "protocol"),
    ("-e --execute --default-character-set", ""),
];
const POSTGRES_VARIABLES: [(&str, &str); 7] = [
    ("PGHOST", "host"),
    ("PGHOSTADDR", "host"),
    ("PGPORT", "port"),
    ("PGUSER", "user"),
    ("PGPASSWORD", "password"),
    ("PGDATABASE", "dbname"),
    ("PGSERVICE", "service"),
];
const MYSQL_VARIABLES: [(&str, &str); 4] =
    [("MYSQL_UNIX_PORT", "socket"), ("MYSQL_HOST", "host"), ("MYSQL_TCP_PORT", "port"), ("MYSQL_PWD", "password")];

pub(super) fn family_of(program: &str) -> Option<Family> {
    match program {
        "psql" | "pgcli" | "dropdb" | "pg_restore" => Some(Family::Postgres),
        "mysql" | "mariadb" | "mycli" | "mysqladmin" | "mariadb-admin" => Some(Family::Mysql),
        _ => None,
    }
}

/// What a client of this family falls back on.
pub(super) fn defaults(family: Family, variables: &Variables) -> Result<Login> {
    let mut login = Login::of(family);
    for (name, key) in if family == Family::Postgres { &POSTGRES_VARIABLES[..] } else { &MYSQL_VARIABLES[..] } {
        variables.exported(name).map_or(Ok(()), |value| login.set(key, &value))?;
    }
    Ok(login)
}

pub(super) fn login(family: Family, loss: &DataLoss, variables: &Variables, is_in_container: bool) -> Result<Login> {
    let (mut login, program) = (defaults(family, variables)?, loss.words[0].as_str());
    let (options, positionals) = split(family, program, loss.words[1..].iter().map(|word| variables.expand(word)))?;
    let named = match program {
        "mysqladmin" | "mariadb-admin" => positionals.get(1),
        "pg_restore" => None,
        _ => positionals.first(),
    };
    // As the client takes them: a socket beats a host, and a URL beats all.
    let rank = |key: &str| ["socket", "dbname"].iter().position(|it| *it == key);
    let mut settings: Vec<(&str, String)> =
        named.map(|name| ("dbname", name.clone())).into_iter().chain(options).collect();
    settings.extend(positionals.get(1).filter(|_| program == "psql").map(|user| ("user", user.clone())));
    let is_tcp = settings.iter().any(|(key, value)| *key == "protocol" && value.eq_ignore_ascii_case("tcp"));
    settings.retain(|(key, _)| !is_tcp || *key != "socket");
    settings.sort_by_key(|(key, _)| rank(key));
    for (key, value) in settings {
        match Login::from_url(&value).filter(|_| key == "dbname") {
            Some(of_url) => login = of_url?.over(login),
            None if key == "dbname" && family == Family::Postgres && value.contains('=') => {
                let mut pairs = pattern!(r"(\w+)\s*=\s*(?:'([^']*)'|(\S*))").captures_iter(&value);
                pairs.try_for_each(|pair| {
                    login.set(&pair[1], pair.get(2).or(pair.get(3)).map_or("", |it| it.as_str()))
                })?;
            }
            None if key == "socket" && !login.address.is_local() => {}
            None => login.set(key, &value)?,
        }
    }
    if is_tcp && login.address.host.as_deref().is_none_or(|host| host == "localhost" || host.starts_with('/')) {
        login.address.host = Some("127.0.0.1".to_owned());
    }
    if family == Family::Postgres && login.address.name.is_empty() {
        let own = || std::env::var("USER").ok().filter(|_| !is_in_container);
        login.address.name = login.address.user.clone().or_else(own).unwrap_or_default();
    }
    Ok(login)
}

impl Login {
    /// With what it does not say taken from `defaults`.
    pub(super) fn over(mut self, defaults: Self) -> Self {
        let (own, other) = (&mut self.address, defaults.address);
        (own.host, own.port, own.user) =
            (own.host.take().or(other.host), own.port.or(other.port), own.user.take().or(other.user));
        own.name = if own.name.is_empty() { other.name } else { std::mem::take(&mut own.name) };
        self.password = self.password.or(defaults.password);
        self
    }
}

type Settings = Vec<(&'static str, String)>;

fn split(family: Family, program: &str, mut words: impl Iterator<Item = String>) -> Result<(Settings, Vec<String>)> {
    let table = if family == Family::Postgres { POSTGRES } else { MYSQL };
    // These letters take no value here.
    let plain = match program {
        "dropdb" => "-f",
        "pg_restore" => "-c -v",
        "psql" => "-t -n",
        _ => "",
    };
    let key_of = |flag: &str| {
        let found = table.iter().find(|(flags, _)| flags.split(' ').any(|it| it == flag));
        found.filter(|_| !plain.split(' ').any(|it| it == flag)).map(|(_, key)| *key)
    };
    let (mut settings, mut positionals) = (vec![], vec![]);
    while let Some(word) = words.next() {
        ensure!(
            !word.starts_with("--defaults-") && !word.starts_with("--login-path"),
            "it is named by a file of options"
        );
        if let Some(password) =
            word.strip_prefix("--password=").or(word.strip_prefix("-p")).filter(|_| family == Family::Mysql)
        {
            settings.push(("password", password.to_owned()));
        } else if word.starts_with("--") {
            let (flag, value) =
                word.split_once('=').map_or((&*word, None), |(flag, value)| (flag, Some(value.to_owned())));
            settings.extend(key_of(flag).and_then(|key| Some((key, value.or_else(|| words.next())?))));
        } else if let Some(letters) = word.strip_prefix('-') {
            let valued =
                letters.char_indices().find_map(|(at, it)| Some((key_of(&format!("-{it}"))?, &letters[at + 1..])));
            settings
                .extend(valued.and_then(|(key, rest)| {
                    Some((key, if rest.is_empty() { words.next()? } else { rest.to_owned() }))
                }));
        } else {
            positionals.push(word);
        }
    }
    Ok((settings, positionals))
}
