import { listen, TauriEvent } from "@tauri-apps/api/event";
import { useEffect, useState } from "react";
import { toast } from "sonner";

const THIS_WINDOW = { target: { kind: "Window", label: "main" } } as const;
const WARNING_MILLISECONDS = 10_000;

/**
 * While there is a `warning`, closing the window shows it instead. Closing again while it shows goes ahead.
 * Tauri keeps a window open for as long as its page listens for the request.
 */
export function useCloseWarning(warning: string | false) {
  const [isShown, setShown] = useState(false);
  useEffect(() => {
    if (isShown) {
      const timer = setTimeout(() => setShown(false), WARNING_MILLISECONDS);
      return () => clearTimeout(timer);
    }
    if (!warning) return;
    const warn = () => {
      toast.warning(warning, {
        description: "To close anyway, close the window again.",
        duration: WARNING_MILLISECONDS,
      });
      setShown(true);
    };
    const listening = listen(TauriEvent.WINDOW_CLOSE_REQUESTED, warn, THIS_WINDOW);
    return () => void listening.then((stop) => stop());
  }, [warning, isShown]);
}
