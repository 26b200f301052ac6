//! A space holds one project's records, and the evidence by which another machine recognises that project.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use taffrail_memory::replication::{Entity, Parts};
use taffrail_model::{digest, new_id};

use crate::Replica;

/// For the memories that apply to every project.
pub const USER_SPACE: &str = "user";
/// The entity whose parts are a space's evidence. No store holds it.
pub(crate) const PROJECT: &str = "project";

/// What says which project this is, whatever its folder.
#[derive(Debug, Clone, Default)]
pub struct Evidence {
    pub name: String,
    /// From `projects.<folder>.id`.
    pub ids: BTreeSet<String>,
    pub origins: BTreeSet<String>,
    /// Commits with no parent.
    pub roots: BTreeSet<String>,
}

impl Evidence {
    fn marks(&self) -> impl Iterator<Item = String> {
        let kinds = [("id", &self.ids), ("origin", &self.origins), ("root", &self.roots)];
        kinds.into_iter().flat_map(|(kind, values)| values.iter().map(move |value| format!("{kind}:{value}")))
    }

    /// Projects made from one template have one root. A remote that is a folder has another path on each machine.
    fn is_same_project(&self, other: &Self) -> bool {
        let has_host = |it: &Self| it.origins.iter().any(|origin| !origin.starts_with('/') && !origin.contains('\\'));
        if !self.ids.is_empty() && !other.ids.is_empty() {
            return !self.ids.is_disjoint(&other.ids);
        }
        let (shares_root, are_hosted) = (!self.roots.is_disjoint(&other.roots), has_host(self) && has_host(other));
        !self.origins.is_disjoint(&other.origins) || shares_root && !are_hosted
    }
}

fn removal_key(space: &str) -> String {
    format!("removed/{space}")
}

impl Replica {
    /// By the id of each space.
    pub fn spaces(&self) -> Result<BTreeMap<String, Evidence>> {
        let mut spaces = BTreeMap::<String, Evidence>::new();
        for (space, part) in self
            .rows::<(String, String)>("SELECT space, part FROM records WHERE key = ? AND value != 'null'", [PROJECT])?
        {
            let evidence = spaces.entry(space).or_default();
            match part.split_once(':').map(|(kind, value)| (kind, value.to_owned())) {
                Some(("id", value)) => drop(evidence.ids.insert(value)),
                Some(("origin", value)) => drop(evidence.origins.insert(value)),
                Some(("root", value)) => drop(evidence.roots.insert(value)),
                Some(("name", value)) if evidence.name.is_empty() => evidence.name = value,
                _ => {}
            }
        }
        Ok(spaces)
    }

    /// By project. One that the user has left out has no space.
    pub fn links(&self) -> Result<BTreeMap<String, Option<String>>> {
        Ok(self.rows("SELECT project, space FROM links", [])?.into_iter().collect())
    }

    /// With no space, the project is left out. What it has sent stays in the space that it leaves.
    pub fn set_link(&self, project: &str, space: Option<&str>) -> Result<()> {
        let own: Option<String> = self.value("SELECT space FROM links WHERE project = ?", [project])?;
        if let Some(own) = own.filter(|own| Some(own.as_str()) != space) {
            self.set(&format!("earlier/{project}"), &self.former_spaces(project)?)?;
            self.set(&format!("former/{project}"), &own)?;
        }
        let upsert = "INSERT INTO links (project, space, token) VALUES (?1, ?2, '')
            ON CONFLICT DO UPDATE SET space = ?2, token = '' WHERE space IS NOT ?2";
        self.execute(upsert, rusqlite::params![project, space]).map(drop)
    }

    /// The space that the project last left.
    fn former_space(&self, project: &str) -> Result<Option<String>> {
        self.setting(&format!("former/{project}"))
    }

    /// Every space that the project has left.
    fn former_spaces(&self, project: &str) -> Result<BTreeSet<String>> {
        let mut spaces: BTreeSet<String> = self.setting(&format!("earlier/{project}"))?.unwrap_or_default();
        spaces.extend(self.former_space(project)?);
        Ok(spaces)
    }

    /// The spaces that any of the projects has left, as a JSON list.
    pub(crate) fn left_by(&self, projects: &[String]) -> Result<String> {
        let spaces = projects.iter().map(|project| self.former_spaces(project)).collect::<Result<Vec<_>>>()?;
        Ok(serde_json::to_string(&spaces.iter().flatten().collect::<Vec<_>>())?)
    }

    /// Has every store looked at whole again.
    pub fn renew_links(&self) -> Result<()> {
        self.execute("UPDATE links SET token = ''", []).map(drop)
    }

    pub fn forget_link(&self, project: &str) -> Result<()> {
        self.set_link(project, None)?;
        self.execute("DELETE FROM links WHERE project = ?", [project]).map(drop)
    }

    /// Forgets a project that the user has erased from this machine.
    pub fn note_removal(&self, project: &str) -> Result<()> {
        self.forget_link(project)?;
        self.former_space(project)?.iter().try_for_each(|space| self.set(&removal_key(space), &true))
    }

    /// Whether linking it would bring back what the user has erased from this machine.
    pub fn was_removed(&self, evidence: &Evidence) -> Result<bool> {
        for (space, theirs) in self.spaces()? {
            if evidence.is_same_project(&theirs) && self.setting::<bool>(&removal_key(&space))?.is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Links a project to the space that the user has named. Its marks leave the earlier one, which would draw it back.
    pub fn move_to(&self, project: &str, space: &str) -> Result<()> {
        self.set_link(project, Some(space))?;
        let former = self.former_space(project)?;
        former.iter().try_for_each(|former| self.note(former, PROJECT, &Entity::Present(Parts::new()), false))
    }

    /// Links a project to its space, which is made if need be. If machines have each made one, all move to the first.
    pub fn place(&self, project: &str, evidence: &Evidence) -> Result<String> {
        let mut links = self.links()?;
        let own = links.remove(project).flatten();
        let is_free = |space: &String| !links.values().any(|taken| taken.as_ref() == Some(space));
        let (own, spaces) = (own.or(self.former_space(project)?.filter(is_free)), self.spaces()?);
        let fitting = spaces.iter().filter(|(space, theirs)| is_free(space) && evidence.is_same_project(theirs));
        let made = || evidence.marks().next().map(|mark| digest(mark)[..16].to_owned());
        let is_unused = |space: &String| is_free(space) && !spaces.contains_key(space);
        let space = fitting.map(|(space, _)| space.clone()).chain(own).min();
        let space = space.or_else(|| made().filter(is_unused)).unwrap_or_else(new_id);
        self.atomically(|| {
            self.set_link(project, Some(&space))?;
            self.execute("DELETE FROM meta WHERE key = ?", [removal_key(&space)])?;
            // This machine withdraws the marks that it no longer has, and sets again those that another has withdrawn.
            let take_in = "UPDATE records SET is_incoming = 0, local_hash = iif(value = 'null', NULL, local_hash)
                WHERE key = ? AND space = ? AND is_incoming";
            self.execute(take_in, [PROJECT, &space])?;
            let marks: Parts =
                evidence.marks().chain([format!("name:{}", evidence.name)]).map(|it| (it, true.into())).collect();
            self.note(&space, PROJECT, &Entity::Present(marks), false)
        })?;
        Ok(space)
    }
}

#[test]
fn a_shared_root_counts_unless_both_have_a_remote_of_their_own() {
    let of = |origin: &str| Evidence {
        origins: [origin.to_owned()].into_iter().filter(|it| !it.is_empty()).collect(),
        roots: ["abc".to_owned()].into(),
        ..Evidence::default()
    };
    assert!(of("example.com/a").is_same_project(&of("")));
    assert!(of("/srv/a.git").is_same_project(&of("/mnt/a.git")));
    assert!(!of("example.com/a").is_same_project(&of("example.com/b")));
    assert!(!Evidence::default().is_same_project(&Evidence::default()));
}

#[test]
fn every_space_that_a_project_has_left_is_remembered() {
    let folder = tempfile::tempdir().unwrap();
    let replica = Replica::open(&folder.path().join("replica.db")).unwrap();
    for space in [Some("a"), Some("b"), None, Some("c"), Some("d")] {
        replica.set_link("shop", space).unwrap();
    }
    assert_eq!(replica.left_by(&["shop".to_owned()]).unwrap(), r#"["a","b","c"]"#);
}
