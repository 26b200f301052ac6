/** The switches that hold in every project. */
import { useConfig, valueAt } from "../engine/config";
import { useUpdate } from "../engine/link";
import { useChange } from "../engine/queries";
import { criticalCalls } from "../receipt/words";
import { useNow } from "../ui/useNow";

export function useModes() {
  const { controls, preset } = useUpdate();
  const { mutate } = useChange("controls.set", null);
  const trustMinutes = Number(valueAt(useConfig().data?.effective, "guard.trustMinutes") ?? 60);
  const now = useNow(1000);
  const trustLeft = controls.trust_until ? Date.parse(controls.trust_until) - now : 0;

  return [
    {
      name: "Trust mode",
      hint: `Asks less for ${trustMinutes} minutes. ${criticalCalls(preset, controls.away)}`,
      on: trustLeft > 0,
      detail: trustLeft > 0 ? `${Math.max(1, Math.round(trustLeft / 60_000))} min` : undefined,
      set: (on: boolean) => mutate({ trust_minutes: on ? trustMinutes : 0 }),
    },
    {
      name: "Away mode",
      hint: "Denies what needs a person and suggests a safer way, so that work goes on.",
      on: controls.away,
      set: (away: boolean) => mutate({ away }),
    },
    {
      name: "Capture",
      hint: "Remembers conversations.",
      on: !controls.capture_paused,
      detail: controls.capture_paused ? "paused" : undefined,
      set: (on: boolean) => mutate({ capture_paused: !on }),
    },
  ];
}
