//! The tray's icon and menu, both derived from the engine's state.

use serde::{Deserialize, Serialize};
use serde_json::Map;
use taffrail_client::Client;
use taffrail_model::{
    Answer, Channel, GetStatus, Halt, ListProjects, Release, SetConfig, SetControls, Time, Update,
    text::{clip, count, visible},
};
use tauri::{
    AppHandle, Manager,
    image::Image,
    menu::{CheckMenuItem, IsMenuItem, Menu, MenuItem, PredefinedMenuItem, Submenu},
    tray::{TrayIcon, TrayIconBuilder},
};

use crate::{commands, link::Link, login, notifications, presenter::Presenter, window, wording};

const MAX_REQUESTS: usize = 5;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Mood {
    Idle,
    Waiting,
    Trouble,
}

impl Mood {
    fn of(link: &Link) -> Self {
        match link.update() {
            _ if !link.waiting().is_empty() => Self::Waiting,
            Some(update) if update.status.problems.is_empty() && !update.status.off => Self::Idle,
            _ => Self::Trouble,
        }
    }

    fn icon(self) -> Image<'static> {
        match self {
            Self::Idle => tauri::include_image!("../icons/tray-idle.png"),
            Self::Waiting => tauri::include_image!("../icons/tray-waiting.png"),
            Self::Trouble => tauri::include_image!("../icons/tray-trouble.png"),
        }
    }
}

/// An item's id is its action, so a click on a menu that has since changed cannot reach another request.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
enum Action {
    Approve(String),
    Deny(String),
    Open(String),
    UndoLatest,
    Halt,
    Release,
    Trust(bool),
    Preset(String),
    PauseCapture(bool),
    StartAtLogin(bool),
    StartEngine,
    Quit,
}

#[derive(Debug, Clone, PartialEq)]
enum Entry {
    Label(String),
    Item(String, Action),
    Tick(String, bool, Action),
    Group(String, Vec<Entry>),
    Separator,
}

pub struct Tray {
    icon: TrayIcon,
    menu: Menu<tauri::Wry>,
    mood: Mood,
    entries: Vec<Entry>,
}

pub fn create(app: &AppHandle) -> tauri::Result<Tray> {
    let on_click = |app: &AppHandle, event: tauri::menu::MenuEvent| {
        if let Ok(action) = serde_json::from_str::<Action>(event.id().as_ref()) {
            let app = app.clone();
            std::thread::spawn(move || perform(&app, action));
        }
    };
    let menu = Menu::with_items(app, &[&MenuItem::new(app, "Starting…", false, None::<&str>)?])?;
    let icon = TrayIconBuilder::new()
        .icon(Mood::Idle.icon())
        .tooltip("Taffrail")
        .menu(&menu)
        .on_menu_event(on_click)
        .build(app)?;
    Ok(Tray { icon, menu, mood: Mood::Idle, entries: vec![] })
}

impl Tray {
    pub fn forget_menu(&mut self) {
        self.entries.clear();
    }

    pub fn show(&mut self, app: &AppHandle, link: &Link) -> tauri::Result<()> {
        let (mood, entries) = (
            if *link == Link::Connecting && self.mood == Mood::Idle { Mood::Idle } else { Mood::of(link) },
            entries(link),
        );
        if mood != self.mood {
            self.icon.set_icon(Some(mood.icon()))?;
            self.mood = mood;
        }
        if entries != self.entries {
            // In place, and only what differs: some panels crash when a whole menu is swapped under them.
            let shown = self.menu.items()?.len();
            let same_start = entries.iter().zip(&self.entries).take_while(|(new, old)| new == old).count();
            let ends = entries[same_start..].iter().rev().zip(self.entries[same_start..].iter().rev());
            let same_end = ends.take_while(|(new, old)| new == old).count();
            let items = build(app, &entries[same_start..entries.len() - same_end])?;
            self.menu.insert_items(&items.iter().map(AsRef::as_ref).collect::<Vec<_>>(), same_start)?;
            (same_start..shown - same_end).try_for_each(|_| self.menu.remove_at(same_start + items.len()).map(drop))?;
            self.entries = entries;
        }
        Ok(())
    }
}

fn entries(link: &Link) -> Vec<Entry> {
    let item = |label: &str, action| Entry::Item(label.to_owned(), action);
    let mut entries = match link {
        Link::Connected { update } => [requests(link), problems(update), controls(update)].concat(),
        Link::Connecting => vec![Entry::Label("Starting the engine…".to_owned())],
        Link::Stopped => {
            vec![Entry::Label("The engine is stopped".to_owned()), item("Start the engine", Action::StartEngine)]
        }
        Link::Failed { error } => vec![
            Entry::Label(clip(&visible(error), wording::MENU_CHARACTERS)),
            advice(),
            item("Start the engine", Action::StartEngine),
        ],
    };
    let starts_at_login = login::is_enabled().unwrap_or_default();
    entries.extend([
        Entry::Tick("Start at login".to_owned(), starts_at_login, Action::StartAtLogin(!starts_at_login)),
        Entry::Separator,
        item("Open Taffrail", Action::Open(window::INBOX.to_owned())),
        item("Quit", Action::Quit),
    ]);
    entries
}

fn requests(link: &Link) -> Vec<Entry> {
    let waiting = link.waiting();
    let mut entries = vec![];
    for approval in waiting.iter().take(MAX_REQUESTS) {
        let (subject, is_whole) = wording::subject(approval, wording::MENU_CHARACTERS);
        let in_window = || {
            Entry::Item(
                "Read it whole, to approve…".to_owned(),
                Action::Open(format!("{}?id={}", window::INBOX, approval.id)),
            )
        };
        entries.extend([
            Entry::Label(format!("{}: {subject}", clip(&visible(&approval.project.name), 24))),
            Entry::Item("Deny".to_owned(), Action::Deny(approval.id.clone())),
            if is_whole {
                Entry::Item("Approve".to_owned(), Action::Approve(approval.id.clone()))
            } else {
                in_window()
            },
            Entry::Separator,
        ]);
    }
    match waiting.len() {
        0 => entries.extend([Entry::Label("Nothing is waiting".to_owned()), Entry::Separator]),
        all if all > MAX_REQUESTS => {
            let more = count(all - MAX_REQUESTS, "more request…", "more requests…");
            entries.extend([Entry::Item(more, Action::Open(window::INBOX.to_owned())), Entry::Separator]);
        }
        _ => {}
    }
    entries
}

fn problems(update: &Update) -> Vec<Entry> {
    let status = &update.status;
    let off = status.off.then_some("Taffrail is off: run `taffrail on`");
    let unconnected = (!status.connected).then_some("No agent is connected: run `taffrail setup`");
    let texts = off.into_iter().chain(unconnected).chain(status.problems.iter().map(String::as_str));
    let item = |text| Entry::Item(clip(&visible(text), wording::MENU_CHARACTERS), Action::Open("/settings".to_owned()));
    texts.map(item).chain((!status.problems.is_empty()).then(advice)).collect()
}

/// A menu has no room for a remedy.
fn advice() -> Entry {
    Entry::Label("Run `taffrail doctor` for the remedy".to_owned())
}

fn controls(update: &Update) -> Vec<Entry> {
    let left = update.controls.trust_until.map(|until| until.since(Time::now())).filter(|left| !left.is_zero());
    let trust = left.map_or_else(
        || "Trust mode".to_owned(),
        |left| format!("Trust mode ({} min left)", left.as_secs().div_ceil(60)),
    );
    let preset = |label: &str| {
        Entry::Tick(label.to_owned(), label.eq_ignore_ascii_case(&update.preset), Action::Preset(label.to_lowercase()))
    };
    let is_paused = update.controls.capture_paused;
    let release = Entry::Item("Lift the holds".to_owned(), Action::Release);
    let mut entries = vec![
        Entry::Item("Emergency stop".to_owned(), Action::Halt),
        Entry::Item("Undo the last change…".to_owned(), Action::UndoLatest),
        Entry::Tick(trust, left.is_some(), Action::Trust(left.is_none())),
        Entry::Group("Preset".to_owned(), ["Strict", "Conservative", "Relaxed"].map(preset).to_vec()),
        Entry::Tick("Pause capture".to_owned(), is_paused, Action::PauseCapture(!is_paused)),
    ];
    entries.splice(1..1, (!update.controls.holds.is_empty()).then_some(release));
    entries
}

fn build(app: &AppHandle, entries: &[Entry]) -> tauri::Result<Vec<Box<dyn IsMenuItem<tauri::Wry>>>> {
    // A single ampersand would mark a shortcut key and vanish.
    let text = |label: &str| label.replace('&', "&&");
    let no_shortcut = None::<&str>;
    let build_one = |entry: &Entry| -> tauri::Result<Box<dyn IsMenuItem<tauri::Wry>>> {
        Ok(match entry {
            Entry::Label(label) => Box::new(MenuItem::new(app, text(label), false, no_shortcut)?),
            Entry::Item(label, action) => {
                Box::new(MenuItem::with_id(app, serde_json::to_string(action)?, text(label), true, no_shortcut)?)
            }
            Entry::Tick(label, is_on, action) => Box::new(CheckMenuItem::with_id(
                app,
                serde_json::to_string(action)?,
                text(label),
                true,
                *is_on,
                no_shortcut,
            )?),
            Entry::Group(label, inner) => Box::new(Submenu::with_items(
                app,
                label,
                true,
                &build(app, inner)?.iter().map(AsRef::as_ref).collect::<Vec<_>>(),
            )?),
            Entry::Separator => Box::new(PredefinedMenuItem::separator(app)?),
        })
    };
    entries.iter().map(build_one).collect()
}

fn perform(app: &AppHandle, action: Action) {
    if let Err(error) = try_to(app, action) {
        notifications::inform(error.to_string());
    }
    // The menu has toggled its own tick, whether or not the change was made.
    app.try_state::<Presenter>().iter().for_each(|presenter| presenter.redraw());
}

fn try_to(app: &AppHandle, action: Action) -> Result<(), Box<dyn std::error::Error>> {
    let client = app.state::<Client>();
    match action {
        Action::Approve(id) => commands::answer(app, id, Answer::Approve, Channel::Tray),
        Action::Deny(id) => commands::answer(app, id, Answer::Deny { reason: String::new() }, Channel::Tray),
        Action::Open(route) => window::open(app, &route),
        Action::UndoLatest => {
            let latest =
                client.call(&ListProjects {})?.projects.into_iter().next().ok_or("There is nothing to undo.")?;
            window::open(app, &format!("/activity?undo=latest&project={}", latest.id));
        }
        Action::Halt if client.call(&Halt::default())?.holds.is_empty() => return Err("No session is live.".into()),
        Action::Halt => {
            notifications::inform("Emergency stop: live sessions can change nothing until your next prompt.".to_owned())
        }
        Action::Release => drop(client.call(&Release::default())?),
        Action::Trust(on) => {
            let configured = client.call(&taffrail_model::GetConfig {})?.effective["guard"]["trustMinutes"].take();
            client.call(&SetControls {
                trust_minutes: Some(if on { serde_json::from_value(configured)? } else { 0 }),
                ..SetControls::default()
            })?;
        }
        Action::Preset(name) => drop(
            client
                .call(&SetConfig { expected: None, changes: Map::from_iter([("preset".to_owned(), name.into())]) })?,
        ),
        Action::PauseCapture(paused) => {
            drop(client.call(&SetControls { capture_paused: Some(paused), ..SetControls::default() })?)
        }
        Action::StartAtLogin(enabled) => login::set(enabled)?,
        Action::StartEngine => drop(client.call(&GetStatus {})?),
        Action::Quit => app.exit(0),
    }
    Ok(())
}
