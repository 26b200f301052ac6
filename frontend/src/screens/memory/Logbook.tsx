import { useQuery } from "@tanstack/react-query";
import { NotebookText, Pencil } from "lucide-react";
import { useState } from "react";

import type { LayerEntry } from "../../bindings";
import { call } from "../../engine/commands";
import { callQuery, SLOW } from "../../engine/queries";
import { useCheckedSave } from "../../engine/useCheckedSave";
import { label, moment } from "../../text/format";
import { Button } from "../../ui/Button";
import { ChangedElsewhere } from "../../ui/ChangedElsewhere";
import { Field } from "../../ui/Fields";
import { FormDialog } from "../../ui/FormDialog";
import { Pane } from "../../ui/Layout";
import { PageText } from "../../ui/PageText";
import { Empty, Loaded } from "../../ui/States";
import { VirtualList } from "../../ui/VirtualList";

const OVERVIEW: LayerEntry = { layer: "overview", name: "", title: "Project overview", at: null };
const LOGBOOK: LayerEntry = { layer: "logbook", name: "", title: "Logbook", at: null };
const HINTS: Partial<Record<string, string>> = { overview: "Told to every session", logbook: "What was done, by date" };

export function Logbook({ project }: { project: string }) {
  const query = useQuery({ ...callQuery("layers.list", {}, project), ...SLOW });
  const [shown, setShown] = useState(OVERVIEW);
  return (
    <Loaded query={query}>
      {({ layers }) => {
        const entries = [
          OVERVIEW,
          LOGBOOK,
          ...layers.filter(({ layer }) => layer !== "overview" && layer !== "logbook"),
        ];
        return (
          <div className="split logbook">
            <VirtualList
              label="Pages"
              count={entries.length}
              rowHeight={54}
              selected={entries.findIndex(({ layer, name }) => layer === shown.layer && name === shown.name)}
              onSelect={(index) => setShown(entries[index] ?? OVERVIEW)}
            >
              {(index) => <PageRow entry={entries[index] ?? OVERVIEW} />}
            </VirtualList>
            <Page key={shown.layer + shown.name} project={project} entry={shown} />
          </div>
        );
      }}
    </Loaded>
  );
}

function PageRow({ entry: { layer, name, title, at } }: { entry: LayerEntry }) {
  return (
    <div className="list-row">
      <span className="clip">{title || name}</span>
      <small className="muted clip">
        {HINTS[layer] ?? [label(layer), at && moment(at)].filter(Boolean).join(" · ")}
      </small>
    </div>
  );
}

function Page({ project, entry: { layer, name } }: { project: string; entry: LayerEntry }) {
  const query = useQuery({ ...callQuery("layers.read", { layer, name: name || null }, project), ...SLOW });
  const [isEditing, setEditing] = useState(false);
  const edit = layer === "overview" && (
    <Button icon={Pencil} onClick={() => setEditing(true)}>
      Edit overview
    </Button>
  );
  return (
    <Pane label="Page" className="sheet stack">
      <Loaded query={query}>
        {({ markdown }) =>
          markdown.trim() ? (
            <>
              {edit && <div className="row end">{edit}</div>}
              <PageText markdown={markdown} />
            </>
          ) : (
            <Empty icon={NotebookText} title="This page is blank" action={edit}>
              {edit ? "Say what the project is and how to work in it." : "It fills as sessions are captured."}
            </Empty>
          )
        }
      </Loaded>
      {isEditing && (
        <OverviewDialog project={project} opened={query.data?.markdown ?? ""} onClose={() => setEditing(false)} />
      )}
    </Pane>
  );
}

function OverviewDialog({ project, opened, onClose }: { project: string; opened: string; onClose: () => void }) {
  const [draft, setDraft] = useState(opened);
  const write = useCheckedSave({
    opened,
    read: async () => (await call("layers.read", { layer: "overview", name: null }, project)).markdown,
    save: (markdown: string) => call("layers.overview", { markdown }, project),
    onSaved: onClose,
  });
  return (
    <FormDialog
      title="Project overview"
      description="Agents are told this at the start of every session, so keep it short."
      action="Save overview"
      disabled={write.disabled}
      error={write.error}
      onSubmit={() => write.mutate(draft)}
      onClose={onClose}
    >
      <Field label="Overview">
        {(id) => <textarea id={id} rows={14} value={draft} onChange={(event) => setDraft(event.target.value)} />}
      </Field>
      <ChangedElsewhere save={write} consent="Replace that with mine">
        <p className="prose">{write.value.trim() || "Blank."}</p>
      </ChangedElsewhere>
    </FormDialog>
  );
}
