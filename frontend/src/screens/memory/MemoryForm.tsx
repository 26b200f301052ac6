import { useState } from "react";
import { toast } from "sonner";

import type { Memory, MemoryScope, MemoryType } from "../../bindings";
import { isSame } from "../../engine/conflicts";
import { useChange } from "../../engine/queries";
import { useCheckoutChange } from "../../shell/checkout";
import { setQuery } from "../../shell/route";
import { commaList, percent } from "../../text/format";
import { Field, Select } from "../../ui/Fields";
import { FormDialog } from "../../ui/FormDialog";
import { KINDS } from "./kinds";

const SCOPES = [
  ["project", "This project"],
  ["user", "Every project"],
] as const;

const STORED = {
  inserted: "Remembered",
  merged: "Merged into a memory that said the same",
  superseded: "Remembered, in place of an older memory",
};

/** An absent field stays as it is, with whatever was changed elsewhere meanwhile. An empty limit is lifted. */
const changed = <T,>(typed: T, opened: T) => (isSame(typed, opened) ? undefined : typed);

interface Props {
  project: string;
  memory?: Memory;
  onSaved?: (memory: Memory) => void;
  onClose: () => void;
}

/** Adds a memory, or edits the one that is given. */
export function MemoryForm({ project, memory: present, onSaved, onClose }: Props) {
  // As it was when the editing began, or a change made elsewhere would pass for one made here.
  const [memory] = useState(present);
  const [content, setContent] = useState(memory?.text ?? "");
  const [title, setTitle] = useState(memory?.title ?? "");
  const [tags, setTags] = useState(memory?.tags.join(", ") ?? "");
  const [type, setType] = useState<MemoryType>(memory?.type ?? "semantic");
  const [scope, setScope] = useState<MemoryScope>(memory?.scope ?? "project");
  const [folder, setFolder] = useState(memory?.folder ?? "");
  const [branch, setBranch] = useState(memory?.branch ?? "");
  const canBeConfined = scope === "project";
  const [importance, setImportance] = useState(memory?.importance ?? 0.5);

  function show(saved: Memory) {
    onSaved?.(saved);
    onClose();
    setQuery({ id: saved.id });
  }
  const update = useChange("memory.update", project, { showsError: true, onSuccess: show });
  const store = useCheckoutChange("memory.store", project, {
    showsError: true,
    onSuccess: ({ results: [first] }) => {
      if (!first) return;
      toast(STORED[first.action]);
      show(first.memory);
    },
  });

  function save() {
    if (memory) {
      update.mutate({
        id: memory.id,
        author: "person",
        content: changed(content, memory.text),
        title: changed(title, memory.title ?? ""),
        tags: changed(commaList(tags), commaList(memory.tags.join(", "))),
        type: changed(type, memory.type),
        importance: changed(importance, memory.importance),
        folder: changed(folder.trim(), memory.folder ?? ""),
        branch: changed(branch.trim(), memory.branch ?? ""),
      });
    } else {
      const fields = { type, importance, tags: commaList(tags), title: title || undefined };
      const where = canBeConfined && { folder: folder.trim() || undefined, branch: branch.trim() || undefined };
      store.mutate({ memories: [{ ...fields, ...where, content, scope }], author: "person", pinned: false });
    }
  }

  return (
    <FormDialog
      title={memory ? "Edit memory" : "Add a memory"}
      description={
        memory
          ? "Agents are told the new text from now on. The old one stays as a version."
          : "Write it so that it makes sense alone, months from now."
      }
      action="Save memory"
      disabled={!content.trim() || update.isPending || store.isPending}
      error={update.error ?? store.error}
      onSubmit={save}
      onClose={onClose}
    >
      <Field label="Text">
        {(id) => <textarea id={id} rows={5} value={content} onChange={(event) => setContent(event.target.value)} />}
      </Field>
      <div className="columns">
        <Field label="Title (optional)">
          {(id) => <input id={id} value={title} onChange={(event) => setTitle(event.target.value)} />}
        </Field>
        <Field label="Tags, with commas between">
          {(id) => <input id={id} value={tags} onChange={(event) => setTags(event.target.value)} />}
        </Field>
      </div>
      <div className="columns">
        <Field label="Kind">{(id) => <Select id={id} value={type} options={KINDS} onChange={setType} />}</Field>
        {!memory && (
          <Field label="Holds in">
            {(id) => <Select id={id} value={scope} options={SCOPES} onChange={setScope} />}
          </Field>
        )}
        <Field label={`Importance: ${percent(importance)}`}>
          {(id) => (
            <input
              id={id}
              type="range"
              max={1}
              step={0.05}
              value={importance}
              onChange={(event) => setImportance(event.target.valueAsNumber)}
            />
          )}
        </Field>
      </div>
      {canBeConfined && (
        <div className="columns">
          <Field label="Only in the folder (optional)">
            {(id) => (
              <input
                id={id}
                spellCheck={false}
                placeholder="From the project’s root"
                value={folder}
                onChange={(event) => setFolder(event.target.value)}
              />
            )}
          </Field>
          <Field label="Only on the branch (optional)">
            {(id) => (
              <input id={id} spellCheck={false} value={branch} onChange={(event) => setBranch(event.target.value)} />
            )}
          </Field>
        </div>
      )}
    </FormDialog>
  );
}
