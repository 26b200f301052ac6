import { useConfig, useSaveConfig, valueAt } from "../../engine/config";
import { Toggle } from "../../ui/Fields";
import { Section } from "../../ui/Layout";
import { Loaded } from "../../ui/States";
import { LabelledRow } from "../settings/LabelledRow";
import { isSkipped, skipChanges } from "./skipping";

export function SkipSwitch({ folder }: { folder: string }) {
  const config = useConfig();
  const change = useSaveConfig({ showsError: true });
  return (
    <Loaded query={config}>
      {({ effective }) => (
        <Section
          title="Settings"
          hint={
            <>
              {valueAt(effective, "checkpoints.enabled") === false && "Checkpoints are off for every project. "}
              The main switch and the caps are under <a href="#/settings?tab=memory">Retention</a>.
            </>
          }
        >
          <ul className="items">
            <LabelledRow
              name="Skip checkpoints in this folder"
              hint="Nothing is saved, so nothing can be undone. The guard stays on."
              error={change.error}
            >
              {(id) => (
                <Toggle
                  id={id}
                  checked={isSkipped(effective, folder)}
                  onCheckedChange={(skip) => change.mutate({ changes: skipChanges(effective, folder, skip) })}
                />
              )}
            </LabelledRow>
          </ul>
        </Section>
      )}
    </Loaded>
  );
}
