//! The names of programs and of kinds of action. They say what a word stands for. Whether it is forbidden is learned.

pub(super) const PROGRAMS: &str = "git gh npm npx pnpm yarn bun bunx deno tsc jest vitest mocha eslint prettier biome webpack vite \
    playwright cypress prisma python python3 pip pip3 pipenv poetry uv conda pytest tox black ruff flake8 pylint isort mypy \
    alembic cargo rustfmt rustup gofmt cmake bazel mvn gradle gradlew dotnet composer php rails rubocop docker docker-compose \
    podman kubectl helm terraform tofu pulumi ansible aws gcloud az vercel netlify heroku firebase supabase wrangler psql mysql \
    sqlite3 redis-cli brew apt apt-get sudo rm mv cp chmod chown pkill killall curl wget ssh scp rsync grep rg fd sed awk perl \
    vim nano systemctl flutter xcodebuild";
/// Programs that are everyday words too, and count only with a flag or a subcommand.
pub(super) const HOMONYMS: &str = "make go find cat fly kill bundle node pod gem rake just bash sh";
pub(super) const SUBCOMMANDS: &str = "add am amend apply audit branch build checkout cherry-pick ci clean clippy commit compose config \
    create db delete deploy destroy dev down drop exec fetch fix flush fmt generate get i init install link lint log merge migrate \
    mod nextest pop pr prune publish pull push rebase release remove reset restart restore revert rm run stash start stop submodule \
    switch system tag test tidy uninstall up update upgrade volume artisan";
pub(super) const BRANCHES: &str = "main master develop trunk staging production prod release";
/// Programs that do one job, so that choosing one rules out the others.
pub(super) const RIVALS: &[&str] = &["npm pnpm yarn bun", "pip uv poetry pipenv", "docker podman"];
pub(super) const RUNNERS: &[&str] = &["npm run", "pnpm", "yarn", "bun run", "make", "just", "mise run"];

/// A kind of action: how people name it, the name that a project's script for it would have, and the commands that do it.
/// The first that matches a place in a text counts.
pub(super) const ACTIONS: &[(&str, &str, &str)] = &[
    (
        r"force[- ]?push\w*|push\w* (with |con |mit )?force|强(制)?推送?|(強制|フォース)(プッシュ|push)|(강제|포스) ?푸[시쉬]|push forzado|forzar el push",
        "",
        "git push --force",
    ),
    (r"\b(skip|bypass)\w* (\S+ ){0,3}hooks?", "", "git --no-verify"),
    (r"\brewrit\w* (\w+ )?history", "", "git rebase;git commit --amend;git push --force;git filter-*"),
    (r"\bhard[- ]reset\w*", "", "git reset --hard"),
    (r"\bamend\w*|アメンド", "", "git commit --amend"),
    (r"\bmerg\w* (a |any |the |my )?(prs?|pull requests?)\b", "", "gh pr merge"),
    (r"\b(open|creat|mak)\w* (an? |any )?(prs?|pull requests?)\b", "", "gh pr create"),
    (r"\b(creat|cut|mak)\w* (a |any )?releases?\b", "release*", "gh release create"),
    (r"\b(creat|mak|add)\w* (a |any |git )*tags?\b|\btag(ging)?( releases?)?\b", "", "git tag *"),
    (r"\b(creat|mak)\w* (a |any |new )*branch(es)?\b", "", "git checkout -b;git switch -c"),
    (r"\b(delet|remov)\w* (a |any |git )*branch(es)?\b", "", "git branch -d;git branch -D;git push --delete"),
    (r"\binstall\w* (\w+ )?globally|\bglobal installs?", "", "npm install -g;pnpm add -g;yarn global add"),
    (
        r"\b(add|install)\w* (any |a |new )*(dependenc|package|librar)\w*|\bnew dependenc\w*|依赖|依存|의존성|dependencias|abhängigkeit",
        "",
        "npm install *;pnpm add;yarn add;bun add;pip install *;uv add;poetry add;cargo add;go get",
    ),
    (r"\bprod\w* (database|db)\b", "", "psql *prod*;mysql *prod*;mongosh *prod*;redis-cli *prod*"),
    (
        r"\bdeploy\w* to prod\w*|\bprod\w* deploy\w*",
        "deploy*prod*",
        "*deploy* *prod*;vercel --prod;netlify deploy --prod",
    ),
    (
        r"\bdeploy\w*|部署|デプロイ|배포|\bdespl(ieg|eg)\w*",
        "deploy*",
        "deploy*;vercel deploy;vercel --prod;netlify deploy;fly deploy;firebase deploy;wrangler deploy",
    ),
    (
        r"\bpublish\w*|发布|\bpubli(car|ques)\b|veröffentlich",
        "publish*",
        "npm publish;cargo publish;uv publish;poetry publish;twine upload;gem push",
    ),
    (
        r"\b(run|appl|execut)\w* (\w+ ){0,2}migrations?\b|(跑|执行)(数据库)?迁移|マイグレーション.{0,3}(実行|流)|마이그레이션.{0,3}(실행|돌)",
        "*migrate*",
        "prisma migrate;alembic upgrade;manage.py migrate;rails db:migrate;rake db:migrate;knex migrate*",
    ),
    (r"\bdev(elopment)? server", "dev", "next dev;manage.py runserver"),
    (r"\b(e2e|end-to-end)[ -]?(tests?|suite|测试|テスト|테스트)", "*e2e*", "playwright test;cypress run"),
    (r"\b(ge)?push\w*|推送?|プッシュ|푸[시쉬]", "", "git push"),
    (r"\b(ge)?comm?it(s|t\w*|ea\w*|ees)?\b|提交|コミット|커밋", "", "git commit"),
    (r"\b(ge)?merg\w*|合并|マージ|머지|병합", "", "git merge"),
    (r"\b(ge)?rebas\w*|变基|リベース|리베이스", "", "git rebase"),
    (r"\b(ge)?stash\w*|スタッシュ|스태시", "", "git stash"),
];

/// Files that people name by what they are.
pub(super) const FILES: &[(&str, &str)] = &[
    (r"\block[ -]?(files?|datei)|锁文件|lock ?文件|(ロック|lock ?)ファイル|(락|lock) ?파일", "*.lock;*-lock.*"),
    (
        r"\b(ci|github)( workflows?| config\w*| actions| pipelines?)+|工作流|ワークフロー|워크플로",
        ".github/workflows;.gitlab-ci.yml;.circleci",
    ),
    (r"\bmarkdown( files?| docs)|마크다운", "*.md"),
    (r"(^| )env(ironment)? files?", ".env;.env.*"),
    (r"\bmigra(tions|tion files?|tionen|ciones)\b|迁移文件|マイグレーション|마이그레이션", "migrations;migrate"),
];

/// From Monday on.
pub(super) const WEEKDAYS: [&str; 7] = [
    "monday|lunes|montag|(周|星期)一|月曜|월요일",
    "tuesday|martes|dienstag|(周|星期)二|火曜|화요일",
    "wednesday|miércoles|mittwoch|(周|星期)三|水曜|수요일",
    "thursday|jueves|donnerstag|(周|星期)四|木曜|목요일",
    "friday|viernes|freitag|(周|星期)五|金曜|금요일",
    "saturday|sábado|samstag|(周|星期)六|土曜|토요일",
    "sunday|domingo|sonntag|(周|星期)[日天]|日曜|일요일|this week|esta semana|diese woche|[这本]周|今週|이번 ?주",
];
