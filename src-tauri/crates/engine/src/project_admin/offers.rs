//! Finding the projects that seem to be one.

use std::path::{Path, PathBuf};

use anyhow::Result;
use taffrail_model::{
    ListMemories, MergeOffer, Origin, Project, ProjectDetail, ProjectSurvey, Scope, SurveyProjects, text::visible,
};
use taffrail_probe::Checkout;

use super::ProjectAdminService;
use crate::projects::{Site, evidence};

struct Candidate {
    project: Project,
    /// Those that are still there.
    folders: Vec<PathBuf>,
    origins: Vec<String>,
    roots: Vec<String>,
    /// All that its checkout has now, where that was looked up.
    remotes: Vec<String>,
}

/// Why `from` seems to belong in `into`.
fn kinship(from: &Candidate, into: &Candidate) -> Option<&'static str> {
    let shares = |one: &[String], other: &[String]| one.iter().any(|it| other.contains(it));
    let is_homeless = from.folders.is_empty() && !into.folders.is_empty();
    let is_inside = |folder: &PathBuf| {
        let is_above = |outer: &PathBuf| {
            folder != outer && folder.starts_with(outer) && Some(outer) != std::env::home_dir().as_ref()
        };
        Checkout::around(folder).git_folder.is_none() && into.folders.iter().any(is_above)
    };
    let is_older = (from.project.last_seen, &from.project.id) < (into.project.last_seen, &into.project.id);
    Some(match () {
        _ if is_homeless
            && into.folders.iter().any(|folder| Checkout::around(&from.project.folder).main_root() == *folder) =>
        {
            "Both were used in the same folder."
        }
        _ if is_homeless && shares(&from.roots, &into.roots) => {
            "Its folder is gone, and both have the same first commit."
        }
        _ if is_homeless && from.project.name == into.project.name => {
            "Its folder is gone, and both have the same name."
        }
        _ if (is_homeless || is_older && !into.folders.is_empty())
            && (shares(&from.origins, &into.remotes) || shares(&into.origins, &from.remotes)) =>
        {
            "Both have the same remote."
        }
        _ if !from.folders.is_empty() && from.folders.iter().all(is_inside) => {
            "Its folder lies in the other's, and has no git."
        }
        _ => return None,
    })
}

impl ProjectAdminService {
    fn candidates(&self) -> Result<Vec<Candidate>> {
        let describe = |project: Project| {
            let state = self.state.lock();
            let folders =
                state.keys(&project.id, "path")?.into_iter().map(PathBuf::from).filter(|it| Path::is_dir(it)).collect();
            let (origins, roots) = (state.keys(&project.id, "origin")?, state.keys(&project.id, "root")?);
            Ok(Candidate { project, folders, origins, roots, remotes: vec![] })
        };
        self.projects.all()?.into_iter().map(describe).collect()
    }

    /// One for each project that has something to give, and a kin that passes the test.
    fn offers(&self, all: &[Candidate], is_wanted: impl Fn(&Candidate) -> bool) -> Vec<MergeOffer> {
        let offer = |from: &Candidate| {
            let mut others = all.iter().filter(|into| into.project.id != from.project.id && is_wanted(into));
            let (into, why) = others.find_map(|into| Some((into, kinship(from, into)?)))?;
            let offer =
                MergeOffer { from: from.project.id.clone(), into: into.project.id.clone(), why: why.to_owned() };
            self.is_blank(&offer.from).is_ok_and(|is_blank| !is_blank).then_some(offer)
        };
        all.iter().filter_map(offer).collect()
    }

    pub fn survey(&self, scope: &Scope, _: SurveyProjects) -> Result<ProjectSurvey> {
        // A checkout may be the new place of a project that is otherwise gone.
        if matches!(scope, Scope::Folder(folder) if Checkout::around(folder).git_folder.is_some()) {
            self.projects.site(scope)?;
        }
        let mut all = self.candidates()?;
        for Candidate { folders, remotes, .. } in &mut all {
            remotes
                .extend(folders.iter().filter_map(|it| evidence::remotes(&Checkout::around(it))).flat_map(|it| it.all));
        }
        let offers = self.offers(&all, |_| true);
        let detail = |Candidate { project, folders, origins, .. }| {
            let (stores, none) =
                (self.projects.stores(&project.id), ListMemories { limit: Some(0), ..ListMemories::default() });
            let listed = stores.folder.join("memory.db").exists().then(|| stores.memory().ok()?.list(&none).ok());
            self.projects.close_spare();
            let (memories, orders) =
                (listed.flatten().map_or(0, |it| it.total), self.projects.policy_of(&project.id)?.orders.len());
            Ok(ProjectDetail { project, folders, remotes: origins, memories, orders })
        };
        Ok(ProjectSurvey { projects: all.into_iter().map(detail).collect::<Result<_>>()?, offers })
    }

    /// Tells the user, once, that what this project knew may be in another.
    pub fn offer_merge(&self, origin: &Origin, site: &Site) -> Result<()> {
        let (all, id) = (self.candidates()?, &site.project.id);
        let told = self.state.lock().keys(id, "offered")?;
        for MergeOffer { from, why, .. } in self
            .offers(&all, |into| into.project.id == *id)
            .into_iter()
            .filter(|it| !told.contains(&it.from.to_string()))
        {
            self.state.lock().claim(id, "offered", &from)?;
            let name =
                all.iter().find(|it| it.project.id == from).map(|it| visible(&it.project.name)).unwrap_or_default();
            let notice = format!(
                "Taffrail keeps memory or orders apart, as {name}, that may be this project's. {why} To join them: taffrail projects merge {from}"
            );
            self.sessions.change(&origin.session_id, |session| session.notices.push(notice))?;
        }
        Ok(())
    }
}
