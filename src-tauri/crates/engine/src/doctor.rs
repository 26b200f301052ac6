//! The engine's part of `taffrail doctor`, and the one check that the tray needs unasked.

use std::{path::Path, sync::Arc, time::Duration};

use anyhow::Result;
use taffrail_agents::transcript::History;
use taffrail_home::{Home, spool};
use taffrail_model::{
    Diagnosis, DoctorReport, GetProtection, ModelState, ProtectionState, RunDoctor, Scope, Time, Unprotected, VERSION,
    text::{count, list},
};

use crate::{
    agents::AgentService,
    board::StatusBoard,
    clock::Clock,
    models::ModelService,
    projects::{ProjectService, Site},
    recovery::{RecoveryService, set_aside_problem},
    settings::SettingsService,
    undo::UndoService,
};

/// A turn is captured when it ends, and may run for long.
const CAPTURE_LAG: Duration = Duration::from_secs(3600);

fn modified(path: &Path) -> Option<Time> {
    Some(Time::default() + path.metadata().ok()?.modified().ok()?.duration_since(std::time::UNIX_EPOCH).ok()?)
}

/// Which agent last wrote a conversation of this folder, and when.
fn last_conversation(folder: &Path) -> Option<(Time, &'static str)> {
    let latest = |agent: &&dyn History| {
        Some((agent.transcripts_of(folder).iter().map(|kept| kept.modified).max()?, agent.name()))
    };
    taffrail_agents::HISTORIES.iter().filter_map(latest).max()
}

fn shown(time: Time) -> String {
    time.local("%Y-%m-%d %H:%M")
}

pub(crate) struct DoctorService {
    pub home: Home,
    pub board: Arc<StatusBoard>,
    pub settings: Arc<SettingsService>,
    pub clock: Arc<Clock>,
    pub projects: Arc<ProjectService>,
    pub models: Arc<ModelService>,
    pub undo: Arc<UndoService>,
    pub recovery: Arc<RecoveryService>,
    pub agents: Arc<AgentService>,
}

impl DoctorService {
    /// Hooks that are switched off send nothing, so only the settings can tell.
    pub fn watch_switches(&self) -> Result<()> {
        let latest = self.projects.all()?.into_iter().next().map(|project| project.folder);
        let problem = taffrail_agents::ALL.iter().find_map(|agent| agent.hook_problem(latest.as_deref()));
        self.board.report("hooks", problem.as_ref().map(Diagnosis::in_full));
        Ok(())
    }

    pub fn run_checks(&self, scope: &Scope, _: RunDoctor) -> Result<DoctorReport> {
        let stores = self.check_stores();
        let capture = self.projects.site(scope).and_then(|site| self.check_capture(&site)).unwrap_or_else(|error| {
            Diagnosis::trouble(
                "capture",
                format!("It cannot be checked: {error:#}."),
                "Mend the data folder or the stores.",
            )
        });
        self.watch_switches()?;
        Ok(DoctorReport {
            checks: [
                self.agents.check()?,
                self.check_self(),
                vec![self.check_models()],
                stores,
                vec![capture, self.check_undo(scope)],
            ]
            .concat(),
        })
    }

    fn check_self(&self) -> Vec<Diagnosis> {
        let running = Diagnosis::ok("engine", format!("Version {VERSION} answers, as process {}.", std::process::id()));
        let mut checks = vec![running];
        let settings = self.settings.policy().problem.into_iter();
        checks.extend(settings.map(|problem| Diagnosis::trouble("engine", problem, "Correct that file.")));
        let logs = format!(
            "The log in {} has more. After mending the cause, run `taffrail engine stop`.",
            self.home.logs().display()
        );
        // The command checks these two by itself.
        let problems = self.board.problems_except(&["data", "hooks"]).into_iter();
        checks.extend(problems.map(|problem| Diagnosis::trouble("engine", problem, &logs)));
        if !self.clock.watch() {
            let detail = "The clock is days ahead of Taffrail's last use, so for a day nothing is removed for its age.";
            checks.push(Diagnosis::note("engine", detail, "If the date is wrong, set it right."));
        }
        checks
    }

    fn check_models(&self) -> Diagnosis {
        const REMEDY: &str = "Search goes by keywords until then. `taffrail engine wait` shows the progress.";
        match self.models.state() {
            ModelState::Ready if self.models.embedder().is_none() => {
                Diagnosis::ok("models", "No embedder is set, so search goes by keywords.")
            }
            ModelState::Ready => Diagnosis::ok("models", "They are loaded."),
            ModelState::Unloaded | ModelState::Loading => Diagnosis::note("models", "They are being loaded.", REMEDY),
            ModelState::Downloading { model, .. } => {
                Diagnosis::note("models", format!("{model} is being downloaded."), REMEDY)
            }
            ModelState::Failed { error } => Diagnosis::trouble(
                "models",
                format!("Search goes by keywords alone, because {error}."),
                "Check the network, or the embedder's server. `taffrail engine wait` tries again.",
            ),
        }
    }

    fn check_stores(&self) -> Vec<Diagnosis> {
        let inspection = self.recovery.inspect_stores();
        let refused = |why| {
            Diagnosis::trouble("stores", why, "Until that is mended, the store's project is guarded but not recorded.")
        };
        let mut checks: Vec<Diagnosis> = inspection.refusals.into_iter().map(refused).collect();
        checks.extend(set_aside_problem(&self.home));
        let failed = spool::failed(&self.home).len();
        checks.extend((failed > 0).then(|| {
            Diagnosis::trouble(
                "stores",
                format!(
                    "{} could not be recorded: see *.failed in {}.",
                    count(failed, "event", "events"),
                    self.home.spool().display()
                ),
                "Rename them to *.json to try again, or delete them.",
            )
        }));
        if checks.is_empty() {
            checks.push(Diagnosis::ok(
                "stores",
                format!("{} read whole, with no damage.", count(inspection.sound, "store was", "stores were")),
            ));
        }
        checks
    }

    fn check_undo(&self, scope: &Scope) -> Diagnosis {
        let protection = match self.undo.protection(scope, GetProtection {}) {
            Ok(protection) => protection,
            Err(error) => {
                return Diagnosis::trouble(
                    "undo",
                    format!("It cannot be checked: {error:#}."),
                    "Mend the data folder.",
                );
            }
        };
        let mut remedies: Vec<&str> = protection.unprotected.iter().map(|it| it.gap.remedy()).collect();
        remedies.sort_unstable();
        remedies.dedup();
        match protection.state {
            ProtectionState::Off => Diagnosis::note(
                "undo",
                protection.sentence(),
                "See `checkpoints.enabled`, and `skipCheckpoints` under `projects`, in your settings.",
            ),
            _ if remedies.is_empty() => Diagnosis::ok("undo", protection.sentence()),
            _ => {
                let gaps: Vec<String> = protection.unprotected.iter().map(Unprotected::to_string).collect();
                let detail = format!("{} Not protected: {}.", protection.sentence(), list(&gaps, 10));
                Diagnosis::note("undo", detail, remedies.join(" "))
            }
        }
    }

    fn check_capture(&self, site: &Site) -> Result<Diagnosis> {
        let last = site.stores.memory()?.health()?.last_capture;
        let when = last.map_or_else(
            || "Nothing has been captured in this project yet.".to_owned(),
            |last| format!("It last worked in this project at {}.", shown(last)),
        );
        let off = |why: &str, remedy: &str| Ok(Diagnosis::note("capture", format!("It is {why}. {when}"), remedy));
        if self.settings.policy().controls.capture_paused {
            return off("paused", "Run `taffrail capture resume`.");
        } else if site.is_excluded() {
            return off("off for this project", "Remove `exclude` under `projects` in your settings.");
        } else if !site.config.memory.capture {
            return off("off", "Run `taffrail config set memory.capture true`.");
        }
        let expected_since = last.max(modified(&self.home.setup_record()));
        let folder = site.checkout.root.join(&site.checkout.subfolder).components().collect::<std::path::PathBuf>();
        Ok(match last_conversation(&folder).zip(expected_since) {
            Some(((written, agent), since)) if written.since(since) > CAPTURE_LAG => Diagnosis::trouble(
                "capture",
                format!("{when} {agent} wrote a conversation here at {}, which was not captured.", shown(written)),
                format!(
                    "Mend any trouble above, and start {agent} again without --bare or --safe-mode. `taffrail backfill` takes in what was missed."
                ),
            ),
            _ => Diagnosis::ok("capture", when),
        })
    }
}
