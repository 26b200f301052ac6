import { countdown } from "../../text/format";
import { useNow } from "../../ui/useNow";

export function Countdown({ until }: { until: string | null }) {
  const now = useNow(500);
  if (!until) return null;
  const left = Date.parse(until) - now;
  return (
    <span className="countdown" role="timer" data-urgent={left < 15_000}>
      {countdown(left)}
    </span>
  );
}
