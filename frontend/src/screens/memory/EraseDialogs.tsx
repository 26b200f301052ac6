/** Erasing for good, which shows what will go before it goes. */
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { toast } from "sonner";

import type { Memory, Purged } from "../../bindings";
import { callQuery } from "../../engine/queries";
import { useCheckout, useCheckoutChange } from "../../shell/checkout";
import { setQuery } from "../../shell/route";
import { Button } from "../../ui/Button";
import { Checkbox, Field } from "../../ui/Fields";
import { FormDialog } from "../../ui/FormDialog";
import { Literal } from "../../ui/Literal";
import { Loading } from "../../ui/States";
import { Skipped } from "../undo/Skipped";
import { ALL_PROJECTS, CHECKPOINTS, erasedSentence, withoutOptions } from "./erasing";

interface Props {
  project: string;
  onClose: () => void;
}

/** The selected memory may be among what went. */
const deselect = () => setQuery({ id: null });

export function EraseMemoryDialog({ project, memory: { id, text }, onClose }: Props & { memory: Memory }) {
  const preview = useQuery({
    ...callQuery("memory.purge", { id, dry_run: true }, project, useCheckout()),
    staleTime: "static",
    gcTime: 0,
  });
  const purge = useCheckoutChange("memory.purge", project, {
    showsError: true,
    onSuccess: ({ stays }) => {
      // Deselecting closes this dialog, so it waits until what stays has been read.
      if (stays.length > 0) return;
      deselect();
      toast("Erased for good");
    },
  });
  if (purge.data) return <Outcome report={purge.data} onClose={deselect} />;
  return (
    <FormDialog
      title="Erase this memory for good?"
      description="Its versions go too, and its sentence in the turn that it came from. Other memories stay. This cannot be undone."
      action={purge.isPending ? "Erasing…" : "Erase"}
      danger
      disabled={!preview.data || purge.isPending}
      error={purge.error ?? preview.error}
      onSubmit={() => purge.mutate({ id })}
      busy={purge.isPending}
      onClose={onClose}
    >
      <p className="note prose">{text}</p>
      {preview.isPending && <Loading />}
      {preview.data && <Report report={preview.data} />}
    </FormDialog>
  );
}

export function EraseTextDialog({ project, onClose }: Props) {
  const [form, setForm] = useState({ text: "", all_projects: false, checkpoints: false });
  const preview = useCheckoutChange("memory.purge", project, { showsError: true });
  const purge = useCheckoutChange("memory.purge", project, { showsError: true, onSuccess: deselect });
  const canPreview = form.text.trim() !== "" && !preview.isPending && !purge.isPending;

  function look() {
    if (!canPreview) return;
    purge.reset();
    preview.mutate({ ...form, dry_run: true });
  }

  /** Drops the preview, also one that is still on its way, so that only what was shown can be erased. */
  function change(fields: Partial<typeof form>) {
    setForm({ ...form, ...fields });
    preview.reset();
    purge.reset();
  }

  if (purge.data) return <Outcome report={purge.data} onClose={onClose} />;
  return (
    <FormDialog
      title="Erase a text"
      description="Memories that hold it are erased, and it is cut from conversations, receipts and orders, in any letter case. This cannot be undone."
      action={purge.isPending ? "Erasing…" : "Erase"}
      danger
      disabled={!preview.data || purge.isPending}
      error={purge.error ?? preview.error}
      onSubmit={() => purge.mutate(form)}
      busy={purge.isPending}
      onClose={onClose}
    >
      <Field label="Text to erase">
        {(id) => (
          <div className="row">
            <input
              id={id}
              className="grow"
              autoComplete="off"
              spellCheck={false}
              disabled={purge.isPending}
              value={form.text}
              onChange={(event) => change({ text: event.target.value })}
              onKeyDown={(event) => {
                // Enter alone never erases, so a second press cannot skip the preview.
                if (event.key !== "Enter" || event.ctrlKey || event.metaKey) return;
                event.preventDefault();
                look();
              }}
            />
            <Button disabled={!canPreview} onClick={look}>
              Preview
            </Button>
          </div>
        )}
      </Field>
      <Checkbox
        checked={form.all_projects}
        disabled={purge.isPending}
        onChange={(all_projects) => change({ all_projects })}
      >
        {ALL_PROJECTS}
      </Checkbox>
      <Checkbox
        checked={form.checkpoints}
        disabled={purge.isPending}
        onChange={(checkpoints) => change({ checkpoints })}
      >
        {CHECKPOINTS}
      </Checkbox>
      {preview.isIdle && <p className="muted">Preview it first, to see what would go.</p>}
      {preview.isPending && <Loading />}
      {preview.data && <Report report={preview.data} />}
    </FormDialog>
  );
}

function Outcome({ report, onClose }: { report: Purged; onClose: () => void }) {
  return (
    <FormDialog
      title="Erased for good"
      description="Your agents’ own transcripts, and exports and backups that you saved, are not changed."
      onClose={onClose}
    >
      <Report report={report} isDone />
    </FormDialog>
  );
}

function Report({ report, isDone = false }: { report: Purged; isDone?: boolean }) {
  return (
    <>
      <p className={isDone ? "note good" : "note"} role="status">
        {erasedSentence(report, isDone)}
      </p>
      <Skipped title={isDone ? "What stays" : "What would stay"} lines={report.stays.map(withoutOptions)} />
      {report.items.length > 0 && (
        // Focusable, so that the keyboard can scroll a long list.
        <div role="region" aria-label="What would go" tabIndex={0}>
          <h3>What would go</h3>
          <ul>
            {report.items.map((item, index) => (
              <li key={index} className="entry prose">
                <Literal text={item} />
              </li>
            ))}
          </ul>
        </div>
      )}
    </>
  );
}
