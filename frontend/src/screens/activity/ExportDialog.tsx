import { useState } from "react";

import type { ExportFormat, ListReceipts } from "../../bindings";
import { call, exportPath } from "../../engine/commands";
import { useAction } from "../../engine/queries";
import { useSessionName } from "../../shell/sessions";
import { count } from "../../text/format";
import { Field, Select } from "../../ui/Fields";
import { FormDialog } from "../../ui/FormDialog";

const FORMATS = [
  ["json", "JSON"],
  ["csv", "CSV"],
  ["markdown", "Markdown"],
] as const;

interface Props {
  project: string;
  filter: ListReceipts;
  onClose: () => void;
}

export function ExportDialog({ project, filter, onClose }: Props) {
  const { session_id, min_severity, text } = filter;
  const session = useSessionName(project, session_id);
  const covered = [
    session_id ? `“${session}”` : "this project",
    min_severity && `from ${min_severity.toLowerCase()} severity up`,
    text && `holding “${text}”`,
  ];
  const [format, setFormat] = useState<ExportFormat>("json");
  const { mutate, data, error, isPending } = useAction(
    async () => {
      const output = await exportPath("receipts", format === "markdown" ? "md" : format);
      return call("receipts.export", { format, filter, output }, project);
    },
    { showsError: true },
  );
  return (
    <FormDialog
      title="Export receipts"
      description={`Your Downloads folder gets the receipts of ${covered.filter(Boolean).join(", ")}.`}
      action={data ? undefined : "Save file"}
      disabled={isPending || data !== undefined}
      error={error}
      onSubmit={mutate}
      onClose={onClose}
    >
      {data ? (
        <p className="note good" role="status">
          Saved {count(data.count, "receipt")} as {data.output}
        </p>
      ) : (
        <Field label="Format">{(id) => <Select id={id} value={format} options={FORMATS} onChange={setFormat} />}</Field>
      )}
    </FormDialog>
  );
}
