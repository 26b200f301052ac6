import type { Project, Protection, ProtectionState, Unprotected } from "../../bindings";
import { bytes, count } from "../../text/format";
import { Fact, Pane, Section } from "../../ui/Layout";
import { Literal } from "../../ui/Literal";
import { Databases } from "./Databases";
import { SkipSwitch } from "./SkipSwitch";

const STATES: Record<ProtectionState, { title: string; hint: string }> = {
  on: { title: "Checkpoints are on", hint: "The project’s files are saved before each call that may write." },
  off: { title: "Checkpoints are off", hint: "Nothing is saved here, so new changes cannot be undone." },
  not_started: { title: "Nothing is saved yet", hint: "Saving starts when an agent first works here." },
};

export function ProtectionPane({ project, protection }: { project: Project; protection: Protection }) {
  const { state, files, stored_bytes, unprotected, rebuilt } = protection;
  const folder = protection.worktree || project.folder;
  return (
    <Pane label="Protection" className="sheet sections narrow">
      <Section {...STATES[state]}>
        <dl className="facts">
          <Fact name="Folder">
            <code>
              <Literal text={folder} />
            </code>
          </Fact>
          {state === "on" && (
            <Fact name="Saved">
              {count(files, "file")}, {bytes(protection.bytes)}
            </Fact>
          )}
          <Fact name="Space on disk">{bytes(stored_bytes)} for all of this project’s checkpoints</Fact>
        </dl>
      </Section>
      {unprotected.length > 0 && (
        <Section title="Not protected" hint="If a call destroyed these now, an undo could not bring them back.">
          <ul className="items">
            {unprotected.map((it) => (
              <GapRow key={`${it.gap} ${it.path}`} unprotected={it} />
            ))}
          </ul>
        </Section>
      )}
      <Databases project={project.id} />
      {rebuilt.length > 0 && (
        <Section title="Left out" hint="A tool rebuilds these folders, so they are not saved.">
          <ul className="row wrap rebuilt">
            {rebuilt.map((path) => (
              <li key={path}>
                <code>
                  <Literal text={path} />
                </code>
              </li>
            ))}
          </ul>
        </Section>
      )}
      <SkipSwitch folder={folder} />
    </Pane>
  );
}

function GapRow({ unprotected }: { unprotected: Unprotected }) {
  const { path, why, remedy, files } = unprotected;
  return (
    <li>
      <div className="grow">
        <code>
          <Literal text={path} />
        </code>{" "}
        <span className="verdict warn">{why}</span>
        <small className="muted block">
          {remedy.split("`").map((piece, index) => (index % 2 ? <code key={index}>{piece}</code> : piece))}
        </small>
      </div>
      {files > 0 && (
        <span className="muted">
          {count(files, "file")}, {bytes(unprotected.bytes)}
        </span>
      )}
    </li>
  );
}
