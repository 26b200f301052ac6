//! Databases in containers, which the project's Compose file publishes on a port of this machine.

use std::{
    collections::BTreeSet,
    path::Path,
    process::Command,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use taffrail_model::{DataLoss, Environment};

use super::variables::{Variables, read_file};
use crate::database::{Family, Login};

const FILES: [&str; 4] = ["compose.yaml", "compose.yml", "docker-compose.yaml", "docker-compose.yml"];
const OVERRIDES: [&str; 4] =
    ["compose.override.yml", "compose.override.yaml", "docker-compose.override.yml", "docker-compose.override.yaml"];
const VALUE_FLAGS: [&str; 8] = ["-e", "--env", "-u", "--user", "-w", "--workdir", "--index", "--env-file"];
const INSPECTION: Duration = Duration::from_secs(3);

pub(super) struct Compose(Vec<Container>);

#[derive(Clone, Default)]
pub(super) struct Container {
    /// The service's first.
    names: Vec<String>,
    image: String,
    pub environment: Environment,
    /// The port on this machine, and the one inside.
    ports: Vec<(u16, u16)>,
}

/// Other options choose another file, project or machine.
pub(super) fn check_plain(words: &[String]) -> Result<()> {
    let mut options = words.iter().skip(1).filter(|word| *word != "compose");
    ensure!(
        options.next().is_none_or(|first| !first.starts_with('-')),
        "the command chooses its own Compose file or Docker host"
    );
    Ok(())
}

fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

fn assignments(value: &Value) -> impl Iterator<Item = (String, String)> {
    let listed = value.as_array().into_iter().flatten().filter_map(|it| it.as_str()?.split_once('='));
    let mapped = value.as_object().into_iter().flatten().map(|(name, it)| (name.clone(), text(it)));
    listed.map(|(name, it)| (name.to_owned(), it.to_owned())).chain(mapped)
}

impl Compose {
    pub fn around(folder: &Path, root: &Path, environment: &Environment) -> Self {
        let variables = Variables::new(&DataLoss::default(), environment, folder, root);
        let read = |names: &[&str]| -> Option<Value> {
            let folder = variables.folder_with(&FILES)?;
            serde_saphyr::from_str(&names.iter().find_map(|name| read_file(&folder.join(name)))?).ok()
        };
        let (base, over) = (read(&FILES).unwrap_or_default(), read(&OVERRIDES).unwrap_or_default());
        let port = |value: &Value| {
            let short = if value.is_object() {
                format!("{}:{}", text(&value["published"]), text(&value["target"]))
            } else {
                text(value)
            };
            let short = variables.expand(&short);
            let mut numbers = short.trim_end_matches("/tcp").rsplit(':').map(|number| number.parse().ok());
            numbers.next()?.zip(numbers.next()?).map(|(inside, outside)| (outside, inside))
        };
        let container = |name: &String| {
            let layers = |key: &str| [&over, &base].map(|file| file["services"][name][key].clone());
            let setting = |key: &str| layers(key).iter().find_map(Value::as_str).map(str::to_owned);
            let (environments, ports) = (layers("environment"), layers("ports"));
            let assigned = environments.iter().rev().flat_map(assignments);
            Container {
                names: [name.clone()].into_iter().chain(setting("container_name")).collect(),
                image: setting("image").unwrap_or_default(),
                environment: assigned.map(|(name, it)| (name, variables.expand(&it))).collect(),
                ports: ports.iter().filter_map(Value::as_array).flatten().filter_map(port).collect(),
            }
        };
        let services = [&base, &over].into_iter().filter_map(|file| file["services"].as_object());
        let names: BTreeSet<&String> = services.flat_map(|services| services.keys()).collect();
        Self(names.into_iter().map(container).collect())
    }

    fn named(&self, name: &str) -> Option<&Container> {
        self.0.iter().find(|container| container.names.iter().any(|it| it == name))
    }

    pub fn databases(&self) -> Vec<Login> {
        self.0.iter().filter_map(|it| it.seen_from_outside(it.own_login(Family::named(&it.image)?)).ok()).collect()
    }

    /// For a host that is the name of a service.
    pub fn seen_from_outside(&self, login: Login) -> Result<Login> {
        self.named(login.address.host.as_deref().unwrap_or_default())
            .map_or(Ok(login.clone()), |it| it.seen_from_outside(login))
    }

    /// The one that `docker exec` or `docker compose exec` enters.
    pub fn container(&self, wrapper: &[String]) -> Result<Container> {
        let program = wrapper[0].as_str();
        ensure!(
            ["docker", "podman", "docker-compose", "podman-compose"].contains(&program),
            "it is on another machine"
        );
        check_plain(wrapper)?;
        let is_composed = program.ends_with("compose") || wrapper.get(1).is_some_and(|word| word == "compose");
        let mut words = wrapper.iter().skip_while(|word| *word != "exec" && !(is_composed && *word == "run")).skip(1);
        let mut given = Environment::new();
        while let Some(word) = words.next() {
            if VALUE_FLAGS.contains(&word.as_str()) {
                given.extend(
                    words.next().and_then(|it| it.split_once('=')).map(|(name, it)| (name.to_owned(), it.to_owned())),
                );
            } else if !word.starts_with('-') {
                let container = self.named(word).cloned().or_else(|| (!is_composed).then(|| inspect(program, word))?);
                let mut container = container.with_context(|| format!("the container {word} is not known"))?;
                container.environment.extend(given);
                return Ok(container);
            }
        }
        anyhow::bail!("it is in a container that is not known")
    }
}

/// A container that no Compose file describes.
fn inspect(program: &str, name: &str) -> Option<Container> {
    let printed =
        taffrail_probe::run_by(Instant::now() + INSPECTION, Command::new(program).args(["inspect", "--", name]), b"")
            .ok()?;
    let found = serde_json::from_slice::<Value>(&printed.stdout).ok()?.get_mut(0)?.take();
    let port = |(inside, bound): (&String, &Value)| {
        bound[0]["HostPort"].as_str()?.parse().ok().zip(inside.trim_end_matches("/tcp").parse().ok())
    };
    Some(Container {
        names: vec![name.to_owned()],
        image: text(&found["Config"]["Image"]),
        environment: assignments(&found["Config"]["Env"]).collect(),
        ports: found["NetworkSettings"]["Ports"].as_object().into_iter().flatten().filter_map(port).collect(),
    })
}

impl Container {
    /// As the official images set themselves up.
    fn own_login(&self, family: Family) -> Login {
        let variable = |ending: &str| {
            ["POSTGRES", "MYSQL", "MARIADB"]
                .iter()
                .find_map(|it| self.environment.get(&format!("{it}_{ending}")))
                .cloned()
        };
        let mut login = Login::of(family);
        (login.address.user, login.password) = match (family, variable("ROOT_PASSWORD")) {
            (Family::Postgres, _) => (variable("USER").or(Some("postgres".to_owned())), variable("PASSWORD")),
            (_, None) if variable("USER").is_some() => (variable("USER"), variable("PASSWORD")),
            (_, password) => (Some("root".to_owned()), password),
        };
        let of_user = login.address.user.clone().filter(|_| family == Family::Postgres);
        login.address.name = variable("DB").or(variable("DATABASE")).or(of_user).unwrap_or_default();
        login
    }

    /// Inside its container a client needs no password, so then the image's own login is used.
    pub fn seen_from_outside(&self, mut login: Login) -> Result<Login> {
        let inside = login.address.port.unwrap_or(login.address.family.usual_port());
        let published = self.ports.iter().find(|(_, port)| *port == inside).map(|(outside, _)| *outside);
        login.address.port =
            Some(published.with_context(|| format!("the container {} publishes no port for it", self.names[0]))?);
        login.address.host = Some("127.0.0.1".to_owned());
        if login.password.is_none() {
            let own = self.own_login(login.address.family);
            (login.address.user, login.password) = (own.address.user, own.password);
        }
        Ok(login)
    }
}
