import { useQuery } from "@tanstack/react-query";
import { FileClock, SearchX } from "lucide-react";
import { useState } from "react";

import type { Version } from "../../bindings";
import { call, expandHome } from "../../engine/commands";
import { LIVE } from "../../engine/queries";
import { useCheckout } from "../../shell/checkout";
import { setQuery, useQueryValue } from "../../shell/route";
import { bytes, count, label, moment } from "../../text/format";
import { Button } from "../../ui/Button";
import { Pane, Section } from "../../ui/Layout";
import { Literal } from "../../ui/Literal";
import { Empty, Loaded } from "../../ui/States";
import { CopyDialog } from "./CopyDialog";
import { openUndo } from "./ways";

export function Versions({ project }: { project: string }) {
  const path = useQueryValue("path") ?? "";
  const [draft, setDraft] = useState({ over: path, text: path });
  // A link to another file replaces what was typed.
  const typed = draft.over === path ? draft.text : path;
  return (
    <>
      <form
        className="toolbar"
        onSubmit={(event) => {
          event.preventDefault();
          setQuery({ path: typed.trim() || null });
        }}
      >
        <input
          className="mono grow"
          aria-label="Path of a file"
          placeholder="notes/ideas.md"
          spellCheck={false}
          value={typed}
          onChange={(event) => setDraft({ over: path, text: event.target.value })}
        />
        <Button type="submit">Find versions</Button>
      </form>
      {path ? (
        <VersionList key={path} project={project} asked={path} />
      ) : (
        <Empty icon={FileClock} title="Find an earlier version of a file">
          Type its path, absolute or relative to the project’s folder. The file need not exist any more.
        </Empty>
      )}
    </>
  );
}

function VersionList({ project, asked }: { project: string; asked: string }) {
  const checkout = useCheckout();
  const query = useQuery({
    queryKey: ["undo.versions", project, asked, checkout],
    queryFn: async () => call("undo.versions", { path: await expandHome(asked) }, project, checkout),
    ...LIVE,
  });
  const [copying, setCopying] = useState<Version>();
  return (
    <Loaded query={query}>
      {({ path, versions }) => {
        const name = (
          <code>
            <Literal text={path} />
          </code>
        );
        return versions.length === 0 ? (
          <Empty icon={SearchX} title="No earlier version">
            No saved step has changed or removed a file at {name}
          </Empty>
        ) : (
          <Pane label="Versions" className="sheet narrow">
            <Section title={count(versions.length, "earlier version")} hint={name}>
              <ul className="items">
                {versions.map((version) => (
                  <VersionRow key={version.step_id} path={path} version={version} onCopy={() => setCopying(version)} />
                ))}
              </ul>
            </Section>
            {copying && (
              <CopyDialog project={project} path={path} version={copying} onClose={() => setCopying(undefined)} />
            )}
          </Pane>
        );
      }}
    </Loaded>
  );
}

function VersionRow({ path, version, onCopy }: { path: string; version: Version; onCopy: () => void }) {
  const { step_id, written_at, replaced_at, size, fate, summary } = version;
  return (
    <li>
      <div className="grow">
        Written {moment(written_at)} <span className="muted">· {bytes(size)}</span>
        <small className="muted two-lines">
          {label(fate)} {moment(replaced_at)}
          {summary && " · "}
          <code>
            <Literal text={summary} />
          </code>
        </small>
      </div>
      <Button tone="quiet" onClick={onCopy}>
        Save a copy
      </Button>
      <Button onClick={() => openUndo(step_id, "version", path)}>Restore</Button>
    </li>
  );
}
