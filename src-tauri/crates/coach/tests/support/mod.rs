use std::sync::LazyLock;

use taffrail_classify::Classifiers;
use taffrail_coach::orders::Project;
use taffrail_inference::Spec;
use taffrail_model::{SessionId, Time};

pub static MODELS: LazyLock<Classifiers> = LazyLock::new(|| {
    let files = tokio::runtime::Runtime::new().unwrap().block_on(Spec::GRANITE.fetch(|_, _| {})).unwrap();
    Classifiers::load(&files).unwrap()
});

/// On a Wednesday, with a few folders.
pub struct Shop;

impl Project for Shop {
    fn has_program(&self, _: &str) -> bool {
        false
    }

    fn has_path(&self, path: &str) -> bool {
        ["src", "docs", "vendor", "migrations", "dist"].contains(&path)
    }

    fn has_path_about(&self, words: &[String]) -> bool {
        words.iter().all(|word| ["generated", "client", "fixtures", "snapshots"].contains(&word.as_str()))
    }

    fn branch(&self) -> Option<String> {
        Some("feature/cart".to_owned())
    }

    fn session_id(&self) -> Option<SessionId> {
        Some("s1".into())
    }

    fn now(&self) -> Time {
        "2027-01-06T12:00:00Z".parse().unwrap()
    }
}
