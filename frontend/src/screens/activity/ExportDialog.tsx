import { useMutation } from "@tanstack/react-query";
import { useState } from "react";

import type { ExportFormat } from "../../bindings";
import { call, exportPath } from "../../engine/commands";
import { useQueryValue } from "../../shell/route";
import { count, shortId } from "../../text/format";
import { Field, Select } from "../../ui/Fields";
import { FormDialog } from "../../ui/FormDialog";

const FORMATS = [
  ["json", "JSON"],
  ["csv", "CSV"],
  ["markdown", "Markdown"],
] as const;

export function ExportDialog({ project, onClose }: { project: string; onClose: () => void }) {
  const session = useQueryValue("session") || undefined;
  const [format, setFormat] = useState<ExportFormat>("json");
  const { mutate, data, error, isPending } = useMutation({
    mutationFn: async () => {
      const output = await exportPath("receipts", format === "markdown" ? "md" : format);
      return call("receipts.export", { format, filter: { session_id: session }, output }, project);
    },
    meta: { showsError: true },
  });
  return (
    <FormDialog
      title="Export receipts"
      description={`Saves the receipts of ${session ? `session ${shortId(session)}` : "this project"} in your Downloads folder.`}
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
