import "./memory.css";

import { Plus } from "lucide-react";
import { lazy, Suspense } from "react";

import { CheckoutPicker } from "../../shell/checkout";
import { setQuery, useQueryValue, useTab } from "../../shell/route";
import { Button } from "../../ui/Button";
import { TabbedScreen } from "../../ui/Layout";
import { Loading } from "../../ui/States";
import { Browser } from "./Browser";
import { DeriveButton } from "./DeriveButton";
import { EraseTextDialog } from "./EraseDialogs";
import { Logbook } from "./Logbook";
import { MemoryForm } from "./MemoryForm";
import { Reviews } from "./Reviews";
import { useReviews } from "./useReviews";

const GraphView = lazy(() => import("./GraphView"));

export default function MemoryScreen({ project }: { project: string }) {
  const waiting = useReviews(project).data?.reviews.length;
  const tabs = useTab([
    ["memories", "Memories"],
    ["review", waiting ? `Review (${waiting})` : "Review"],
    ["logbook", "Logbook"],
    ["graph", "Graph"],
  ]);
  const adding = useQueryValue("add") !== null;
  const erasing = useQueryValue("erase") !== null;
  return (
    <TabbedScreen
      title="Memory"
      {...tabs}
      tools={
        <div className="row">
          <CheckoutPicker />
          <DeriveButton project={project} />
          <Button icon={Plus} onClick={() => setQuery({ add: "" })}>
            Add memory
          </Button>
        </div>
      }
    >
      <Suspense fallback={<Loading />}>
        {tabs.tab === "memories" && <Browser project={project} />}
        {tabs.tab === "review" && <Reviews project={project} />}
        {tabs.tab === "logbook" && <Logbook project={project} />}
        {tabs.tab === "graph" && <GraphView project={project} />}
      </Suspense>
      {adding && <MemoryForm project={project} onClose={() => setQuery({ add: null })} />}
      {erasing && <EraseTextDialog project={project} onClose={() => setQuery({ erase: null })} />}
    </TabbedScreen>
  );
}
