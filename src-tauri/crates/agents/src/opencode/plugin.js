// Written by `taffrail setup --agent opencode`. `taffrail uninstall --agent opencode` removes it.
/* global PROGRAMS -- Setup adds it at the end. */
import { execFile, execFileSync } from "node:child_process";
import process from "node:process";

const ARGUMENTS = ["opencode"];

function ask(event) {
  return new Promise((resolve, reject) => {
    const child = execFile(PROGRAMS.hook, ARGUMENTS, (error, printed) => (error ? reject(error) : resolve(printed)));
    child.stdin.on("error", reject).end(event);
  }).then((printed) => JSON.parse(printed || "{}"));
}

// OpenCode does not wait for the handler of an event, and may be about to exit.
function askAtOnce(event) {
  try {
    return JSON.parse(execFileSync(PROGRAMS.hook, ARGUMENTS, { input: event, encoding: "utf8" }) || "{}");
  } catch {
    return {};
  }
}

export const Taffrail = async ({ client, directory }) => {
  const parents = new Map();
  const sessions = new Map();

  const rootOf = (id) => (parents.has(id) ? rootOf(parents.get(id)) : id);
  const event = (name, id, fields) => {
    const agent_id = parents.has(id) ? id : undefined;
    const origin = { session_id: rootOf(id), agent_id, cwd: directory, pid: process.pid };
    return JSON.stringify({ hook_event_name: name, ...origin, ...fields });
  };
  const show = (answer) => {
    if (answer.notice) client.tui?.showToast({ body: { message: answer.notice, variant: "info" } })?.catch(() => {});
    return answer;
  };
  // A throw in any other hook than the one before a call would end the whole run.
  const report = (name, id, fields) => ask(event(name, id, fields)).then(show, () => ({}));
  const call = ({ tool, callID }, args) => ({ tool_name: tool, tool_use_id: callID, tool_input: args ?? {} });

  return {
    config(config) {
      config.mcp ??= {};
      config.mcp.taffrail ??= { type: "local", command: [PROGRAMS.cli, "mcp", "--agent", "opencode"] };
    },

    async "chat.message"({ sessionID }, { message, parts }) {
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      if (parents.has(sessionID) || typed.length === 0) return;
      if (!sessions.has(sessionID)) {
        sessions.set(sessionID, { start: (await report("start", sessionID, { source: "startup" })).context });
      }
      Object.assign(sessions.get(sessionID), { reply: "", isWorking: true, wasSentBack: false });
      const { context } = await report("prompt", sessionID, { prompt: typed.map((part) => part.text).join("\n\n") });
      const id = `${parts.at(-1).id}t`;
      if (context) parts.push({ id, sessionID, messageID: message.id, type: "text", text: context, synthetic: true });
    },

    "experimental.chat.system.transform"({ sessionID }, { system }) {
      const start = sessions.get(rootOf(sessionID))?.start;
      if (start) system.push(start);
    },

    async "tool.execute.before"(input, { args }) {
      const failed = (error) => ({ refusal: `Taffrail could not check this call: ${error.message}` });
      const { refusal } = await ask(event("before", input.sessionID, call(input, args))).then(show, failed);
      if (refusal) throw new Error(refusal);
    },

    async "tool.execute.after"(input, result) {
      const ending = { output: result?.output, exit: result?.metadata?.exit };
      const { context } = await report("after", input.sessionID, { ...call(input, input.args), ...ending });
      if (context && typeof result?.output === "string") result.output += `\n\n${context}`;
    },

    "experimental.text.complete"({ sessionID }, { text }) {
      if (sessions.has(sessionID)) sessions.get(sessionID).reply = text;
    },

    event({ event: { type, properties } }) {
      if (properties?.info?.parentID && type.startsWith("session.")) {
        parents.set(properties.info.id, properties.info.parentID);
      }
      const id = properties?.sessionID;
      const session = sessions.get(id);
      if (type !== "session.idle" || !session?.isWorking) return;
      const ending = { reply: session.reply, stop_hook_active: session.wasSentBack };
      const { refusal } = show(askAtOnce(event("stop", id, ending)));
      session.isWorking = session.wasSentBack = Boolean(refusal);
      if (!refusal) return;
      const parts = [{ type: "text", text: refusal, synthetic: true }];
      client.session.prompt({ path: { id }, body: { parts } }).catch(() => {});
    },
  };
};
