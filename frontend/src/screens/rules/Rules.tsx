import "./rules.css";

import { FolderOpen } from "lucide-react";
import { Fragment } from "react";

import { useConfig } from "../../engine/config";
import { CheckoutPicker } from "../../shell/checkout";
import { useProjects } from "../../shell/project";
import { useTab } from "../../shell/route";
import { Pane, TabbedScreen } from "../../ui/Layout";
import { Empty, Loaded } from "../../ui/States";
import { SettingGroups } from "../settings/SettingGroups";
import { CONDUCT } from "./conduct";
import { useHasDraft } from "./draft";
import { Grants, Suggestions } from "./Grants";
import { OfferedOrders, Orders } from "./Orders";
import { ReplayBar } from "./ReplayBar";
import { Simulator } from "./Simulator";
import { Tuning } from "./Tuning";
import { UserRules } from "./UserRules";

const TABS = [
  ["guard", "Guard"],
  ["conduct", "Conduct"],
  ["own", "Your rules"],
  ["orders", "Orders and grants"],
] as const;

export default function Rules() {
  const tabs = useTab(TABS);
  const config = useConfig();
  const project = useProjects().current;
  const changed = useHasDraft();

  return (
    <TabbedScreen title="Rules" {...tabs} tools={<CheckoutPicker />}>
      <div className="split rules">
        <Pane key={tabs.tab} label="Rules" className="sheet sections">
          {tabs.tab === "conduct" ? (
            <SettingGroups groups={CONDUCT} />
          ) : tabs.tab !== "orders" ? (
            <Loaded query={config}>
              {(view) => (tabs.tab === "guard" ? <Tuning config={view} /> : <UserRules config={view} />)}
            </Loaded>
          ) : project ? (
            <Fragment key={project.id}>
              <Orders project={project} />
              <OfferedOrders project={project.id} />
              <Grants project={project.id} />
              <Suggestions project={project.id} />
            </Fragment>
          ) : (
            <Empty icon={FolderOpen} title="No project yet">
              Orders belong to a project. Start an agent in one, and it appears here.
            </Empty>
          )}
        </Pane>
        <Simulator project={project} unsaved={changed} />
      </div>
      {changed && <ReplayBar project={project} />}
    </TabbedScreen>
  );
}
