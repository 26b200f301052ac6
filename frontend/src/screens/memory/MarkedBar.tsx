/** Merging and relating the memories that are marked. */
import { X } from "lucide-react";
import { useState } from "react";

import type { Memory, RelationType } from "../../bindings";
import { useChange } from "../../engine/queries";
import { setQuery } from "../../shell/route";
import { Button } from "../../ui/Button";
import { Field, Select } from "../../ui/Fields";
import { FormDialog } from "../../ui/FormDialog";
import { RELATIONS } from "./kinds";

interface Props {
  project: string;
  marked: Memory[];
  onClear: () => void;
}

export function MarkedBar(props: Props) {
  const amount = props.marked.length;
  const [dialog, setDialog] = useState<"merge" | "relate">();
  const onClose = () => setDialog(undefined);
  return (
    <div className="marked-bar row">
      <span className="grow">{amount === 1 ? "Mark another: Ctrl-click, or Space" : `${amount} marked`}</span>
      {amount === 2 && <Button onClick={() => setDialog("relate")}>Relate</Button>}
      {amount >= 2 && <Button onClick={() => setDialog("merge")}>Merge</Button>}
      <Button tone="quiet" icon={X} aria-label="Clear the marks" onClick={props.onClear} />
      {dialog === "merge" && <MergeDialog {...props} onClose={onClose} />}
      {dialog === "relate" && <RelateDialog {...props} onClose={onClose} />}
    </div>
  );
}

function MergeDialog({ project, marked, onClear, onClose }: Props & { onClose: () => void }) {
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

function RelateDialog({ project, marked: [source, target], onClear, onClose }: Props & { onClose: () => void }) {
  const [type, setType] = useState<RelationType>("relates_to");
  const relate = useChange("memory.relate", project, { showsError: true, onSuccess: onClear });
  if (!source || !target) return null;
  return (
    <FormDialog
      title="Relate two memories"
      description="Relations show in the graph, and Claude can follow them."
      action="Relate memories"
      disabled={relate.isPending}
      error={relate.error}
      onSubmit={() => relate.mutate({ source_id: source.id, target_id: target.id, relation_type: type, weight: 0.5 })}
      onClose={onClose}
    >
      <p className="note prose">{source.text}</p>
      <Select aria-label="Relation" value={type} options={RELATIONS} onChange={setType} />
      <p className="note prose">{target.text}</p>
    </FormDialog>
  );
}
