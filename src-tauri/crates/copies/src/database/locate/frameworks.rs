//! Where frameworks keep their database's settings. Code is only read, for literals and plain look-ups of variables.

use anyhow::{Context, Result, bail};
use regex::Regex;
use serde_json::Value;
use taffrail_model::DataLoss;

use super::{clients, variables::Variables};
use crate::database::{Family, Login};

/// A reader gives `None` if the project has no such settings, and then `None` if they name another kind of store.
type Reading = Option<Result<Option<Login>>>;
type Reader = fn(&Variables) -> Reading;

const URL_VARIABLES: [&str; 6] =
    ["DATABASE_URL", "DB_URL", "POSTGRES_URL", "DATABASE_URI", "SQLALCHEMY_DATABASE_URI", "GOOSE_DBSTRING"];
/// With these the command takes settings that are not the usual ones.
const OTHER_SETTINGS: [&str; 8] =
    ["--settings", "--database", "--connection", "--config", "--schema", "--knexfile", "--url", "--db-url"];
const READERS: [Reader; 9] = [prisma, url_variable, laravel, rails, django, alembic, sequelize, phoenix, knex];

pub(super) fn all(variables: &Variables) -> Vec<Login> {
    READERS.iter().filter_map(|reader| reader(variables)?.ok()?).collect()
}

pub(super) fn login(loss: &DataLoss, variables: &Variables) -> Result<Option<Login>> {
    let values = loss
        .words
        .iter()
        .map(|word| variables.expand(word.split_once('=').filter(|_| word.starts_with('-')).map_or(word, |it| it.1)));
    let readers: &[Reader] = match loss.words[0].as_str() {
        "prisma" => &[prisma, url_variable],
        "rails" | "rake" => &[url_variable, rails],
        "artisan" | "sail" => &[laravel, url_variable],
        "manage.py" | "django-admin" | "django" => &[django, url_variable],
        "alembic" => &[alembic, url_variable],
        "sequelize" | "sequelize-cli" => &[sequelize, url_variable],
        "mix" => &[phoenix],
        "knex" => &[knex, url_variable],
        _ => &[url_variable, laravel],
    };
    let login = match values.into_iter().find_map(|value| Login::from_url(&value)) {
        Some(login) => Some(login?),
        None if loss.words.iter().any(|word| OTHER_SETTINGS.iter().any(|flag| word.starts_with(flag))) => {
            bail!("the command chooses settings of its own")
        }
        None => readers.iter().find_map(|reader| reader(variables)).context("no setting that names it was found")??,
    };
    login.map(|login| Ok(login.clone().over(clients::defaults(login.address.family, variables)?))).transpose()
}

fn of_url(url: Option<String>) -> Reading {
    Some(Login::from_url(&url.filter(|url| !url.is_empty())?).transpose())
}

fn url_variable(variables: &Variables) -> Reading {
    of_url(URL_VARIABLES.iter().find_map(|name| variables.get(name)))
}

fn prisma(variables: &Variables) -> Reading {
    let schema = variables.file(&["prisma/schema.prisma", "schema.prisma"])?;
    let source = schema.split_once("datasource")?.1;
    // Migrations go past the pool.
    of_url(setting(source, "directUrl", variables)).or_else(|| of_url(setting(source, "url", variables)))
}

fn laravel(variables: &Variables) -> Reading {
    let keys = ["host", "socket", "port", "database", "name", "username", "user", "password"];
    let settings = keys.map(|key| (key, variables.get(&format!("DB_{}", key.to_uppercase()))));
    of_settings(&variables.get("DB_CONNECTION").or(variables.get("DB_DIALECT"))?, settings)
}

fn rails(variables: &Variables) -> Reading {
    let text = variables.file(&["config/database.yml"])?;
    let fill = |found: &regex::Captures| {
        let value = value_of(found[1].trim(), variables).unwrap_or_else(|| "$(…)".to_owned());
        if value.contains(|it: char| !it.is_alphanumeric() && !"_-./".contains(it)) {
            Value::from(value).to_string()
        } else {
            value
        }
    };
    let all: Value = match serde_saphyr::from_str(&pattern!(r"<%=(.*?)%>").replace_all(&text, fill)) {
        Ok(all) => all,
        Err(_) => return Some(Err(anyhow::anyhow!("config/database.yml cannot be read without running it"))),
    };
    let stage = &all[&variables.stage];
    of_object(stage.get("primary").unwrap_or(stage), "adapter", variables)
}

fn sequelize(variables: &Variables) -> Reading {
    let all: Value = serde_json::from_str(&variables.file(&["config/config.json"])?).ok()?;
    of_object(&all[&variables.stage], "dialect", variables)
}

fn django(variables: &Variables) -> Reading {
    let code = variables.file(&[
        "*/settings.py",
        "*/settings/dev.py",
        "*/settings/local.py",
        "*/settings/base.py",
        "settings.py",
    ])?;
    let databases = code.rsplit_once("\nDATABASES = ").or(code.split_once("DATABASES = "))?.1;
    let default = databases.split_once("default")?.1.split("\n}").next()?;
    of_code(&setting(default, "ENGINE", variables)?, default, variables)
}

fn alembic(variables: &Variables) -> Reading {
    let text = variables.file(&["alembic.ini"])?;
    // Most projects leave the template's placeholder there, and set the URL in code.
    let url = pattern!(r"(?m)^sqlalchemy\.url\s*=\s*(\S+)").captures(&text)?[1].replace("%%", "%");
    of_url(Some(url).filter(|url| !url.starts_with("driver:")))
}

fn phoenix(variables: &Variables) -> Reading {
    let stage = if variables.stage == "development" { "dev" } else { &variables.stage };
    let code = variables.file(&[&format!("config/{stage}.exs")])?;
    let driver = if variables.file(&["mix.exs"])?.contains(":myxql") { "mysql" } else { "postgres" };
    of_code(driver, code.split_once(".Repo,")?.1.split("\n\n").next()?, variables)
}

fn knex(variables: &Variables) -> Reading {
    let code = variables.file(&["knexfile.js", "knexfile.ts", "knexfile.cjs", "knexfile.mjs"])?;
    let stage = code
        .split_once(&format!("{}:", variables.stage))
        .map_or(&*code, |(_, rest)| rest.split("\n  },").next().unwrap_or(rest));
    of_url(setting(stage, "connection", variables))
        .or_else(|| of_code(&setting(stage, "client", variables)?, stage, variables))
}

fn of_object(object: &Value, driver: &str, variables: &Variables) -> Reading {
    let text = |key: &str| {
        object.get(key).filter(|it| !it.is_null()).map(|it| it.as_str().map_or_else(|| it.to_string(), str::to_owned))
    };
    let url = text("url").or_else(|| variables.get(&text("use_env_variable")?));
    of_url(url).or_else(|| {
        of_settings(
            &text(driver)?,
            ["host", "socket", "port", "database", "username", "password"].map(|key| (key, text(key))),
        )
    })
}

fn of_code(driver: &str, code: &str, variables: &Variables) -> Reading {
    let keys = ["host", "hostname", "socket_dir", "port", "name", "database", "user", "username", "password"];
    of_settings(driver, keys.map(|key| (key, setting(code, key, variables))))
}

fn of_settings<const N: usize>(driver: &str, settings: [(&str, Option<String>); N]) -> Reading {
    let read = |family| {
        let mut login = Login::of(family);
        settings.iter().try_for_each(|(key, value)| login.set(key, value.as_deref().unwrap_or_default()))?;
        Ok(login.over_tcp())
    };
    Some(Family::named(driver).map(read).transpose())
}

/// The value of the first `key: …` or `key = …` in some code. One that only running it would give is `$(…)`.
fn setting(code: &str, key: &str, variables: &Variables) -> Option<String> {
    let assignment = Regex::new(&format!(r#"(?im)^[^#/\n]*?(?:^|[\s{{,'"]){key}['"]?\s*[:=]\s*([^\s{{].*)$"#)).ok()?;
    Some(value_of(&assignment.captures(code)?[1], variables).unwrap_or_else(|| "$(…)".to_owned()))
}

/// A literal, or a variable with or without a default, at the start of an expression.
fn value_of(expression: &str, variables: &Variables) -> Option<String> {
    let look_up = pattern!(
        r#"^(?:(?:int|Number|parseInt)\()?(?:os\.environ(?:\.get)?|os\.getenv|env(?:\.\w+)?|config|ENV(?:\.fetch)?|System\.get_env|process\.env)[(\[.]\s*['"]?([A-Z]\w*)['"]?(.*)"#
    );
    let literal = |text: &str| {
        let found = pattern!(r#"^(?:'([^']*)'|"([^"]*)"|(\d+))\s*(?:[,)}#;]|//|$)"#).captures(text.trim())?;
        found.iter().skip(1).flatten().next().map(|it| it.as_str().to_owned()).filter(|it| !it.contains("#{"))
    };
    let Some(found) = look_up.captures(expression) else { return literal(expression) };
    let default = pattern!(r"^(?:\s*,\s*(?:default\s*=\s*)?|[)\]]?\s*(?:\{|\|\||\?\?|or)\s*)(.*)").captures(&found[2]);
    Some(variables.get(&found[1]).or_else(|| literal(&default?[1])).unwrap_or_default())
}
