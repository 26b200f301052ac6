import "./first-run.css";

import { Check } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { toast } from "sonner";

import { runDemo } from "../../engine/commands";
import { useSaveConfig } from "../../engine/config";
import { useUpdate } from "../../engine/link";
import { useAction } from "../../engine/queries";
import { prefer } from "../../shell/preferences";
import { navigate, setQuery } from "../../shell/route";
import { Button } from "../../ui/Button";
import { Pane } from "../../ui/Layout";
import { OwnThresholds } from "../rules/OwnThresholds";
import { PresetChoice } from "../rules/PresetChoice";
import { Agents } from "../settings/Agents";
import { Backfill, useBackfill } from "../settings/data/Backfill";
import { ModelStatus } from "../settings/ModelStatus";

function Step({ place, title, done, children }: { place: number; title: string; done?: boolean; children: ReactNode }) {
  return (
    <li data-done={done}>
      <span className="step-mark">{done ? <Check role="img" aria-label="Done" size={14} /> : place}</span>
      <div className="grow">
        <h2>{title}</h2>
        {children}
      </div>
    </li>
  );
}

function demoPromise(preset: string, isAway: boolean): string {
  if (preset === "relaxed")
    return "Deletes a file in a throwaway project. Relaxed lets that pass, and an undo brings it back.";
  if (isAway) return "Tries a deletion in a throwaway project. Away mode is on, so it is denied without asking you.";
  return "Holds a deletion in a throwaway project until you answer it in the Inbox.";
}

/** What became of the call: the last two lines before the command's parting words. */
const demoOutcome = (text: string) =>
  text
    .split("\n")
    .filter((line) => line.trim())
    .slice(-3, -1)
    .join(" ");

export function FirstRun() {
  const { status, preset, controls } = useUpdate();
  // This screen replaces an emptied inbox, whose last request must not be looked for when the next arrives.
  useEffect(() => setQuery({ id: null }), []);
  const isBackfilled = useBackfill().isDone;
  const setConfig = useSaveConfig();
  // The demo ends after this screen has made way for its request, so it reports in a toast.
  const demo = useAction(runDemo, {
    onSuccess: (text) => toast("The demo is over", { description: demoOutcome(text) }),
  });

  return (
    <Pane label="First run" className="first-run">
      <header>
        <h1>Welcome aboard</h1>
        <p className="muted">
          Taffrail remembers each project, checks risky calls against what you asked for, and keeps a receipt and an
          undo for each.
        </p>
      </header>
      <ol>
        <Step place={1} title="Connect your agents" done={status.connected}>
          <p className="muted">
            Connecting adds Taffrail to an agent for your user, and lists what changed. Sessions that start afterwards
            use it.
          </p>
          <Agents isFirstRun />
        </Step>
        <Step place={2} title="Get the search models" done={status.models.state === "ready"}>
          <div className="muted">
            <p>They are downloaded once and run on this machine. You need not wait for them.</p>
            <ModelStatus models={status.models} />
          </div>
        </Step>
        <Step place={3} title="Choose how often to be asked" done={setConfig.isSuccess}>
          <PresetChoice value={preset} onChange={(preset) => setConfig.mutate({ changes: { preset } })} />
          <OwnThresholds />
        </Step>
        <Step place={4} title="Bring in your past conversations" done={isBackfilled}>
          <div className="muted">
            <Backfill />
          </div>
        </Step>
        <Step place={5} title="Try it">
          <div className="row">
            <p className="muted grow">{demoPromise(preset, controls.away)}</p>
            <Button
              disabled={demo.isPending}
              onClick={() => {
                demo.mutate();
                navigate("/inbox");
              }}
            >
              Try the demo
            </Button>
          </div>
        </Step>
      </ol>
      <footer>
        <Button
          tone={status.connected ? "primary" : "plain"}
          onClick={() => {
            prefer({ firstRunDismissed: true });
            navigate("/inbox");
          }}
        >
          {status.connected ? "Finish" : "Skip for now"}
        </Button>
      </footer>
    </Pane>
  );
}
