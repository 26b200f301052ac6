/** Reading the engine's survey of the projects. */
import type { ProjectDetail, ProjectSurvey } from "../../../bindings";
import { count, shortId } from "../../../text/format";
import { visibleLine } from "../../../text/visible";

/** `title` tells a project from every other, which its name need not. */
export type Listed = ProjectDetail & { title: string };

export function listed({ projects, offers }: ProjectSurvey) {
  const titled = projects.map((project): Listed => {
    const hasNamesake = projects.some(({ id, name }) => id !== project.id && name === project.name);
    return { ...project, title: visibleLine(project.name) + (hasNamesake ? ` (${shortId(project.id)})` : "") };
  });
  const find = (wanted: string) => titled.find(({ id }) => id === wanted);
  return {
    projects: titled,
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
