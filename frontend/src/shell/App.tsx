import "./shell.css";

import { useEffect, useState } from "react";
import { Toaster } from "sonner";

import type { Update } from "../bindings";
import { UpdateContext, useLink } from "../engine/link";
import { keepFocus } from "../ui/focus";
import { Disconnected } from "./Disconnected";
import { Workspace } from "./Workspace";

export function App() {
  const link = useLink();
  // The workspace stays mounted while the engine restarts, so that unsaved input survives.
  const [update, setUpdate] = useState<Update | null>(null);
  if (link.state === "connected" && link.update !== update) setUpdate(link.update);
  useEffect(() => keepFocus(document.body), []);

  return (
    <>
      {update && (
        <UpdateContext value={update}>
          <div className="app" hidden={link.state !== "connected"}>
            <Workspace />
          </div>
        </UpdateContext>
      )}
      {link.state !== "connected" && <Disconnected link={link} />}
      <Toaster position="top-right" offset={{ top: 60, right: 16 }} toastOptions={{ className: "toast" }} />
    </>
  );
}
