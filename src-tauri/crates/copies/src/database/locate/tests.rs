use std::fs;

use super::*;

const COMPOSE: &str = "services:\n  app:\n    build: .\n  db:\n    image: postgres:16\n    container_name: shop-db\n    ports: ['${DB_OUT:-6543}:5432']\n    \
    environment:\n      POSTGRES_PASSWORD: pw\n      POSTGRES_DB: shop\n";

/// Words are parted by spaces. `wrapper | command` runs it elsewhere, and `command < sql` gives it statements.
fn located(rule: &str, command: &str, files: &[(&str, &str)]) -> String {
    let root = tempfile::tempdir().unwrap();
    for (name, text) in files {
        fs::create_dir_all(root.path().join(name).parent().unwrap()).unwrap();
        fs::write(root.path().join(name), format!("\u{feff}{}", text.replace('\n', "\r\n"))).unwrap();
    }
    let (wrapper, command) = command.split_once(" | ").unwrap_or(("", command));
    let (command, statements) = command.split_once(" < ").unwrap_or((command, ""));
    let words = |text: &str| text.split_whitespace().map(str::to_owned).collect::<Vec<_>>();
    let assigned = words(command)
        .into_iter()
        .map_while(|it| it.split_once('=').map(|(name, it)| (name.to_owned(), it.to_owned())));
    let variables: Environment = assigned.collect();
    let loss = DataLoss {
        rule: rule.into(),
        targets: words(statements).pop().into_iter().collect(),
        words: words(command).split_off(variables.len()),
        variables,
        folder: Some(root.path().to_owned()),
        wrapper: words(wrapper),
        statements: statements.to_owned(),
        loaders: vec![],
    };
    let show = |it: Login| {
        format!("{} {}:{}", it.address, it.address.user.clone().unwrap_or_default(), it.password.unwrap_or_default())
    };
    match locate(&loss, &Environment::new(), root.path()) {
        Located::Elsewhere => "elsewhere".to_owned(),
        Located::Unknown(why) => format!("unknown: {why}"),
        Located::Found(logins) => logins.into_iter().map(show).collect::<Vec<_>>().join(", "),
    }
}

#[test]
fn a_clients_words_name_its_database() {
    let files =
        [(".env", "export DATABASE_URL=\"postgres://app:pw@localhost:5433/shop\"\n"), ("compose.yaml", COMPOSE)];
    for (command, expected) in [
        ("psql -tAc x -h localhost -p5433 -U app shop", "shop at localhost:5433 app:"),
        ("PGPASSWORD=pw PGHOST=/run/pg psql --dbname=shop", "shop at /run/pg :pw"),
        ("psql $DATABASE_URL -c x", "shop at localhost:5433 app:pw"),
        ("psql $OTHER_URL", "unknown: its dbname is worked out only when the command runs"),
        ("psql -U postgres < \\c shop", "shop at localhost:5432 postgres:"),
        ("dropdb -f -h db.example.com shop", "shop at db.example.com:5432 :"),
        ("mysql -uroot -ppw -S /run/my.sock shop -e x", "shop at /run/my.sock root:pw"),
        ("mysql -u root -P 3307 < TRUNCATE `shop`.orders", "shop at localhost:3307 root:"),
        ("mysql -h localhost -P 3307 --protocol=TCP shop", "shop at 127.0.0.1:3307 :"),
        ("mysqladmin -f drop shop", "shop at localhost:3306 :"),
        ("docker compose exec -T db | psql -U postgres -d shop", "shop at 127.0.0.1:6543 postgres:pw"),
        ("docker exec -it shop-db | dropdb shop", "shop at 127.0.0.1:6543 postgres:pw"),
        ("ssh box | psql shop", "unknown: it is on another machine"),
        (
            "docker --context live exec shop-db | psql shop",
            "unknown: the command chooses its own Compose file or Docker host",
        ),
        ("redis-cli flushall", "elsewhere"),
    ] {
        assert_eq!(located("statements.truncate", command, &files), expected, "{command}");
    }
    assert_eq!(
        located("statements.drop-database", "psql postgres < DROP DATABASE Shop", &[]),
        "shop at localhost:5432 :"
    );
    assert_eq!(
        located("containers.compose-volumes", "docker compose down -v", &files),
        "shop at 127.0.0.1:6543 postgres:pw"
    );
}

#[test]
fn an_override_file_is_laid_over_the_compose_file() {
    let over = "services:\n  db:\n    ports: ['7000:5432']\n    environment: ['POSTGRES_DB=mine']\n";
    let files = [("compose.yaml", COMPOSE), ("compose.override.yaml", over)];
    let down = |command: &str| located("containers.compose-volumes", command, &files);
    assert_eq!(down("docker compose down -v"), "mine at 127.0.0.1:7000 postgres:pw");
    assert_eq!(
        down("COMPOSE_FILE=ci.yaml docker compose down -v"),
        "unknown: COMPOSE_FILE chooses another Compose file"
    );
}

#[test]
fn a_frameworks_settings_name_its_database() {
    let rails = "default: &default\n  adapter: postgresql\n  pool: <%= ENV.fetch(\"THREADS\") { 5 } %>\n  host: <%= ENV.fetch(\"DB_HOST\", \"localhost\") %>\n  \
        password: <%= ENV[\"DB_PASS\"] %>\ndevelopment:\n  <<: *default\n  database: shop\nproduction:\n  <<: *default\n  host: db.example.com\n  database: live\n";
    let django = "import os\nDATABASES = {\n    'default': {\n        'ENGINE': 'django.db.backends.postgresql',\n        # 'NAME': 'old',\n        \
        'NAME': os.environ.get('DB_NAME', 'shop'),\n        'USER': 'app',\n        'PASSWORD': os.getenv(\"DB_PASS\"),\n        'PORT': 5433,\n    }\n}\n";
    let knex = "module.exports = {\n  development: {\n    client: 'mysql2',\n    connection: {\n      host: 'localhost', database: 'shop',\n      \
        password: process.env.DB_PASS || 'x',\n    },\n  },\n  production: {\n    connection: process.env.DB_PASS,\n  },\n};\n";
    let phoenix = "config :shop, Shop.Repo,\n  username: \"app\",\n  hostname: \"localhost\",\n  database: \"shop\"\n\nconfig :shop, Web,\n  port: 4000\n";
    let files = [
        (
            ".env",
            "DB_PASS='p#w'\nOWN_URL=mysql://app:${DB_PASS}x@localhost/shop\nDB_CONNECTION=pgsql\nDB_HOST=db\nDB_DATABASE=shop\n",
        ),
        ("config/database.yml", rails),
        ("site/settings.py", django),
        ("knexfile.js", knex),
        ("config/dev.exs", phoenix),
        ("mix.exs", ""),
        ("prisma/schema.prisma", "datasource db {\n  provider = \"mysql\"\n  url = env(\"OWN_URL\")\n}\n"),
        ("compose.yaml", COMPOSE),
    ];
    for (command, expected) in [
        ("DB_HOST=localhost rails db:reset", "shop at localhost:5432 :p#w"),
        ("RAILS_ENV=production rails db:reset", "live at db.example.com:5432 :p#w"),
        ("DATABASE_URL=sqlite3:///a.db rails db:reset", "elsewhere"),
        ("manage.py flush", "shop at localhost:5433 app:p#w"),
        ("manage.py flush --settings=other", "unknown: the command chooses settings of its own"),
        ("knex migrate:rollback --all", "shop at 127.0.0.1:3306 :p#w"),
        ("mix ecto.reset", "shop at localhost:5432 app:"),
        ("prisma migrate reset", "shop at 127.0.0.1:3306 app:p#wx"),
        ("docker compose exec app | artisan migrate:fresh", "shop at 127.0.0.1:6543 postgres:pw"),
        ("migrate -database postgres://localhost/shop drop", "shop at localhost:5432 :"),
    ] {
        assert_eq!(located("orms.any", command, &files), expected, "{command}");
    }
    assert_eq!(located("orms.any", "prisma migrate reset", &[]), "unknown: no setting that names it was found");
}
