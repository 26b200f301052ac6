//! Each target hands any bytes to one reader, which must neither panic nor hang. No command is ever run.

use std::{
    fs,
    path::{Path, PathBuf},
};

use serde_json::{Value, json};
use taffrail_agents::{DEFAULT as AGENT, transcript};
use taffrail_config::Condition;
use taffrail_guard::{Facts, FileKind, Scene};
use taffrail_ipc::frame::{self, RequestFrame};
use taffrail_model::{AppendDocument, CheckCall, HookEvent, SearchMemory};
use taffrail_workflow::Desk;

pub struct Target {
    pub name: &'static str,
    pub read: fn(&[u8]),
    /// Where mutation starts. What a fuzzer has found is added here, which makes it a test.
    pub samples: &'static [&'static str],
}

pub static TARGETS: [Target; 5] = [
    Target {
        name: "shell",
        read: shell,
        samples: &[
            "cd src && for f in *.ts; do rm -rf \"${f%.ts}\" $(cat x); done | tee -a ~/é",
            "git push -f origin +HEAD:main; git clean -fdx -- a; git stash drop 'stash@{1}'",
            "cat <<EOF | sudo -u x bash -c 'psql -c \"DROP TABLE a\"'\n$a `b`\nEOF",
            "find . -name '*.o' -exec mv {} /tmp \\; -print0 | xargs -0 -I% dd if=% of=/dev/sda",
            "powershell -c \"Remove-Item -Recurse $env:HOME\\a\"; cmd /c del /s a; tar xzf a -C b",
            "python3 -c \"import shutil; shutil.rmtree('a')\"; sed -i s/a/b/ $'\\x41'; taffrail doc verify p1",
        ],
    },
    Target {
        name: "transcript",
        read: row,
        samples: &[
            r#"{"type":"user","uuid":"a","timestamp":"2025-01-01T00:00:00Z","message":{"content":"<ide_x>é</ide_x> go"}}"#,
            r#"{"type":"user","message":{"content":[{"type":"tool_result","is_error":true,"content":"Exit code 1"}]}}"#,
            r#"{"type":"assistant","message":{"content":[{"type":"text","text":"password=<private>a</private>"}]}}"#,
            r#"{"type":"user","isCompactSummary":true,"message":{"content":"This session is being continued\nx"}}"#,
            r#"{"hook_event_name":"PostToolUse","tool_name":"Bash","tool_input":{"command":"ls"},"duration_ms":5}"#,
        ],
    },
    Target {
        name: "condition",
        read: condition,
        samples: &["args.command.includes('a\\'é') && !(args.a.b === -1.5 || args.force)", "args.a !== \"x\""],
    },
    Target {
        name: "frame",
        read: request,
        samples: &[
            r#"{"protocol":1,"version":"0.1.0","scope":{"folder":"/a"},"method":"m","params":{"query":"a","limit":1}}"#,
            r#"{"protocol":1,"version":"1","method":"m","params":{"origin":{"at":"2025-01-01T00:00:00Z"},"what":{"kind":"stopped"}}}"#,
        ],
    },
    Target {
        name: "document",
        read: document,
        samples: &[
            "# P001 - é\n\n- Status: draft\n- Related: D001\n\n## Verification\n\n```check\n# timeout: 5\nls\n```\n\n## Log\n",
            "\u{feff}---\r\nstatus: In Progress\r\n---\r\n# P001 - a\r\n~~~\r\n## Log\r\n~~~\r\n",
        ],
    },
];

/// A disk on which every path is a file.
struct AnyDisk;

impl Facts for AnyDisk {
    fn kind(&self, path: &Path) -> Option<FileKind> {
        Some(if path.extension().is_some() { FileKind::File } else { FileKind::Folder })
    }

    fn real(&self, path: &Path) -> PathBuf {
        path.to_owned()
    }

    fn glob(&self, folder: &Path, _: &str) -> Option<Vec<PathBuf>> {
        Some(vec![folder.join("a.txt")])
    }

    fn read(&self, _: &Path) -> Option<String> {
        None
    }

    fn is_build_output(&self, _: &Path) -> bool {
        false
    }

    fn branch(&self, _: &Path) -> Option<String> {
        None
    }
}

fn shell(bytes: &[u8]) {
    // The parser's time doubles with each open bracket. The hook's watchdog answers for such commands.
    const MOST_BRACKETS: usize = 10;
    let input = json!({"command": String::from_utf8_lossy(bytes)});
    if taffrail_guard::could_overflow(AGENT.call("Bash", input.clone()).action())
        || bytes.iter().filter(|byte| b"({[".contains(byte)).count() > MOST_BRACKETS
    {
        return;
    }
    let scene = Scene {
        project: "/home/dev/shop".into(),
        cwd: "/home/dev/shop".into(),
        home: "/home/dev".into(),
        taffrail_home: "/home/dev/.taffrail".into(),
        ..Scene::default()
    };
    for tool in ["Bash", "PowerShell"] {
        taffrail_guard::analyse(&AGENT.call(tool, input.clone()), &scene, &AnyDisk);
    }
}

fn row(bytes: &[u8]) {
    AGENT.read_event(bytes, &|_| None).ok();
    let rows = taffrail_agents::HISTORIES.iter().flat_map(|agent| agent.read_row(bytes)).flatten();
    for part in rows.flat_map(|row| row.parts) {
        if let transcript::Part::Prompt(text) | transcript::Part::Reply(text) = part {
            taffrail_model::prose::typed_blocks(&taffrail_redact::sanitise(&text));
        }
    }
}

fn condition(bytes: &[u8]) {
    if let Ok(condition) = String::from_utf8_lossy(bytes).parse::<Condition>() {
        condition.holds(&json!({"command": "make é", "a": {"b": [1]}, "force": true}));
    }
}

fn request(bytes: &[u8]) {
    let body = frame::read(&mut &bytes[..]).unwrap_or_else(|_| bytes.to_vec());
    let Ok(request) = serde_json::from_slice::<RequestFrame<Value>>(&body) else { return };
    let again = frame::encode(&request).expect("a small frame fits");
    assert_eq!(frame::read(&mut &again[..]).expect("a whole frame reads").len(), again.len() - 4);
    serde_json::from_value::<HookEvent>(request.params.clone()).ok();
    serde_json::from_value::<CheckCall>(request.params.clone()).ok();
    serde_json::from_value::<SearchMemory>(request.params).ok();
}

/// Whatever reads as a document keeps its status and its checks when any text is added to it.
fn document(bytes: &[u8]) {
    let root = tempfile::tempdir().expect("a temporary folder");
    let file = root.path().join(".taffrail/plan/P001-a.md");
    file.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(&file, bytes)).expect("it can be written");
    let desk = Desk::at(root.path().join(".taffrail"), root.path(), root.path().join("ids.json"));
    let Ok(before) = desk.get("P001") else { return };
    let addition = AppendDocument { id: before.id, text: String::from_utf8_lossy(bytes).into_owned(), section: None };
    if desk.append(&addition).is_ok() {
        let after = desk.get("P001").expect("it still reads");
        assert_eq!((after.status, after.checks), (before.status, before.checks));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_target_survives_its_samples_and_cuts_of_them() {
        let mut random = fastrand::Rng::with_seed(12);
        for target in &TARGETS {
            for sample in target.samples.iter().map(|sample| sample.as_bytes()) {
                (target.read)(sample);
                for _ in 0..30 {
                    let (start, end) = (random.usize(..=sample.len()), random.usize(..=sample.len()));
                    (target.read)(&[&sample[..start], &sample[end..]].concat());
                }
            }
        }
    }
}
