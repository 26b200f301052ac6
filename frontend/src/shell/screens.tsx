import { BookOpen, Inbox as InboxIcon, ListChecks, Route, Scale, Settings2, Undo2 } from "lucide-react";
import { lazy, type ReactNode } from "react";

import type { Project } from "../bindings";
import { Inbox } from "../screens/inbox/Inbox";
import { InCheckout, InCheckoutIfAny } from "./checkout";
import { WithProject } from "./project";

const Memory = lazy(() => import("../screens/memory/MemoryScreen"));
const Activity = lazy(() => import("../screens/activity/Activity"));
const Undo = lazy(() => import("../screens/undo/UndoScreen"));
const Work = lazy(() => import("../screens/work/WorkScreen"));
const Rules = lazy(() => import("../screens/rules/Rules"));
const Settings = lazy(() => import("../screens/settings/Settings"));

const inCheckout = (title: string, view: (project: Project) => ReactNode) => (
  <WithProject title={title}>{(project) => <InCheckout project={project}>{view(project)}</InCheckout>}</WithProject>
);

/** In the order of the sidebar, and of the keys Control+1 to Control+7. */
export const SCREENS = [
  { name: "inbox", title: "Inbox", icon: InboxIcon, view: <Inbox /> },
  {
    name: "memory",
    title: "Memory",
    icon: BookOpen,
    view: inCheckout("Memory", ({ id }) => <Memory project={id} />),
  },
  {
    name: "activity",
    title: "Activity",
    icon: Route,
    view: inCheckout("Activity", ({ id }) => <Activity project={id} />),
  },
  {
    name: "undo",
    title: "Undo",
    icon: Undo2,
    view: inCheckout("Undo", (project) => <Undo project={project} />),
  },
  {
    name: "work",
    title: "Work",
    icon: ListChecks,
    view: inCheckout("Work", ({ id }) => <Work project={id} />),
  },
  {
    name: "rules",
    title: "Rules",
    icon: Scale,
    view: (
      <InCheckoutIfAny>
        <Rules />
      </InCheckoutIfAny>
    ),
  },
  { name: "settings", title: "Settings", icon: Settings2, view: <Settings /> },
] as const;
