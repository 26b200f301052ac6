import type { ModelState } from "../../bindings";
import { useConfig, valueAt } from "../../engine/config";
import { bytes } from "../../text/format";

const STATES = {
  unloaded: "Not loaded. They load when a session needs them.",
  loading: "Loading…",
  ready: "Ready. Search works by meaning as well as by words.",
};

export function ModelStatus({ models }: { models: ModelState }) {
  const embedder = valueAt(useConfig().data?.effective, "memory.embedder");
  if (models.state === "ready" && embedder === "none") return <p>No embedder is set, so search uses words alone.</p>;
  if (models.state === "failed") {
    return <p className="text-bad">Search uses words alone for now. {models.error}</p>;
  }
  if (models.state !== "downloading") return <p>{STATES[models.state]}</p>;
  const { done_bytes: done, total_bytes: total } = models;
  return (
    <div>
      <p>
        Downloading {models.model}: {bytes(done)}
        {total > 0 && ` of ${bytes(total)}`}
      </p>
      <progress aria-label="Model download" value={total > 0 ? done / total : undefined} />
    </div>
  );
}
