/** The settings that the window offers. The engine checks their values. */
import type { Options } from "../../ui/Fields";

export interface SettingInfo {
  key: string;
  name: string;
  hint?: string;
  control: "switch" | "text" | "list" | { unit: string } | { options: Options<string> };
  /** Shown only with these AI providers. */
  providers?: string[];
}

interface Group {
  title: string;
  hint?: string;
  settings: SettingInfo[];
}

const ANY_PROVIDER = ["claude", "anthropic", "openai"];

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
          hint: "Skip Claude Code’s permission prompt for Taffrail’s own tools.",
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
          hint: "At most.",
          control: { unit: "characters" },
        },
        {
          key: "memory.promptBudget",
          name: "Recall for each prompt",
          hint: "At most.",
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
          hint: "Copy what a call would destroy, so that it can be undone.",
          control: "switch",
        },
        { key: "checkpoints.retentionDays", name: "Keep checkpoints for", control: { unit: "days" } },
        { key: "checkpoints.maxCallMb", name: "Largest checkpoint", control: { unit: "MB" } },
        {
          key: "checkpoints.maxTotalMb",
          name: "All checkpoints together",
          hint: "The oldest go first.",
          control: { unit: "MB" },
        },
      ],
    },
  ],
  models: [
    {
      title: "Search models",
      hint: "They run on this machine.",
      settings: [
        {
          key: "memory.embedder",
          name: "Embedder",
          hint: "Finds memories by meaning. Changing it embeds everything again.",
          control: {
            options: [
              ["minilm", "MiniLM (English)"],
              ["multilingual", "Multilingual"],
              ["none", "None: words alone"],
            ],
          },
        },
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
      hint: "Optional. With one, doubtful calls get a second opinion before you are asked, which spends tokens and sends it text.",
      settings: [
        {
          key: "llm.provider",
          name: "Provider",
          hint: "To give it a key, run “taffrail config set-key”.",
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
          providers: ANY_PROVIDER,
        },
        {
          key: "llm.baseUrl",
          name: "Server address",
          hint: "For Ollama, http://localhost:11434/v1",
          control: "text",
          providers: ["anthropic", "openai"],
        },
        { key: "llm.dailyTokenCap", name: "Daily cap", control: { unit: "tokens" }, providers: ANY_PROVIDER },
        { key: "llm.timeoutSeconds", name: "Time-out", control: { unit: "seconds" }, providers: ANY_PROVIDER },
      ],
    },
  ],
};
