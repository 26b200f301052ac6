import "./undo.css";

import { useQuery } from "@tanstack/react-query";
import { ShieldAlert } from "lucide-react";

import type { Project, Protection } from "../../bindings";
import { callQuery, LIVE, SLOW } from "../../engine/queries";
import { CheckoutPicker, useCheckout } from "../../shell/checkout";
import { useTab } from "../../shell/route";
import { count } from "../../text/format";
import { Button } from "../../ui/Button";
import { TabbedScreen } from "../../ui/Layout";
import { Literal } from "../../ui/Literal";
import { Loaded } from "../../ui/States";
import { ProtectionPane } from "./ProtectionPane";
import { Steps } from "./Steps";
import { UndoDialog } from "./UndoDialog";
import { Versions } from "./Versions";

const TABS = [
  ["timeline", "Timeline"],
  ["versions", "File versions"],
  ["protection", "Protection"],
] as const;

export default function UndoScreen({ project }: { project: Project }) {
  const tabs = useTab(TABS);
  const protection = useQuery({
    ...callQuery("undo.protection", {}, project.id, useCheckout()),
    refetchInterval: ({ state }) =>
      (state.data?.unprotected.some(({ gap }) => gap === "pending") ? LIVE : SLOW).refetchInterval,
  });

  return (
    <TabbedScreen title="Undo" {...tabs} tools={tabs.tab !== "timeline" && <CheckoutPicker />}>
      {tabs.tab !== "protection" && protection.data && (
        <GapBanner protection={protection.data} onOpen={() => tabs.onTab("protection")} />
      )}
      {tabs.tab === "timeline" && <Steps project={project} />}
      {tabs.tab === "versions" && <Versions project={project.id} />}
      {tabs.tab === "protection" && (
        <Loaded query={protection}>{(data) => <ProtectionPane project={project} protection={data} />}</Loaded>
      )}
      <UndoDialog project={project.id} />
    </TabbedScreen>
  );
}

function GapBanner({ protection: { state, unprotected }, onOpen }: { protection: Protection; onOpen: () => void }) {
  const [largest, ...others] = unprotected;
  if (state !== "off" && !largest) return null;
  return (
    <div className="banner" role="status">
      <ShieldAlert aria-hidden size={15} className="text-warn" />
      {state === "off" || !largest ? (
        <span className="grow">Checkpoints are off here, so new changes cannot be undone.</span>
      ) : (
        <span className="grow">
          Not protected:{" "}
          <code>
            <Literal text={largest.path} />
          </code>
          {others.length > 0 && ` and ${count(others.length, "other")}`}
        </span>
      )}
      <Button onClick={onOpen}>See why</Button>
    </div>
  );
}
