import { BookOpen, Inbox, ListChecks, Route, Scale, Settings2, Undo2 } from "lucide-react";

/** In the order of the sidebar, and of the keys Control+1 to Control+7. */
export const SCREENS = [
  { name: "inbox", title: "Inbox", icon: Inbox },
  { name: "memory", title: "Memory", icon: BookOpen },
  { name: "activity", title: "Activity", icon: Route },
  { name: "undo", title: "Undo", icon: Undo2 },
  { name: "work", title: "Work", icon: ListChecks },
  { name: "rules", title: "Rules", icon: Scale },
  { name: "settings", title: "Settings", icon: Settings2 },
] as const;
