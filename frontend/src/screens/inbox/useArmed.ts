import { useEffect, useState } from "react";

const SETTLE_MILLISECONDS = 700;

/**
 * False until a request has been in view for a moment with no click or key. One that was meant for something else
 * therefore does nothing, however often it is repeated.
 */
export function useArmed(): boolean {
  const [armed, setArmed] = useState(false);
  useEffect(() => {
    if (armed) return;
    let timer: number | undefined;
    const hold = () => clearTimeout(timer);
    const restart = () => {
      hold();
      timer = setTimeout(() => setArmed(true), SETTLE_MILLISECONDS);
    };
    const listening = new AbortController();
    const options = { capture: true, signal: listening.signal };
    addEventListener("pointerdown", hold, options);
    for (const name of ["pointerup", "pointercancel", "keydown", "focus"]) addEventListener(name, restart, options);
    restart();
    return () => {
      hold();
      listening.abort();
    };
  }, [armed]);
  return armed;
}
