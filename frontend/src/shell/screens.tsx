import { BookOpen, Inbox as InboxIcon, ListChecks, Route, Scale, Settings2, Undo2 } from "lucide-react";
import { lazy } from "react";

import { Inbox } from "../screens/inbox/Inbox";
import { WithProject } from "./project";

const Memory = lazy(() => import("../screens/memory/MemoryScreen"));
const Activity = lazy(() => import("../screens/activity/Activity"));
const Undo = lazy(() => import("../screens/undo/UndoScreen"));
const Work = lazy(() => import("../screens/work/WorkScreen"));
const Rules = lazy(() => import("../screens/rules/Rules"));
const Settings = lazy(() => import("../screens/settings/Settings"));

/** In the order of the sidebar, and of the keys Control+1 to Control+7. */
export const SCREENS = [
  { name: "inbox", title: "Inbox", icon: InboxIcon, view: <Inbox /> },
  {
    name: "memory",
    title: "Memory",
    icon: BookOpen,
    view: <WithProject title="Memory">{({ id }) => <Memory project={id} />}</WithProject>,
  },
  {
    name: "activity",
    title: "Activity",
    icon: Route,
    view: <WithProject title="Activity">{({ id }) => <Activity project={id} />}</WithProject>,
  },
  {
    name: "undo",
    title: "Undo",
    icon: Undo2,
    view: <WithProject title="Undo">{(project) => <Undo project={project} />}</WithProject>,
  },
  {
    name: "work",
    title: "Work",
    icon: ListChecks,
    view: <WithProject title="Work">{({ id }) => <Work project={id} />}</WithProject>,
  },
  { name: "rules", title: "Rules", icon: Scale, view: <Rules /> },
  { name: "settings", title: "Settings", icon: Settings2, view: <Settings /> },
] as const;
