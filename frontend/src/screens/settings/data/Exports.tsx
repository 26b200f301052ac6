import { useState } from "react";

import type { MemoryFormat, Project } from "../../../bindings";
import { call, exportPath } from "../../../engine/commands";
import { useAction } from "../../../engine/queries";
import { bytes, count } from "../../../text/format";
import { Button } from "../../../ui/Button";
import { Select } from "../../../ui/Fields";
import { LabelledRow } from "../LabelledRow";

const FORMATS = [
  ["jsonl", "JSON Lines"],
  ["markdown", "Markdown"],
] as const;

export function ExportRow({ project }: { project: Project }) {
  const [format, setFormat] = useState<MemoryFormat>("jsonl");
  const { mutate, data, error, isPending } = useAction(
    async () => {
      const output = await exportPath("memory", format === "markdown" ? "md" : format);
      return call("memory.export", { format, output }, project.id);
    },
    { showsError: true },
  );
  return (
    <LabelledRow
      name={`The memory of ${project.name}`}
      hint="JSON Lines import back whole. Markdown is for reading."
      done={data && `Saved as ${data.output}`}
      error={error}
    >
      {(id) => (
        <>
          <Select id={id} value={format} options={FORMATS} onChange={setFormat} />
          <Button disabled={isPending} onClick={() => mutate()}>
            {isPending ? "Exporting…" : "Export"}
          </Button>
        </>
      )}
    </LabelledRow>
  );
}

export function BackupRow() {
  const { mutate, data, error, isPending } = useAction(
    async () => call("backup.create", { output: await exportPath("backup", "tar") }, null),
    { showsError: true },
  );
  return (
    <LabelledRow
      name="Back up everything"
      hint="Every project’s memory and receipts, and your settings. “taffrail restore” puts them back."
      done={data && `Saved ${count(data.projects, "project")} (${bytes(data.bytes)}) as ${data.path}`}
      error={error}
    >
      {(id) => (
        <Button id={id} disabled={isPending} onClick={() => mutate()}>
          {isPending ? "Backing up…" : "Back up"}
        </Button>
      )}
    </LabelledRow>
  );
}
