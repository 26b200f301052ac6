//! The window is made when it is wanted and freed when it is closed.

use tauri::{AppHandle, Emitter, Manager, Url, WebviewUrl, WebviewWindowBuilder};

pub const INBOX: &str = "/inbox";
const LABEL: &str = "main";

/// `route` is a screen of the frontend, with its query.
pub fn open(app: &AppHandle, route: &str) {
    let opened = match app.get_webview_window(LABEL) {
        Some(window) => {
            window.emit("navigate", route).and_then(|()| window.unminimize()).and_then(|()| window.set_focus())
        }
        None => WebviewWindowBuilder::new(app, LABEL, WebviewUrl::App(format!("index.html#{route}").into()))
            .title("Taffrail")
            .inner_size(1180.0, 780.0)
            .min_inner_size(860.0, 560.0)
            .on_navigation(is_own_page)
            .build()
            .map(drop),
    };
    if let Err(error) = opened {
        eprintln!("taffrail-app: cannot open the window: {error}");
    }
}

pub fn is_open(app: &AppHandle) -> bool {
    app.get_webview_window(LABEL).is_some()
}

fn is_own_page(url: &Url) -> bool {
    url.scheme() == "tauri" || url.host_str() == Some("tauri.localhost")
}

/// With no graphics card, WebKitGTK composites through software OpenGL, and scrolls four times slower than without.
/// Call this before any thread is started.
pub fn choose_renderer() {
    const VARIABLE: &str = "WEBKIT_DISABLE_COMPOSITING_MODE";
    let mut devices = std::fs::read_dir("/dev/dri").into_iter().flatten().flatten();
    let has_card = devices.any(|device| device.file_name().to_string_lossy().starts_with("renderD"));
    if cfg!(target_os = "linux") && !has_card && std::env::var_os(VARIABLE).is_none() {
        // SAFETY: the process has only this thread so far.
        unsafe { std::env::set_var(VARIABLE, "1") };
    }
}
