/** The setting by which one folder opts out of checkpoints. */
import { type Changes, isRecord, valueAt } from "../../engine/config";
import { foldersAbove, withoutEndSlash } from "./paths";

/** The listed folders that hold `folder`, innermost last. */
function holdersOf(config: unknown, folder: string) {
  const projects = valueAt(config, "projects");
  const listed = Object.entries(isRecord(projects) ? projects : {});
  return [...foldersAbove(folder), folder].flatMap((holder) =>
    listed.filter(([path]) => withoutEndSlash(path) === holder),
  );
}

export function isSkipped(config: unknown, folder: string): boolean {
  const choices = holdersOf(config, folder).map(([, settings]) => valueAt(settings, "skipCheckpoints"));
  return choices.findLast((choice) => typeof choice === "boolean") === true;
}

export function skipChanges(config: unknown, folder: string, skipCheckpoints: boolean): Changes {
  const [spelling] = holdersOf(config, folder).find(([path]) => withoutEndSlash(path) === folder) ?? [folder];
  return { projects: { [spelling]: { skipCheckpoints } } };
}
