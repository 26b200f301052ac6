import { useQuery } from "@tanstack/react-query";

import type { BackfillProgress } from "../../../bindings";
import { useUpdate } from "../../../engine/link";
import { callQuery, useChange } from "../../../engine/queries";
import { bytes, count, duration, number } from "../../../text/format";
import { Button } from "../../../ui/Button";
import { ErrorNote } from "../../../ui/States";
import { SkippedList } from "./SkippedList";

export function useBackfill() {
  const live = useUpdate().status.backfill;
  const look = useQuery({ ...callQuery("backfill.run", { action: "look" }, null), refetchOnWindowFocus: false });
  const progress = live ?? look.data;
  const isDone = progress !== undefined && !progress.running && progress.files_done >= progress.files;
  return { progress, isDone, error: live ? null : look.error };
}

function sentence({ running, files, files_done, seconds_left, ...size }: BackfillProgress): string {
  const transcripts = count(files, "transcript");
  if (running) {
    const left = seconds_left === null ? "" : `, about ${duration(seconds_left)} left`;
    return `Read ${number(files_done)} of ${transcripts}${left}. You need not wait.`;
  }
  if (files === 0) return "No transcripts were found.";
  if (files_done >= files) return `Up to date: ${transcripts} read.`;
  if (files_done > 0)
    return `${number(files - files_done)} of ${transcripts} still to read (${bytes(size.bytes - size.bytes_done)}).`;
  return `Found ${transcripts} (${bytes(size.bytes)}). Secrets are masked as they are read.`;
}

export function Backfill() {
  const { progress, isDone, error } = useBackfill();
  const run = useChange("backfill.run", null, { showsError: true });
  if (!progress) return error ? <ErrorNote error={error} /> : <p className="muted">Looking for transcripts…</p>;
  const { running, bytes_done, skipped } = progress;
  return (
    <div className="stack">
      <div className="row">
        <div className="grow">
          <p>{sentence(progress)}</p>
          {running && <progress aria-label="Transcripts read" value={bytes_done / (progress.bytes || 1)} />}
        </div>
        {!isDone && (
          <Button onClick={() => run.mutate({ action: running ? "pause" : "start" })}>
            {running ? "Pause" : "Remember them"}
          </Button>
        )}
      </div>
      <ErrorNote error={run.error} />
      <SkippedList skipped={skipped} />
    </div>
  );
}
