import { useConfig, valueAt } from "../../engine/config";
import { label, list } from "../../text/format";
import { ownThresholds } from "./overrides";

/** Says so when the saved preset is not all that is in force. */
export function OwnThresholds() {
  const config = useConfig().data;
  const severities = ownThresholds(config?.user).map((severity) => severity.toLowerCase());
  if (severities.length === 0) return null;
  return (
    <p className="note" role="status">
      Your own thresholds for {list(severities)} severity override the{" "}
      {label(valueAt(config?.effective, "preset") as string)} preset.
    </p>
  );
}
