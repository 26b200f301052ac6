/** Which project the window shows. */
import { useQuery } from "@tanstack/react-query";
import { FolderOpen } from "lucide-react";
import { Fragment, type ReactNode, useEffect } from "react";

import type { Project } from "../bindings";
import { callQuery, LIVE } from "../engine/queries";
import { Screen } from "../ui/Layout";
import { Empty, Loaded } from "../ui/States";
import { prefer, usePreferences } from "./preferences";
import { setQuery, useQueryValue } from "./route";

export function useProjects() {
  const query = useQuery({ ...callQuery("projects.list", {}, null), ...LIVE });
  const linked = useQueryValue("project");
  const preferred = usePreferences((preferences) => preferences.project);
  const projects = query.data?.projects ?? [];
  // A link to an unknown project must not act on another one.
  const current = linked
    ? projects.find(({ id }) => id === linked)
    : (projects.find(({ id }) => id === preferred) ?? projects.at(0));
  return { query, projects, current };
}

export function switchProject(project: string | null) {
  prefer({ project });
  setQuery({ project: null, id: null, undo: null, session: null, story: null, turn: null, path: null });
}

/** Projects are listed by latest use, so without this a busy session elsewhere would switch the view. */
export function usePinnedProject() {
  const id = useProjects().current?.id;
  useEffect(() => {
    if (id) prefer({ project: id });
  }, [id]);
}

export function WithProject({ title, children }: { title: string; children: (project: Project) => ReactNode }) {
  const { query, current } = useProjects();
  if (current) return <Fragment key={current.id}>{children(current)}</Fragment>;
  return (
    <Screen title={title}>
      <Loaded query={query}>
        {() => (
          <Empty icon={FolderOpen} title="No project yet">
            Start an agent in a project’s folder, and it appears here.
          </Empty>
        )}
      </Loaded>
    </Screen>
  );
}
