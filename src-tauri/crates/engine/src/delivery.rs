//! A note or a recall counts as told only once the hook has confirmed that it has it.

use std::sync::Arc;

use parking_lot::Mutex;

type PutBack = Box<dyn FnOnce() + Send>;

/// Goes with one request. What the answer has taken from a session is put back when the last clone is dropped, unless
/// it was confirmed. It is taken at once, so that two hooks of a session are never told the same.
#[derive(Clone, Default)]
pub(crate) struct Delivery(Arc<Unconfirmed>);

#[derive(Default)]
struct Unconfirmed(Mutex<Vec<PutBack>>);

impl Delivery {
    pub fn unless_confirmed(&self, put_back: impl FnOnce() + Send + 'static) {
        self.0.0.lock().push(Box::new(put_back));
    }

    pub fn awaits_confirmation(&self) -> bool {
        !self.0.0.lock().is_empty()
    }

    pub fn confirm(&self) {
        self.0.0.lock().clear();
    }
}

impl Drop for Unconfirmed {
    fn drop(&mut self) {
        let all = std::mem::take(self.0.get_mut());
        if !all.is_empty() {
            std::thread::spawn(|| all.into_iter().for_each(|put_back| put_back()));
        }
    }
}
