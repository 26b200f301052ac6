import "./activity.css";

import { Download, ShieldCheck, Undo2 } from "lucide-react";
import { lazy, Suspense } from "react";
import { toast } from "sonner";

import { useChange } from "../../engine/queries";
import { setQuery, useQueryValue, useTab } from "../../shell/route";
import { count } from "../../text/format";
import { Button } from "../../ui/Button";
import { TabbedScreen } from "../../ui/Layout";
import { Loading } from "../../ui/States";
import { UndoDialog } from "../undo/UndoDialog";
import { openUndo } from "../undo/ways";
import { ExportDialog } from "./ExportDialog";
import { Sessions } from "./Sessions";
import { Story } from "./story/Story";
import { Timeline } from "./Timeline";
import { useFilter } from "./useFilter";

const Charts = lazy(() => import("./Charts"));

const TABS = [
  ["timeline", "Timeline"],
  ["sessions", "Sessions"],
  ["charts", "Charts"],
] as const;

export default function Activity({ project }: { project: string }) {
  const tabs = useTab(TABS);
  const exporting = useQueryValue("export") !== null;
  const filtering = useFilter();
  const named = useQueryValue("story");
  const story = tabs.tab === "sessions" && named;
  const exported = tabs.tab === "timeline" ? filtering.filter : { session_id: story || undefined };
  const verify = useChange("receipts.verify", project, {
    onSuccess: ({ intact, entries, problem }) => {
      if (intact) toast.success(`The receipts are intact: ${count(entries, "entry", "entries")} checked`);
      else toast.error("The receipts were altered", { description: problem, duration: Infinity, closeButton: true });
    },
  });

  return (
    <TabbedScreen
      title="Activity"
      {...tabs}
      tools={
        <div className="row">
          <Button tone="quiet" icon={ShieldCheck} disabled={verify.isPending} onClick={() => verify.mutate({})}>
            Verify
          </Button>
          <Button tone="quiet" icon={Download} onClick={() => setQuery({ export: "" })}>
            Export
          </Button>
          <Button icon={Undo2} onClick={() => openUndo("latest")}>
            Undo last change
          </Button>
        </div>
      }
    >
      <Suspense fallback={<Loading />}>
        {tabs.tab === "timeline" && <Timeline project={project} filtering={filtering} />}
        {tabs.tab === "sessions" &&
          (story ? <Story key={story} project={project} session={story} /> : <Sessions project={project} />)}
        {tabs.tab === "charts" && <Charts project={project} />}
      </Suspense>
      <UndoDialog project={project} />
      {exporting && <ExportDialog project={project} filter={exported} onClose={() => setQuery({ export: null })} />}
    </TabbedScreen>
  );
}
