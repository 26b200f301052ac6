/** Which of a project's checkouts a screen shows and acts in. */
import { useQuery } from "@tanstack/react-query";
import { createContext, type ReactNode, use, useEffect, useState } from "react";
import { create } from "zustand";

import type { Project } from "../bindings";
import { call, type Method, type Params } from "../engine/commands";
import { type ChangeOptions, SLOW, useAction } from "../engine/queries";
import { visibleLine } from "../text/visible";
import { Select } from "../ui/Fields";
import { Loading } from "../ui/States";
import { useProjects } from "./project";

const STEPS_SEARCHED = 200;

/** What a person has picked, by project. */
export const usePicked = create<Partial<Record<string, string>>>(() => ({}));

/** The engine refuses any call for a folder that is no longer a checkout of the project. */
async function stillThere(project: string, folders: (string | undefined)[]): Promise<string[]> {
  const probe = (folder: string) =>
    call("config.get", {}, project, folder).then(
      () => [folder],
      () => [],
    );
  return (await Promise.all([...new Set(folders)].filter((it) => it !== undefined).map(probe))).flat();
}

const latestSteps = (project: string) =>
  call("undo.timeline", { limit: STEPS_SEARCHED, everywhere: true }, project).then(
    ({ steps }) => steps,
    () => [],
  );

/** The survey leaves out linked worktrees, which show by having been worked in. */
async function checkoutsOf({ id, folder }: Project): Promise<string[]> {
  const [{ projects }, steps] = await Promise.all([call("projects.survey", {}, null), latestSteps(id)]);
  const roots = projects.find((it) => it.id === id)?.folders ?? [];
  return stillThere(id, [...roots, folder, ...steps.map(({ worktree }) => worktree)]);
}

async function firstCheckout(project: Project): Promise<string | undefined> {
  const [usual] = await stillThere(project.id, [usePicked.getState()[project.id], project.folder]);
  return usual ?? (await checkoutsOf(project).catch(() => [])).at(0);
}

/** Where a step was taken, if that is still a checkout. Changes that were made outside an agent have no receipt. */
export async function checkoutOfStep(project: string, id: string): Promise<string | undefined> {
  const folder = await call("receipts.get", { id }, project).then(
    ({ place }) => place.worktree,
    async () => (await latestSteps(project)).find((step) => step.id === id)?.worktree,
  );
  return (await stillThere(project, [folder])).at(0);
}

const Shown = createContext<{ project: Project; checkout?: string; pick: (folder: string) => void } | null>(null);

/** Opens on the checkout that was picked or else last active, and stays there until a person picks another. */
export function InCheckout({ project, children }: { project: Project; children: ReactNode }) {
  const [atOpening] = useState(project);
  const [shown, setShown] = useState<{ checkout?: string }>();
  useEffect(() => {
    void firstCheckout(atOpening).then((checkout) => setShown((picked) => picked ?? { checkout }));
  }, [atOpening]);

  function pick(checkout: string) {
    usePicked.setState({ [project.id]: checkout });
    setShown({ checkout });
  }

  return shown ? <Shown value={{ project, ...shown, pick }}>{children}</Shown> : <Loading />;
}

/** For a screen that is also of use while there is no project. */
export function InCheckoutIfAny({ children }: { children: ReactNode }) {
  const { query, current } = useProjects();
  if (!current) return query.isFetched ? children : <Loading />;
  return (
    <InCheckout key={current.id} project={current}>
      {children}
    </InCheckout>
  );
}

/** Absent if none of the project's folders is left. */
export const useCheckout = () => use(Shown)?.checkout;

export function useCheckoutChange<M extends Method>(method: M, project: string, options: ChangeOptions<M>) {
  const checkout = useCheckout();
  return useAction((params: Params<M>) => call(method, params, project, checkout), options);
}

/** Shows `children` instead while there is nothing to choose. */
export function CheckoutPicker({ children }: { children?: ReactNode }) {
  const shown = use(Shown);
  const { data: folders = [] } = useQuery({
    queryKey: ["checkouts", shown?.project.id, shown?.project.folder],
    queryFn: () => (shown ? checkoutsOf(shown.project) : []),
    placeholderData: (previous) => previous,
    ...SLOW,
  });
  if (!shown?.checkout) return children;
  const options = [...new Set([...folders, shown.checkout])].map((folder) => [folder, visibleLine(folder)] as const);
  if (options.length < 2) return children;
  return (
    <Select
      className="checkout-picker"
      aria-label="Checkout"
      title={shown.checkout}
      value={shown.checkout}
      options={options}
      onChange={shown.pick}
    />
  );
}
