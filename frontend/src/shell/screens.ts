import { BookOpen, Inbox, ListChecks, Route, Scale, Settings2 } from "lucide-react";

/** In the order of the sidebar, and of the keys Control+1 to Control+6. */
export const SCREENS = [
  { name: "inbox", title: "Inbox", icon: Inbox },
  { name: "memory", title: "Memory", icon: BookOpen },
  { name: "activity", title: "Activity", icon: Route },
  { name: "work", title: "Work", icon: ListChecks },
  { name: "rules", title: "Rules", icon: Scale },
  { name: "settings", title: "Settings", icon: Settings2 },
] as const;
