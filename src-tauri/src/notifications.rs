//! Native notifications. Only a button approves: dismissing, a time-out or an error never does.

use std::{
    collections::{HashMap, HashSet},
    thread,
};

use notify_rust::Timeout;
use taffrail_model::{
    Answer, Approval, Channel, Time, Undoable,
    text::{clip, count},
};
use tauri::{AppHandle, Manager};
use tokio::sync::oneshot;

use crate::{
    commands::{answer, undo},
    link::Link,
    presenter::Presenter,
    window, wording,
};

/// The rest of a burst is one notification that leads to the window.
const MAX_SHOWN: usize = 3;
const APPROVE: &str = "approve";
const DENY: &str = "deny";
const DROP_ORDER: &str = "drop-order";
const OPEN: &str = "open";
const UNDO: &str = "undo";

/// A notification on the screen. Dropping this takes it down.
type Shown = oneshot::Sender<()>;

pub struct Notifications {
    app: AppHandle,
    started_at: Time,
    /// By request. One that the user dismissed stays here, so that it is not shown again.
    requests: HashMap<String, Shown>,
    overflow: Option<Shown>,
    told: HashSet<String>,
}

impl Notifications {
    pub fn new(app: AppHandle) -> Self {
        Self { app, started_at: Time::now(), requests: HashMap::new(), overflow: None, told: HashSet::new() }
    }

    pub fn show(&mut self, link: &Link) {
        // A restart of the engine withdraws nothing.
        if *link == Link::Connecting {
            return;
        }
        let mut waiting = link.waiting();
        waiting.retain(|approval| approval.notify);
        self.requests.retain(|id, _| waiting.iter().any(|approval| approval.id == *id));
        waiting.retain(|approval| !self.requests.contains_key(&approval.id));
        let room = MAX_SHOWN.saturating_sub(self.requests.values().filter(|shown| !shown.is_closed()).count());
        for approval in waiting.iter().take(room) {
            self.requests.insert(approval.id.clone(), self.ask(approval));
        }
        match waiting.len().saturating_sub(room) {
            0 => self.overflow = None,
            more if self.overflow.is_none() => {
                let body = format!("At least {} waiting.", count(more, "more request is", "more requests are"));
                self.overflow = Some(self.post("Taffrail".to_owned(), body, vec![(OPEN, "Open")], None));
            }
            _ => {}
        }
        let alerts = link.update().into_iter().flat_map(|update| &update.alerts);
        for alert in alerts.filter(|alert| alert.at >= self.started_at && self.told.insert(alert.id.clone())) {
            match alert.undo.clone() {
                Some(call) => offer_undo(self.app.clone(), alert.text.clone(), call),
                None => inform(alert.text.clone()),
            }
        }
    }

    fn ask(&self, approval: &Approval) -> Shown {
        let (subject, is_whole) = wording::subject(approval, wording::NOTIFICATION_CHARACTERS);
        let warning = if is_whole { "" } else { "\nToo long to show whole: open the window to read it and approve." };
        let body = format!("{subject}{warning}\n{}", clip(&approval.question, 400));
        // Deny comes first: on macOS, a click on the list of actions gives the first.
        let others: &[_] = match (is_whole, &approval.order_id) {
            (false, _) => &[(OPEN, "Open")],
            (true, None) => &[(APPROVE, "Approve")],
            (true, Some(_)) => &[(APPROVE, "Approve once"), (DROP_ORDER, "Drop this order")],
        };
        let actions = [&[(DENY, "Deny")], others].concat();
        self.post(wording::title(approval), body, actions, Some(approval.id.clone()))
    }

    fn post(
        &self,
        title: String,
        body: String,
        actions: Vec<(&'static str, &'static str)>,
        request: Option<String>,
    ) -> Shown {
        let (app, (shown, mut withdrawn)) = (self.app.clone(), oneshot::channel());
        thread::spawn(move || {
            let (mut notification, has_buttons) = platform::prepare(&title, &body);
            for (id, label) in actions {
                notification.action(id, label);
            }
            let route =
                request.as_ref().map_or_else(|| window::INBOX.to_owned(), |id| format!("{}?id={id}", window::INBOX));
            // Without buttons, the window is the one way to answer that every desktop has.
            if !has_buttons && !window::is_open(&app) {
                window::open(&app, &route);
            }
            let chosen = platform::wait(notification.timeout(Timeout::Never), &mut withdrawn);
            drop(withdrawn);
            match (chosen.as_deref(), request) {
                (Some(APPROVE), Some(id)) => answer(&app, id, Answer::Approve, Channel::Notification),
                (Some(DROP_ORDER), Some(id)) => answer(&app, id, Answer::DropOrder, Channel::Notification),
                (Some(DENY), Some(id)) => {
                    answer(&app, id, Answer::Deny { reason: String::new() }, Channel::Notification)
                }
                (Some(OPEN), _) => window::open(&app, &route),
                _ => app.try_state::<Presenter>().iter().for_each(|presenter| presenter.redraw()),
            }
        });
        shown
    }
}

/// It stays until it is answered or dismissed, since the user may be away.
fn offer_undo(app: AppHandle, text: String, call: Undoable) {
    thread::spawn(move || {
        let (mut notification, has_buttons) = platform::prepare("Taffrail saved what a call destroyed", &text);
        if !has_buttons {
            return inform(format!("{text} To bring it back: taffrail undo {}", call.receipt_id));
        }
        let (_shown, mut withdrawn) = oneshot::channel();
        notification.action(OPEN, "Show").action(UNDO, "Undo").timeout(Timeout::Never);
        let chosen = platform::wait(&mut notification, &mut withdrawn);
        if chosen.as_deref() == Some(OPEN) || chosen.as_deref() == Some(UNDO) && !undo(&app, &call) {
            window::open(&app, &format!("/undo?undo={}&project={}", call.receipt_id, call.project_id));
        }
    });
}

pub fn inform(text: String) {
    thread::spawn(move || platform::prepare("Taffrail", &text).0.show().map(drop));
}

#[cfg(all(unix, not(target_os = "macos")))]
mod platform {
    use notify_rust::{Notification, NotificationResponse, Urgency};
    use tokio::sync::oneshot::Receiver;

    use crate::wording::escape_markup;

    /// Also says whether the server offers buttons.
    pub fn prepare(title: &str, body: &str) -> (Notification, bool) {
        let capabilities = notify_rust::get_capabilities().unwrap_or_default();
        let has = |name: &str| capabilities.iter().any(|capability| capability == name);
        let body = if has("body-markup") { escape_markup(body) } else { body.to_owned() };
        let mut notification = Notification::new();
        notification.appname("Taffrail").summary(title).body(&body).icon("dialog-question");
        (notification, has("actions"))
    }

    /// The action that was chosen, unless the notification was dismissed or withdrawn.
    pub fn wait(notification: &mut Notification, withdrawn: &mut Receiver<()>) -> Option<String> {
        let handle = notification.urgency(Urgency::Critical).show().ok()?;
        let mut chosen = None;
        tauri::async_runtime::block_on(async {
            let note = |response: &NotificationResponse| {
                if let NotificationResponse::Action(action) = response {
                    chosen = Some(action.clone());
                }
            };
            tokio::select! {
                () = handle.wait_for_action_async(note) => {}
                _ = withdrawn => {}
            }
            handle.close_async().await;
        });
        chosen
    }
}

#[cfg(any(windows, target_os = "macos"))]
mod platform {
    use notify_rust::Notification;
    use tokio::sync::oneshot::Receiver;

    /// As in `tauri.conf.json`. The system knows it only once a package has installed the app.
    const IDENTIFIER: &str = "dev.taffrail.tray";

    pub fn prepare(title: &str, body: &str) -> (Notification, bool) {
        let mut notification = Notification::new();
        notification.appname("Taffrail").summary(title).body(body);
        let binary = std::env::current_exe().unwrap_or_default();
        #[cfg(windows)]
        if binary.with_file_name("uninstall.exe").exists() {
            notification.app_id(IDENTIFIER);
        }
        #[cfg(target_os = "macos")]
        {
            // Left unset, the library asks the user which application to post as.
            let is_bundled = binary.parent().is_some_and(|folder| folder.ends_with("Contents/MacOS"));
            notify_rust::set_application(if is_bundled { IDENTIFIER } else { "com.apple.Terminal" }).ok();
        }
        (notification, true)
    }

    /// A notification cannot be taken down here. A late answer is refused by the engine.
    pub fn wait(notification: &mut Notification, _withdrawn: &mut Receiver<()>) -> Option<String> {
        let mut chosen = None;
        // Any other toast goes away unanswered.
        #[cfg(windows)]
        notification.urgency(notify_rust::Urgency::Critical);
        notification.show().ok()?.wait_for_action(|action: &str| chosen = Some(action.to_owned()));
        chosen
    }
}
