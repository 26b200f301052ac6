/** Reading the engine's survey of the projects. */
import type { ProjectDetail, ProjectSurvey } from "../../../bindings";
import { count } from "../../../text/format";
import { titled } from "./titles";

export type Listed = ProjectDetail & { title: string };

export function listed({ projects, offers }: ProjectSurvey) {
  const all = titled(projects);
  const find = (wanted: string) => all.find(({ id }) => id === wanted);
  return {
    projects: all,
    offers: offers.flatMap((offer) => {
      const [from, into] = [find(offer.from), find(offer.into)];
      return from && into ? [{ from, into, why: offer.why }] : [];
    }),
  };
}

export function holdings({ memories, orders }: ProjectDetail): string {
  return `${count(memories, "memory", "memories")}, ${count(orders, "standing order")}`;
}

/** The project to show once `gone` is no more: the same one, or else its heir, or else the last used. */
export function selectionAfter(projects: { id: string }[], selected: string | undefined, gone: string, heir?: string) {
  const left = projects.map(({ id }) => id).filter((id) => id !== gone);
  return left.find((id) => id === selected) ?? heir ?? left[0] ?? null;
}
