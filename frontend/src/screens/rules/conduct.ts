/** The settings of the guards that watch how the agent works. */
import type { Group } from "../settings/catalog";

const MODES = [
  ["off", "Off"],
  ["advise", "Advise"],
  ["block", "Block"],
] as const;

/** For the guards that judge words, and so can be unsure. */
const JUDGING_MODES = [MODES[0], MODES[1], ["auto", "Auto"], MODES[2]] as const;

const GUARDS = [
  ["sycophancy", "Sycophancy", "Giving way on a fact, or saying that the tests pass, with nothing run to show it."],
  ["pressure", "Pressure", "Guidance after your complaints. At level 3, edits wait until the goal is restated."],
  ["path", "Path", "Using a .taffrail folder that is not this project’s."],
  ["docs", "Documents", "Changing a document’s file instead of using the tools."],
  ["verify", "Verification", "Writing a ticket’s verdict or check by hand."],
  ["regressing", "Regressing", "Writing a run’s plan, tickets or state by hand."],
] as const;

export const CONDUCT: Group[] = [
  {
    title: "Conduct guards",
    hint: "Advise tells the agent and stops nothing. Block holds the call or sends the reply back. Auto blocks only what the evidence proves wrong and advises on the rest; under Strict it blocks all.",
    settings: GUARDS.map(([guard, name, hint]) => ({
      key: `coach.guards.${guard}`,
      name,
      hint,
      control: { options: guard === "sycophancy" || guard === "pressure" ? JUDGING_MODES : MODES },
    })),
  },
  {
    title: "Checklist and emergency stop",
    settings: [
      {
        key: "coach.rulesInjectionFrequency",
        name: "Repeat the checklist every",
        hint: "It reminds the agent to verify before it claims. 0 leaves it out.",
        control: { unit: "prompts" },
      },
      {
        key: "coach.stopKeywords",
        name: "Stop keywords",
        hint: "Type one to an agent to stop its changes. With commas between; letter case counts.",
        control: "list",
      },
    ],
  },
];
