import type { ModelState } from "../../bindings";
import { bytes } from "../../text/format";

const STATES = {
  unloaded: "Not loaded. They load when a session needs them.",
  loading: "Loading…",
  ready: "Ready. Search works by meaning as well as by words.",
};

export function ModelStatus({ models }: { models: ModelState }) {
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
