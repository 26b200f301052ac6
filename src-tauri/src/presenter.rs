//! One thread shows the engine's state everywhere: notifications, the window and the tray.

use std::{
    env,
    path::PathBuf,
    sync::mpsc::{self, RecvTimeoutError, Sender},
    thread,
    time::Duration,
};

use taffrail_home::files::stamp;
use taffrail_model::{Time, is_older_than};
use tauri::{AppHandle, Emitter, Manager};

use crate::{
    link::{Current, Link},
    notifications::Notifications,
    tray::Tray,
};

/// While trust mode counts down, the tray's minutes are brought up to date this often.
const COUNTDOWN_STEP: Duration = Duration::from_secs(15);

enum Message {
    Show(Link),
    Redraw,
    Wake,
}

#[derive(Clone)]
pub struct Presenter(Sender<Message>);

impl Presenter {
    pub fn show(&self, link: Link) {
        self.0.send(Message::Show(link)).ok();
    }

    /// For what the engine does not report: a tick that the user toggled, or a dismissed notification.
    pub fn redraw(&self) {
        self.0.send(Message::Redraw).ok();
    }

    /// An app that has been replaced waits for this to restart.
    pub fn note_closed_window(&self) {
        self.0.send(Message::Wake).ok();
    }
}

/// Whether an upgrade has brought a newer engine, and put another app in the place of this one.
fn is_replaced(link: &Link, (stamp_at_start, path): &(String, PathBuf)) -> bool {
    link.update().is_some_and(|update| is_older_than(&update.status.version))
        && path.exists()
        && stamp(path) != *stamp_at_start
}

pub fn start(app: AppHandle, mut tray: Tray) -> Presenter {
    let (sender, messages) = mpsc::channel();
    let binary = env::current_exe().map(|path| (stamp(&path), path)).unwrap_or_default();
    thread::spawn(move || {
        let (mut link, mut notifications) = (Link::default(), Notifications::new(app.clone()));
        loop {
            if is_replaced(&link, &binary) && app.webview_windows().is_empty() {
                app.restart();
            }
            notifications.show(&link);
            if let Err(error) = tray.show(&app, &link) {
                eprintln!("taffrail-app: cannot update the tray: {error}");
            }
            let is_counting = link.update().is_some_and(|update| update.controls.trusts_at(Time::now()));
            match messages.recv_timeout(if is_counting { COUNTDOWN_STEP } else { Time::DAY }) {
                Ok(Message::Show(next)) if next != link => {
                    link = next;
                    app.state::<Current>().0.lock().clone_from(&link);
                    app.emit("link", &link).ok();
                }
                Ok(Message::Redraw) => tray.forget_menu(),
                Ok(Message::Show(_) | Message::Wake) | Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return,
            }
        }
    });
    Presenter(sender)
}
