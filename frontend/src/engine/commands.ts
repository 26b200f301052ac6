/** The app's commands. A failed one rejects with a message. */
import { invoke } from "@tauri-apps/api/core";
import { homeDir } from "@tauri-apps/api/path";

import type { Calls, Update } from "../bindings";

export type Method = keyof Calls;
export type Params<M extends Method> = Calls[M]["params"];
export type Reply<M extends Method> = Calls[M]["reply"];

export type Link =
  | { state: "connected"; update: Update }
  | { state: "connecting" }
  | { state: "stopped" }
  | { state: "failed"; error: string };

export interface DiskUse {
  memory: number;
  receipts: number;
  checkpoints: number;
}

/** Without a `checkout`, the engine works in the one that was last active. */
export function call<M extends Method>(method: M, params: Params<M>, project: string | null, checkout?: string) {
  return invoke<Reply<M>>("call", { method, params, project, checkout });
}

export const currentLink = () => invoke<Link>("link");
export const startEngine = () => invoke<null>("start_engine");
/** Gives what `taffrail setup` or `taffrail uninstall` printed. */
export const connectAgent = (agent: string, connected: boolean) =>
  invoke<string>("connect_agent", { agent, connected });
export const runDemo = () => invoke<string>("run_demo");
/** `null` only reads the setting. */
export const startAtLogin = (enabled: boolean | null) => invoke<boolean>("start_at_login", { enabled });
export const exportPath = (name: "receipts" | "memory" | "backup", extension: string) =>
  invoke<string>("export_path", { name, extension });
export const diskUse = (project: string) => invoke<DiskUse>("disk_use", { project });

export const startsAtHome = (path: string) => /^~([/\\]|$)/.test(path);

/** A typed path as the engine takes it, since no shell has expanded its `~`. */
export async function expandHome(path: string): Promise<string> {
  if (!startsAtHome(path)) return path;
  const home = await homeDir().catch((cause: unknown) => {
    throw new Error("Your home folder could not be found. Write its path in place of ~.", { cause });
  });
  return home.replace(/[/\\]$/, "") + path.slice(1);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
