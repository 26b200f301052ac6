//! A project, seen from one folder.

use std::{path::Path, sync::Arc};

use taffrail_config::Config;
use taffrail_model::{Project, documents};
use taffrail_probe::Checkout;
use taffrail_workflow::Desk;

use super::{DOCUMENT_IDS, Stores, evidence};

#[derive(Clone)]
pub(crate) struct Site {
    pub project: Project,
    pub checkout: Checkout,
    pub config: Config,
    pub config_problem: Option<String>,
    pub stores: Arc<Stores>,
}

impl Site {
    pub fn is_trusted(&self) -> bool {
        self.config.trusts(&self.checkout.root) || self.config.trusts(&self.checkout.main_root())
    }

    pub fn is_excluded(&self) -> bool {
        self.config.excludes(&self.checkout.setting_folders())
    }

    /// Its documents and runs.
    pub fn desk(&self) -> Desk {
        let folder = documents::folder(&self.checkout.root, &self.checkout.main_root(), Path::exists);
        Desk::at(folder, &self.checkout.root, self.stores.folder.join(DOCUMENT_IDS))
    }

    /// Whether this user has written to the project's documents, rather than only cloned them.
    pub fn has_made_documents(&self) -> bool {
        self.stores.folder.join(DOCUMENT_IDS).exists()
    }

    pub fn origin(&self) -> Option<String> {
        evidence::remotes(&self.checkout)?.origin
    }
}
