import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { useDebounce } from "use-debounce";

import type { ImportReport, ImportSource, Project } from "../../../bindings";
import { callQuery } from "../../../engine/queries";
import { useCheckout, useCheckoutChange } from "../../../shell/checkout";
import { count, list } from "../../../text/format";
import { Field } from "../../../ui/Fields";
import { FormDialog } from "../../../ui/FormDialog";
import { Literal } from "../../../ui/Literal";
import { Loading } from "../../../ui/States";
import { FORMAT_NAMES } from "./formats";
import { SkippedList } from "./SkippedList";

const HOLD_SEVERAL_PROJECTS = ["claude-mem", "claude-code-memory", "greymemory"];

function additions(report: ImportReport): string {
  const amounts = [
    [report.memories, "memory", "memories"],
    [report.relations, "relation"],
    [report.turns, "conversation turn"],
    [report.logbook_entries, "logbook entry", "logbook entries"],
    [report.documents, "document"],
    [report.rules, "rule"],
  ] as const;
  const parts = amounts.filter(([amount]) => amount > 0).map(([amount, one, many]) => count(amount, one, many));
  return list(report.overview ? [...parts, "the project overview"] : parts);
}

export function ImportDialog({
  project,
  source,
  onClose,
}: {
  project: Project;
  source: ImportSource;
  onClose: () => void;
}) {
  const [typed, setTyped] = useState("");
  const [named] = useDebounce(typed, 400);
  const params = { ...source, project: named.trim() || null };
  const preview = useQuery({
    ...callQuery("import.run", { ...params, dry_run: true }, project.id, useCheckout()),
    staleTime: "static",
    gcTime: 0,
  });
  const run = useCheckoutChange("import.run", project.id, { showsError: true });
  const report = run.data ?? preview.data;
  const added = report && additions(report);

  return (
    <FormDialog
      title={`Import from ${FORMAT_NAMES[source.format]}`}
      description={source.path}
      action={run.data ? undefined : run.isPending ? "Importing…" : "Import"}
      disabled={!added || named !== typed || run.isPending || run.isSuccess}
      busy={run.isPending}
      error={run.error ?? preview.error}
      onSubmit={() => run.mutate({ ...params, dry_run: false })}
      onClose={onClose}
    >
      {preview.isPending && <Loading />}
      {report && (
        <>
          <p className={run.data ? "note good" : "note"} role="status">
            {added
              ? `${run.data ? "Added" : "Would add"} ${added} to ${project.name}.`
              : "There is nothing new to add."}
            {report.known > 0 && ` ${count(report.known, "record was", "records were")} there already.`}
          </p>
          {report.notes.map((note, index) => (
            <p key={index} className="note warn">
              <span>
                <Literal text={note} />
              </span>
            </p>
          ))}
          <SkippedList skipped={report.skipped} open />
        </>
      )}
      {!run.data && HOLD_SEVERAL_PROJECTS.includes(source.format) && (
        <Field label="The project’s name in that store">
          {(id) => (
            <input
              id={id}
              placeholder={project.name}
              value={typed}
              onChange={(event) => setTyped(event.target.value)}
            />
          )}
        </Field>
      )}
    </FormDialog>
  );
}
