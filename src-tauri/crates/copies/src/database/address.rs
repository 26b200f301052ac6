//! Which database is meant.

use std::{fmt, net::IpAddr};

use anyhow::{Result, bail, ensure};
use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Family {
    Postgres,
    /// With MariaDB.
    Mysql,
}

impl Family {
    /// As a URL's scheme, a driver or an image names it.
    pub(super) fn named(name: &str) -> Option<Self> {
        let name = name.to_lowercase();
        let has = |words: &[&str]| words.iter().any(|word| name.contains(word));
        let is_postgres = has(&["postg", "pgsql", "pgvector", "timescale"]) || name == "pg";
        is_postgres.then_some(Self::Postgres).or(has(&["mysql", "maria", "myxql", "trilogy"]).then_some(Self::Mysql))
    }

    pub fn password_variable(self) -> &'static str {
        if self == Self::Postgres { "PGPASSWORD" } else { "MYSQL_PWD" }
    }

    pub fn restores_atomically(self) -> bool {
        self == Self::Postgres
    }

    pub(super) fn usual_port(self) -> u16 {
        if self == Self::Postgres { 5432 } else { 3306 }
    }
}

/// What is absent is left to the client's own default.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Address {
    pub family: Family,
    /// A name, an address, or the path of a socket or of its folder.
    pub host: Option<String>,
    pub port: Option<u16>,
    pub user: Option<String>,
    pub name: String,
}

/// It can be neither printed nor stored.
#[derive(Clone)]
pub struct Login {
    pub address: Address,
    pub password: Option<String>,
}

impl Address {
    pub fn is_local(&self) -> bool {
        self.host.as_deref().is_none_or(|host| {
            let is_loopback = host.parse::<IpAddr>().is_ok_and(|it| it.is_loopback() || it.is_unspecified());
            !host.contains(',') && (host.starts_with('/') || host.eq_ignore_ascii_case("localhost") || is_loopback)
        })
    }

    /// Whoever logs in, and by whichever of this machine's names.
    pub fn is_same(&self, other: &Self) -> bool {
        let place = |it: &Self| {
            let host = it.host.clone().filter(|host| !it.is_local() || host.starts_with('/'));
            (it.family, host, it.port.unwrap_or(it.family.usual_port()), it.name.clone())
        };
        place(self) == place(other)
    }
}

impl fmt::Display for Address {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (host, port) = (self.host.as_deref().unwrap_or("localhost"), self.port.unwrap_or(self.family.usual_port()));
        let is_socket = host.starts_with('/');
        write!(out, "{} at {host}{}", self.name, if is_socket { String::new() } else { format!(":{port}") })
    }
}

impl Login {
    pub(super) fn of(family: Family) -> Self {
        Self { address: Address { family, host: None, port: None, user: None, name: String::new() }, password: None }
    }

    /// Takes a setting under any of its usual names. An empty one says nothing.
    pub(super) fn set(&mut self, key: &str, value: &str) -> Result<()> {
        let (address, text) = (&mut self.address, Some(value.to_owned()));
        let key = key.to_lowercase();
        let is_place = !matches!(key.as_str(), "password" | "pass" | "pwd");
        let is_known =
            !(value.contains("$(") || value.contains("<%") || value.contains("${") || value.starts_with('$'));
        match key.as_str() {
            _ if value.is_empty() => return Ok(()),
            "host" | "hostname" | "hostaddr" | "socket" | "unix_socket" | "socket_dir" => address.host = text,
            "port" => address.port = Some(value.parse().or_else(|_| bail!("its port is not a number"))?),
            "user" | "username" => address.user = text,
            "dbname" | "database" | "name" => address.name = value.to_owned(),
            "password" | "pass" | "pwd" => self.password = text,
            "service" => bail!("it is named by a service file"),
            _ => return Ok(()),
        }
        ensure!(is_known || !is_place, "its {key} is worked out only when the command runs");
        Ok(())
    }

    /// `None` if it is no URL of these databases.
    pub fn from_url(text: &str) -> Option<Result<Self>> {
        let (scheme, rest) = text.trim().trim_start_matches("jdbc:").split_once("://")?;
        let mut login = Self::of(Family::named(scheme)?);
        // The library takes neither a user with no host, nor a socket's path as one.
        let parts =
            pattern!(r"^(?:([^:/?]*)(?::([^/?]*))?@)?(\[[^\]]*\]|[^:/?]*)(?::([^/?]*))?(?:/([^?]*))?(?:\?(.*))?$");
        let mut read = || {
            let Some(found) = parts.captures(rest) else { bail!("its URL cannot be read") };
            let part = |index| found.get(index).map_or("", |it| it.as_str());
            for (key, index) in [("user", 1), ("password", 2), ("host", 3), ("port", 4), ("dbname", 5)] {
                let value = if key == "host" { part(index).trim_matches(['[', ']']) } else { part(index) };
                login.set(key, &percent_decode_str(value).decode_utf8_lossy())?;
            }
            url::form_urlencoded::parse(part(6).as_bytes()).try_for_each(|(key, value)| login.set(&key, &value))
        };
        Some(read().map(|()| login.over_tcp()))
    }

    /// A driver takes `localhost` as a network address, and MySQL's own client as its socket.
    pub(super) fn over_tcp(mut self) -> Self {
        if self.address.family == Family::Mysql && self.address.host.as_deref() == Some("localhost") {
            self.address.host = Some("127.0.0.1".to_owned());
        }
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn address(url: &str) -> Address {
        Login::from_url(url).unwrap().unwrap().address
    }

    #[test]
    fn a_url_is_read_as_its_drivers_do() {
        let login =
            Login::from_url("postgresql+asyncpg://app:p%40ss@[::1]:6543/shop%20dev?schema=public").unwrap().unwrap();
        assert_eq!((login.address.to_string(), login.password), ("shop dev at ::1:6543".into(), Some("p@ss".into())));
        assert_eq!(address("postgres://app@/shop?host=/run/pg").host.as_deref(), Some("/run/pg"));
        assert!(address("jdbc:mariadb://localhost/shop").is_same(&address("mysql://root@127.0.0.1:3306/shop")));
        assert!(Login::from_url("sqlite:///shop.db").is_none());
    }

    #[test]
    fn only_this_machine_is_local() {
        for url in [
            "localhost/a?host=db.example.com",
            "localhost/a?hostaddr=192.0.2.1",
            "localhost,db/a",
            "127.0.0.1.example.com/a",
            "%2Frun,db/a",
        ] {
            assert!(!address(&format!("postgres://{url}")).is_local(), "{url}");
        }
        assert!(
            ["/a", "127.0.0.2/a", "LOCALHOST/a"].iter().all(|url| address(&format!("postgres://{url}")).is_local())
        );
    }

    #[test]
    fn a_password_is_in_no_address_and_no_error() {
        let pieces = ["@", ":", "/", "?", "%", "é", "[", "]", "host=", "a", "1"];
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..2000 {
            let rest: String = (0..random.usize(..7)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let read = Login::from_url(&format!("postgres://app:hunter2@{rest}")).unwrap();
            assert!(!read.map_or_else(|error| error.to_string(), |it| format!("{:?}", it.address)).contains("hunter2"));
        }
    }
}
