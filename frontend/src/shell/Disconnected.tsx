import { type Link, startEngine } from "../engine/commands";
import { useAction } from "../engine/queries";
import { Button } from "../ui/Button";
import { Logo } from "../ui/Logo";
import { ErrorNote } from "../ui/States";

const TITLES = {
  connecting: "Connecting to the engine…",
  stopped: "The engine is stopped",
  failed: "The engine cannot be reached",
};

export function Disconnected({ link }: { link: Exclude<Link, { state: "connected" }> }) {
  const start = useAction(startEngine, { showsError: true });
  return (
    <main tabIndex={-1} className="empty disconnected">
      <Logo size={56} />
      <h1 aria-live="polite">{TITLES[link.state]}</h1>
      {link.state !== "connecting" && (
        <>
          <p className="muted">
            Without it, risky calls are still asked about in the terminal, but nothing is recalled or saved for undo.
          </p>
          <ErrorNote error={start.error ?? (link.state === "failed" && link.error)} />
          <Button tone="primary" disabled={start.isPending} onClick={() => start.mutate()}>
            Start the engine
          </Button>
        </>
      )}
    </main>
  );
}
