/** The settings that the window offers. The engine checks their values. */
import type { Options } from "../../ui/Fields";

export interface SettingInfo {
  key: string;
  name: string;
  hint?: string;
  /** A `secret` is the key of the service that the setting `key` chooses. */
  control: "switch" | "text" | "list" | "secret" | { unit: string } | { options: Options<string> };
  /** Shown only while another setting has one of these values. */
  when?: { key: string; values: string[] };
}

export interface Group {
  title: string;
  hint?: string;
  settings: SettingInfo[];
}

const ANY_PROVIDER = { key: "llm.provider", values: ["claude", "anthropic", "openai"] };
const PROVIDER_SERVER = { key: "llm.provider", values: ["anthropic", "openai"] };
const EMBEDDER_SERVER = { key: "memory.embedder", values: ["ollama", "openai"] };

export const GROUPS: Record<"general" | "memory" | "models", Group[]> = {
  general: [
    {
      title: "Guard",
      settings: [
        {
          key: "guard.waitSeconds",
          name: "Wait for an answer",
          hint: "How long a call from an unattended session is held for you.",
          control: { unit: "seconds" },
        },
        { key: "guard.trustMinutes", name: "Trust mode lasts", control: { unit: "minutes" } },
        {
          key: "guard.learnOrders",
          name: "Learn standing orders",
          hint: "Keep lasting orders that you type, such as “never push to main”.",
          control: "switch",
        },
        {
          key: "guard.allowOwnTools",
          name: "Allow memory tools unasked",
          hint: "Skip the agent’s permission prompt for Taffrail’s own tools.",
          control: "switch",
        },
        {
          key: "guard.disposable",
          name: "Disposable folders",
          hint: "Further names of folders that hold only build output, with commas between.",
          control: "list",
        },
        {
          key: "hooks.preToolUse.excludeTools",
          name: "Tools left unchecked",
          hint: "Names, with commas between. * is a wildcard.",
          control: "list",
        },
      ],
    },
  ],
  memory: [
    {
      title: "Capture and recall",
      hint: "Secrets are masked before anything is remembered.",
      settings: [
        { key: "memory.capture", name: "Remember conversations", control: "switch" },
        {
          key: "memory.captureTools",
          name: "Remember output of these tools",
          hint: "The first 500 characters. Names, with commas between.",
          control: "list",
        },
        { key: "memory.keepRaw", name: "Keep a copy of transcripts", control: "switch" },
        { key: "memory.saveInterval", name: "During a long turn, capture every", control: { unit: "calls" } },
        {
          key: "memory.startBudget",
          name: "Recall at the start of a session",
          hint: "The most that an agent is told as a session opens.",
          control: { unit: "characters" },
        },
        {
          key: "memory.promptBudget",
          name: "Recall for each prompt",
          hint: "The most that is added to one prompt.",
          control: { unit: "characters" },
        },
      ],
    },
    {
      title: "Retention",
      settings: [
        {
          key: "receipts.retentionDays",
          name: "Keep receipts for",
          hint: "0 keeps them all.",
          control: { unit: "days" },
        },
        {
          key: "checkpoints.enabled",
          name: "Save checkpoints",
          hint: "Save the project’s files before each call that may write, so that it can be undone.",
          control: "switch",
        },
        { key: "checkpoints.retentionDays", name: "Keep checkpoints for", control: { unit: "days" } },
        {
          key: "checkpoints.maxCallMb",
          name: "Largest checkpoint",
          hint: "The most that is saved of a checkout for one call. Small and hand-made files come first.",
          control: { unit: "MB" },
        },
        {
          key: "checkpoints.maxTotalMb",
          name: "All checkpoints together",
          hint: "Beyond this, old checkpoints are thinned, then removed.",
          control: { unit: "MB" },
        },
      ],
    },
  ],
  models: [
    {
      title: "Search models",
      hint: "The built-in ones run on this machine. A server that you choose is sent all that is remembered.",
      settings: [
        {
          key: "memory.embedder",
          name: "Embedder",
          hint: "Finds memories by meaning. Changing it embeds everything again.",
          control: {
            options: [
              ["granite", "Granite (12 languages)"],
              ["minilm", "MiniLM (English)"],
              ["multilingual", "Multilingual"],
              ["ollama", "Ollama"],
              ["openai", "OpenAI-compatible server"],
              ["none", "None: words alone"],
            ],
          },
        },
        {
          key: "memory.embedderModel",
          name: "Embedder’s model",
          hint: "Its name on the server, such as nomic-embed-text.",
          control: "text",
          when: EMBEDDER_SERVER,
        },
        {
          key: "memory.embedderUrl",
          name: "Embedder’s address",
          hint: "Leave it empty for the usual one.",
          control: "text",
          when: EMBEDDER_SERVER,
        },
        { key: "memory.embedder", name: "Embedder’s key", control: "secret", when: EMBEDDER_SERVER },
        {
          key: "memory.reranker",
          name: "Reranker",
          hint: "Reorders the hits of a search.",
          control: {
            options: [
              ["tinybert", "TinyBERT (faster)"],
              ["minilm", "MiniLM (larger)"],
              ["none", "None"],
            ],
          },
        },
      ],
    },
    {
      title: "AI provider",
      hint: "Optional. It gives a second opinion on doubtful calls, and can improve memory. That spends tokens and sends it text.",
      settings: [
        {
          key: "llm.provider",
          name: "Provider",
          control: {
            options: [
              ["none", "None"],
              ["claude", "Claude Code (claude -p)"],
              ["anthropic", "Anthropic API"],
              ["openai", "OpenAI-compatible server"],
            ],
          },
        },
        {
          key: "llm.model",
          name: "Model",
          hint: "Haiku by default. An OpenAI-compatible server needs a name.",
          control: "text",
          when: ANY_PROVIDER,
        },
        {
          key: "llm.baseUrl",
          name: "Server address",
          hint: "For Ollama, http://localhost:11434/v1",
          control: "text",
          when: PROVIDER_SERVER,
        },
        { key: "llm.provider", name: "Provider’s key", control: "secret", when: PROVIDER_SERVER },
        { key: "llm.dailyTokenCap", name: "Daily cap", control: { unit: "tokens" }, when: ANY_PROVIDER },
        { key: "llm.timeoutSeconds", name: "Time-out", control: { unit: "seconds" }, when: ANY_PROVIDER },
      ],
    },
    {
      title: "Memory with AI",
      hint: "Each sends captured conversations to the provider, within the daily cap.",
      settings: [
        {
          key: "llm.logbook",
          name: "Write the logbook",
          hint: "Its entries, and the summaries of its archives.",
          control: "switch",
          when: ANY_PROVIDER,
        },
        {
          key: "llm.extraction",
          name: "Extract facts",
          hint: "Facts, preferences and events, each citing the turns that it came from.",
          control: "switch",
          when: ANY_PROVIDER,
        },
        {
          key: "llm.contextualRetrieval",
          name: "Add context for search",
          hint: "A sentence for each exchange, by which it is found too.",
          control: "switch",
          when: ANY_PROVIDER,
        },
      ],
    },
  ],
};
