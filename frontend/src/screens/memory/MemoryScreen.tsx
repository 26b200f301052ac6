import "./memory.css";

import { Plus } from "lucide-react";
import { lazy, Suspense } from "react";

import { setQuery, useQueryValue, useTab } from "../../shell/route";
import { Button } from "../../ui/Button";
import { TabbedScreen } from "../../ui/Layout";
import { Loading } from "../../ui/States";
import { Browser } from "./Browser";
import { DeriveButton } from "./DeriveButton";
import { EraseTextDialog } from "./EraseDialogs";
import { Logbook } from "./Logbook";
import { MemoryForm } from "./MemoryForm";

const GraphView = lazy(() => import("./GraphView"));

const TABS = [
  ["memories", "Memories"],
  ["logbook", "Logbook"],
  ["graph", "Graph"],
] as const;

export default function MemoryScreen({ project }: { project: string }) {
  const tabs = useTab(TABS);
  const adding = useQueryValue("add") !== null;
  const erasing = useQueryValue("erase") !== null;
  return (
    <TabbedScreen
      title="Memory"
      {...tabs}
      tools={
        <div className="row">
          <DeriveButton project={project} />
          <Button icon={Plus} onClick={() => setQuery({ add: "" })}>
            Add memory
          </Button>
        </div>
      }
    >
      <Suspense fallback={<Loading />}>
        {tabs.tab === "memories" && <Browser project={project} />}
        {tabs.tab === "logbook" && <Logbook project={project} />}
        {tabs.tab === "graph" && <GraphView project={project} />}
      </Suspense>
      {adding && <MemoryForm project={project} onClose={() => setQuery({ add: null })} />}
      {erasing && <EraseTextDialog project={project} onClose={() => setQuery({ erase: null })} />}
    </TabbedScreen>
  );
}
