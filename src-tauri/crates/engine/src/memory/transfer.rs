//! Importing other tools' stores, and exporting memory.

use std::{env, path::PathBuf, sync::Arc};

use anyhow::{Context, Result};
use serde_json::Map;
use taffrail_config::UserRule;
use taffrail_home::{Home, files::real_path};
use taffrail_memory::{
    export::Export,
    import::{self, Document, Records, Whereabouts},
};
use taffrail_model::{
    ExportMemory, Exported, FindImports, Import, ImportReport, ImportSources, Scope, Skipped, text::count,
};
use taffrail_workflow::Foreign;

use super::{RepositoryService, SearchService};
use crate::{
    output::check_output,
    projects::{ProjectService, Site},
    settings::SettingsService,
};

const MAX_SKIPPED: usize = 500;

/// What a source holds for elsewhere than the project's store.
struct Rest {
    user: Records,
    documents: Vec<Foreign>,
    rules: Vec<UserRule>,
}

pub(crate) struct TransferService {
    pub home: Home,
    pub settings: Arc<SettingsService>,
    pub projects: Arc<ProjectService>,
    pub search: Arc<SearchService>,
    pub repository: Arc<RepositoryService>,
}

impl TransferService {
    pub fn find_imports(&self, scope: &Scope, _: FindImports) -> Result<ImportSources> {
        Ok(ImportSources { sources: import::find(&self.whereabouts(&self.projects.site(scope)?)) })
    }

    pub fn import(&self, scope: &Scope, request: Import) -> Result<ImportReport> {
        let site = self.projects.site(scope)?;
        let mut report =
            self.take_source(&site, &request).with_context(|| format!("cannot import {}", request.path.display()))?;
        if report.skipped.len() > MAX_SKIPPED {
            let more = report.skipped.split_off(MAX_SKIPPED).len();
            report.skipped.push(Skipped { what: format!("{more} more"), why: "too many to list".to_owned() });
        }
        if !request.dry_run {
            if report.documents > 0 {
                self.repository.sync(&site)?;
            }
            self.search
                .memory_stores(&site, None)
                .iter()
                .try_for_each(|stores| self.search.align_vectors(stores, None))?;
        }
        Ok(report)
    }

    fn take_source(&self, site: &Site, request: &Import) -> Result<ImportReport> {
        let mut bundle = import::read(request, &self.whereabouts(site), &self.home.import_copies())?;
        let mut report = ImportReport { dry_run: request.dry_run, skipped: bundle.skipped, ..ImportReport::default() };
        site.stores.memory()?.scrub_documents(&mut bundle.documents)?;
        let documents = bundle.documents.into_iter().map(foreign).collect();
        let mut rest = Rest { user: bundle.user, documents, rules: bundle.rules };
        let came_with_repository = real_path(&request.path).starts_with(&site.checkout.root);
        if came_with_repository && !site.is_trusted() {
            restrain(&mut rest.rules, &mut report);
        }
        // No transaction spans stores and files, so whatever would refuse its part does so before any is written.
        if !request.dry_run {
            self.take_rest(site, &mut rest, &mut ImportReport { dry_run: true, ..ImportReport::default() })?;
        }
        site.stores.memory()?.import(&mut bundle.project, &mut report)?;
        self.take_rest(site, &mut rest, &mut report)?;
        Ok(report)
    }

    fn take_rest(&self, site: &Site, rest: &mut Rest, report: &mut ImportReport) -> Result<()> {
        self.projects.user_stores().memory()?.import(&mut rest.user, report)?;
        if !rest.documents.is_empty() {
            let adopted = site.desk().adopt(&rest.documents, report.dry_run)?;
            report.documents += adopted.added;
            report.known += adopted.known;
            report.skipped.extend(adopted.skipped);
        }
        if rest.rules.is_empty() { Ok(()) } else { self.take_rules(&rest.rules, report) }
    }

    /// Appends to the user's settings the rules that they lack.
    fn take_rules(&self, offered: &[UserRule], report: &mut ImportReport) -> Result<()> {
        let mut rules =
            taffrail_config::resolve(&taffrail_config::read_layer(&self.home.config())?).severity.user_rules;
        for rule in offered {
            let is_same = |own: &UserRule| {
                own.pattern.eq_ignore_ascii_case(&rule.pattern)
                    && own.condition.trim() == rule.condition
                    && own.severity == rule.severity
            };
            if rules.iter().any(is_same) {
                report.known += 1;
            } else {
                report.rules += 1;
                rules.push(rule.clone());
            }
        }
        if report.rules > 0 && !report.dry_run {
            let changes = Map::from_iter([("severity.userRules".to_owned(), serde_json::to_value(rules)?)]);
            self.settings
                .edit(&changes, &Default::default())?
                .into_iter()
                .for_each(|weakened| report.notes.push(weakened));
        }
        Ok(())
    }

    fn whereabouts(&self, site: &Site) -> Whereabouts {
        let checkout = &site.checkout;
        // Joining an empty subfolder leaves a separator at the end, which would change the path's hash and slug.
        let working: PathBuf = checkout.root.join(&checkout.subfolder).components().collect();
        let mut folders = vec![working, checkout.root.clone(), checkout.main_root()];
        folders.dedup();
        Whereabouts {
            name: site.project.name.clone(),
            folders,
            origin: site.origin(),
            home: env::home_dir().unwrap_or_default(),
            claude_config: taffrail_agents::claude_code::folders::config(),
        }
    }

    pub fn export_memory(&self, scope: &Scope, ExportMemory { format, output }: ExportMemory) -> Result<Exported> {
        check_output(&self.home, &output)?;
        let site = self.projects.site(scope)?;
        let write = || -> Result<usize> {
            let mut export = Export::begin(&real_path(&output), format, &site.project.name)?;
            for stores in self.search.memory_stores(&site, None) {
                let store = stores.memory()?;
                export.add(&store)?;
            }
            Ok(export.finish()?)
        };
        let count = write().with_context(|| format!("cannot write {}", output.display()))?;
        Ok(Exported { count, output })
    }
}

/// A file that came with a repository must not loosen the guard, here or in other projects, until it is trusted.
fn restrain(rules: &mut [UserRule], report: &mut ImportReport) {
    let mut restrained = 0;
    for rule in rules.iter_mut().filter(|rule| rule.lowers()) {
        rule.raise_only = Some(true);
        restrained += 1;
    }
    if restrained > 0 {
        report.skipped.push(Skipped {
            what: format!("the power of {} to lower a severity", count(restrained, "rule", "rules")),
            why: "this repository is not trusted; remove `raiseOnly` in your settings to allow it".to_owned(),
        });
    }
}

fn foreign(Document { file_name, markdown, title, status, created, related }: Document) -> Foreign {
    Foreign { file_name, markdown, title, status, created, related }
}
