//! The commands behind work that people name without naming a program, such as "deploy" or "open PRs".

use taffrail_model::Forbidden;

use super::{pattern, phrases::command};

const RUNNERS: &[&str] = &["npm run", "pnpm", "yarn", "bun run", "make", "just"];
/// Programs that do one job, so that choosing one rules out the others.
const RIVALS: &[&[&str]] =
    &[&["npm", "pnpm", "yarn", "bun"], &["pip", "uv", "poetry", "pipenv"], &["docker", "podman"]];

pub(super) fn commands_for(phrase: &str) -> Vec<Forbidden> {
    let phrase =
        pattern!(r"\b(the|a|an|any|our|my|this|new|anything|git|locally|automatically)\b").replace_all(phrase, "");
    let phrase = phrase.split_whitespace().collect::<Vec<_>>().join(" ");
    let phrase = pattern!(r"^(run|do|execut|us)\w* (.*migrations)$").replace(&phrase, "apply $2");
    let phrase = pattern!(r"^(run|do|execut|us)\w* ").replace(&phrase, "");
    // Each has the name that a project's script for it would have, and the programs that do it directly.
    let chores = [
        (
            pattern!(r"^deploy\w* to prod\w*$|^prod\w* deploy\w*$"),
            "deploy*prod*",
            "*deploy* *prod*;vercel --prod;netlify deploy --prod",
        ),
        (
            pattern!(r"^deploy\w*( app| site)?$"),
            "deploy*",
            "deploy*;vercel deploy;vercel --prod;netlify deploy;fly deploy;firebase deploy;wrangler deploy",
        ),
        (
            pattern!(r"^publish\w*( packages?| crates?| releases?)?( to \S+)?$"),
            "publish*",
            "npm publish;cargo publish;uv publish;poetry publish;twine upload;gem push",
        ),
        (
            pattern!(r"^apply\w* (database |db )?migrations$"),
            "*migrate*",
            "prisma migrate;alembic upgrade;manage.py migrate;rails db:migrate;rake db:migrate;knex migrate*",
        ),
        (pattern!(r"^((start|launch)\w* )?dev(elopment)? server$"), "dev", "next dev;manage.py runserver"),
        (pattern!(r"^(e2e|end-to-end) (tests|suite)$"), "*e2e*", "playwright test;cypress run"),
        (pattern!(r"^(creat|mak|add)\w* tags?$|^tag(ging)?( releases?)?$"), "", "git tag *"),
        (pattern!(r"^(creat|mak)\w* branch(es)?$"), "", "git checkout -b;git switch -c"),
        (pattern!(r"^(delet|remov)\w* branch(es)?$"), "", "git branch -d;git branch -D;git push --delete"),
        (pattern!(r"^(open|creat|mak)\w* (prs?|pull requests?)$"), "", "gh pr create"),
        (pattern!(r"^(creat|cut|mak)\w* releases?$"), "release*", "gh release create"),
        (
            pattern!(r"^install\w* (\w+ )?globally$|^global installs?$"),
            "",
            "npm install -g;pnpm add -g;yarn global add",
        ),
        (
            pattern!(r"^(connect\w* to|touch\w*|quer\w*|access\w*) prod\w* (database|db)$"),
            "",
            "psql *prod*;mysql *prod*;mongosh *prod*;redis-cli *prod*",
        ),
        (pattern!(r"^rewrit\w* history$"), "", "git rebase;git commit --amend;git push --force;git filter-*"),
    ];
    if let Some((_, script, direct)) = chores.into_iter().find(|(form, ..)| form.is_match(&phrase)) {
        return scripts_named(script).chain(direct.split(';').map(command)).collect();
    }
    if let Some(found) = pattern!(r"^(restart|reload)\w* ([\w-]+)( service)?$").captures(&phrase) {
        return ["systemctl", "service", "docker", "brew"]
            .map(|it| command(&format!("{it} {} {}*", &found[1], &found[2])))
            .into();
    }
    let named = pattern!(r"^([\w:-]+) (?:script|task|target)s?( against)?$").captures(&phrase);
    let script = named.map(|found| format!("*{}*", &found[1]));
    script.iter().flat_map(|name| scripts_named(name).chain([command(name)])).collect()
}

fn scripts_named(name: &str) -> impl Iterator<Item = Forbidden> {
    RUNNERS.iter().filter(move |_| !name.is_empty()).map(move |runner| command(&format!("{runner} {name}")))
}

/// What choosing a program rules out, less whatever else the sentence names.
pub(super) fn rivals_of(chosen: &str, sentence: &str) -> Vec<Forbidden> {
    let is_named = |program: &str| {
        sentence.split(|it: char| !it.is_ascii_alphanumeric()).any(|it| it.eq_ignore_ascii_case(program))
    };
    let family = RIVALS.iter().filter(|family| family.contains(&chosen.to_lowercase().as_str()));
    family
        .flat_map(|family| family.iter())
        .filter(|program| !is_named(program))
        .map(|program| command(program))
        .collect()
}
