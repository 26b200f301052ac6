import { shortId } from "../../../text/format";
import { visibleLine } from "../../../text/visible";

/** `title` tells a project from every other, which its name need not. */
export function titled<T extends { id: string; name: string }>(projects: T[]): (T & { title: string })[] {
  return projects.map((project) => {
    const hasNamesake = projects.some(({ id, name }) => id !== project.id && name === project.name);
    return { ...project, title: visibleLine(project.name) + (hasNamesake ? ` (${shortId(project.id)})` : "") };
  });
}
