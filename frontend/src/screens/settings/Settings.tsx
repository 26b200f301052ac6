import "./settings.css";

import { useTab } from "../../shell/route";
import { Pane, TabbedScreen } from "../../ui/Layout";
import { GROUPS } from "./catalog";
import { Data } from "./data/Data";
import { Desktop } from "./Desktop";
import { Health } from "./Health";
import { Projects } from "./projects/Projects";
import { SettingGroups } from "./SettingGroups";
import { Sync } from "./sync/Sync";

const TABS = [
  ["health", "Health"],
  ["general", "General"],
  ["projects", "Projects"],
  ["memory", "Capture and storage"],
  ["models", "Models"],
  ["data", "Data"],
  ["sync", "Sync"],
] as const;

export default function Settings() {
  const tabs = useTab(TABS);
  const { tab } = tabs;
  return (
    <TabbedScreen title="Settings" {...tabs}>
      <Pane key={tab} label="Settings" className="sheet sections narrow settings">
        {tab === "general" && <Desktop />}
        {tab === "health" ? (
          <Health />
        ) : tab === "projects" ? (
          <Projects />
        ) : tab === "data" ? (
          <Data />
        ) : tab === "sync" ? (
          <Sync />
        ) : (
          <SettingGroups groups={GROUPS[tab]} />
        )}
      </Pane>
    </TabbedScreen>
  );
}
