/** Paths as the engine spells them, on any system. */
import { startsAtHome } from "../../engine/commands";

const NOT_A_PATH = /^(stash|HEAD|refs\/\S+)( of .*\.git.*)?$| \(in git's index.*\)$/;

export const isAbsolute = (path: string) => /^([/\\]|[a-z]:[/\\])/i.test(path);
/** Whether a typed path names one place, wherever it is read. */
export const isFull = (path: string) => isAbsolute(path) || startsAtHome(path);
export const baseName = (path: string) => path.split(/[/\\]/).at(-1) ?? "";
export const withoutEndSlash = (path: string) => path.replace(/(?<=.)[/\\]$/, "");

/** Every folder that holds `path`, outermost first. */
export function foldersAbove(path: string): string[] {
  const bare = withoutEndSlash(path);
  return Array.from(bare.matchAll(/[/\\]/g), ({ index }) => bare.slice(0, index || 1));
}

/** The file that a changed target names, or `null` for a part of git's state. */
export function fileOf(target: string, worktree: string): string | null {
  if (NOT_A_PATH.test(target)) return null;
  if (isAbsolute(target)) return target;
  return withoutEndSlash(worktree) + (worktree.startsWith("/") ? "/" : "\\") + target;
}

/** A name beside the file that tells its versions apart, and keeps the extension. */
export function copyPath(path: string, writtenAt: string): string {
  const at = new Date(writtenAt);
  const digits = (...parts: number[]) => parts.map((part) => String(part).padStart(2, "0")).join("");
  const date = digits(at.getFullYear(), at.getMonth() + 1, at.getDate());
  const time = digits(at.getHours(), at.getMinutes(), at.getSeconds());
  const extension = /(?<=.)\.[^.]+$/.exec(baseName(path))?.[0] ?? "";
  return `${path.slice(0, path.length - extension.length)}.${date}-${time}${extension}`;
}
