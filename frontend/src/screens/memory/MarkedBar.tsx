/** Forgetting, restoring, merging and relating the memories that are marked. */
import { useQuery } from "@tanstack/react-query";
import { X } from "lucide-react";
import { useState } from "react";

import type { Memory, RelationType } from "../../bindings";
import { call } from "../../engine/commands";
import { useAction, useChange } from "../../engine/queries";
import { setQuery } from "../../shell/route";
import { count, number } from "../../text/format";
import { Button } from "../../ui/Button";
import { Field, Select } from "../../ui/Fields";
import { FormDialog } from "../../ui/FormDialog";
import { PageText } from "../../ui/PageText";
import { forgetAll, restoreAll } from "./forgetting";
import { isRestorable, RELATIONS } from "./kinds";

const MOST_MERGED = 50;

interface Props {
  project: string;
  marked: Memory[];
  onClear: () => void;
}

type DialogProps = Props & { onClose: () => void };

const memories = (amount: number) => count(amount, "memory", "memories");

export function MarkedBar({ onUnmark, ...props }: Props & { onUnmark: (ids: string[]) => void }) {
  const { project, marked } = props;
  const amount = marked.length;
  const restoring = marked.every(isRestorable);
  const [dialog, setDialog] = useState<"merge" | "relate">();
  const onClose = () => setDialog(undefined);
  const change = useAction((ids: string[]) => (restoring ? restoreAll : forgetAll)(ids, project, memories), {
    onSuccess: onUnmark,
  });
  return (
    <div className="marked-bar row wrap">
      <span className="grow">{amount === 1 ? "Mark another: Ctrl-click, or Space" : `${number(amount)} marked`}</span>
      {!restoring && amount === 2 && <Button onClick={() => setDialog("relate")}>Relate</Button>}
      {!restoring && amount >= 2 && amount <= MOST_MERGED && <Button onClick={() => setDialog("merge")}>Merge</Button>}
      <Button disabled={change.isPending} onClick={() => change.mutate(marked.map(({ id }) => id))}>
        {restoring ? "Restore" : "Forget"} {number(amount)}
      </Button>
      <Button tone="quiet" icon={X} aria-label="Clear the marks" onClick={props.onClear} />
      {dialog && <PresentVersions {...props} dialog={dialog} onClose={onClose} />}
    </div>
  );
}

async function presentVersion(id: string, project: string): Promise<Memory> {
  const { memory } = await call("memory.get", { id }, project);
  return memory.superseded_by ? presentVersion(memory.superseded_by, project) : memory;
}

/** A memory may have been edited since it was marked, and a merge of its old text would take the edit back. */
function PresentVersions({ dialog, ...props }: DialogProps & { dialog: "merge" | "relate" }) {
  const ids = props.marked.map(({ id }) => id);
  const { data, error } = useQuery({
    queryKey: ["memory.present", props.project, ids],
    queryFn: () => Promise.all(ids.map((id) => presentVersion(id, props.project))),
    staleTime: "static",
    gcTime: 0,
  });
  if (!data && !error) return null;
  const marked = [...new Map(data?.map((memory) => [memory.id, memory])).values()];
  if (marked.length < 2) {
    const description = error ? "They could not be read." : "They are versions of one memory.";
    return <FormDialog title="The marked memories" description={description} error={error} onClose={props.onClose} />;
  }
  return dialog === "merge" ? <MergeDialog {...props} marked={marked} /> : <RelateDialog {...props} marked={marked} />;
}

function MergeDialog({ project, marked, onClear, onClose }: DialogProps) {
  const [content, setContent] = useState(marked.map(({ text }) => text).join("\n"));
  const merge = useChange("memory.merge", project, {
    showsError: true,
    onSuccess: ({ id }) => {
      onClear();
      setQuery({ id });
    },
  });
  return (
    <FormDialog
      title={`Merge ${marked.length} memories`}
      description="One memory with this text replaces them."
      action="Merge memories"
      disabled={!content.trim() || merge.isPending}
      error={merge.error}
      onSubmit={() => merge.mutate({ ids: marked.map(({ id }) => id), content })}
      onClose={onClose}
    >
      <Field label="Merged text">
        {(id) => <textarea id={id} rows={8} value={content} onChange={(event) => setContent(event.target.value)} />}
      </Field>
    </FormDialog>
  );
}

function RelateDialog({ project, marked: [source, target], onClear, onClose }: DialogProps) {
  const [type, setType] = useState<RelationType>("relates_to");
  const relate = useChange("memory.relate", project, { showsError: true, onSuccess: onClear });
  if (!source || !target) return null;
  return (
    <FormDialog
      title="Relate two memories"
      description="Relations show in the graph, and agents can follow them."
      action="Relate memories"
      disabled={relate.isPending}
      error={relate.error}
      onSubmit={() => relate.mutate({ source_id: source.id, target_id: target.id, relation_type: type, weight: 0.5 })}
      onClose={onClose}
    >
      <div className="note">
        <PageText markdown={source.text} />
      </div>
      <Select aria-label="Relation" value={type} options={RELATIONS} onChange={setType} />
      <div className="note">
        <PageText markdown={target.text} />
      </div>
    </FormDialog>
  );
}
