import { Command } from "cmdk";
import { Dialog } from "radix-ui";
import { useState } from "react";
import { toast } from "sonner";

import { useUpdate } from "../engine/link";
import { useChange } from "../engine/queries";
import { Modal } from "../ui/Modal";
import { prefer } from "./preferences";
import { switchProject, useProjects } from "./project";
import { navigate } from "./route";
import { SCREENS } from "./screens";
import { THEMES } from "./theme";
import { useModes } from "./useModes";

interface Entry {
  text: string;
  hint?: string;
  run: () => void;
}

const link = (text: string, to: string): Entry => ({ text, run: () => navigate(to) });

const wordsOf = (text: string) => text.toLowerCase().split(/[\s_.-]+/);

function useGroups(): Record<string, Entry[]> {
  const { projects } = useProjects();
  const { off } = useUpdate().status;
  const modes = useModes();
  const halt = useChange("sessions.halt", null, {
    onSuccess: (controls) => {
      if (controls.holds.length === 0) toast("No session is live, so nothing was stopped");
    },
  });
  return {
    "Go to": [
      ...SCREENS.map(({ name, title }) => link(title, `/${name}`)),
      link("Project overview and logbook", "/memory?tab=logbook"),
      link("Memory graph", "/memory?tab=graph"),
      link("Sessions", "/activity?tab=sessions"),
      link("Charts", "/activity?tab=charts"),
      link("Review memories", "/memory?tab=review"),
      link("File versions", "/undo?tab=versions"),
      link("Protection", "/undo?tab=protection"),
      link("Standing orders", "/rules?tab=orders"),
      link("Conduct guards", "/rules?tab=conduct"),
      link("Projects", "/settings?tab=projects"),
      link("Import, export and backup", "/settings?tab=data"),
      link("Sync", "/settings?tab=sync"),
      link("First run", "/welcome"),
    ],
    Do: [
      {
        text: "Emergency stop",
        hint: off ? "Taffrail is off" : "Holds every live session",
        run: () =>
          off
            ? toast.error("Nothing was stopped: Taffrail is off. Interrupt the agent in its terminal.")
            : halt.mutate({}),
      },
      link("Add a memory", "/memory?add"),
      link("Erase a text", "/memory?erase"),
      link("Add a document", "/work?add"),
      link("Undo the last change", "/activity?undo=latest"),
      link("Export receipts", "/activity?export"),
      link("Simulate a command", "/rules"),
      ...modes.map(({ name, on, set }) => ({
        text: `Turn ${name.toLowerCase()} ${on ? "off" : "on"}`,
        run: () => set(!on),
      })),
      ...THEMES.map(([theme, name]) => ({ text: `Use the ${name.toLowerCase()} theme`, run: () => prefer({ theme }) })),
    ],
    "Switch project": projects.map(({ id, name, folder }) => ({
      text: name,
      hint: folder,
      run: () => switchProject(id),
    })),
  };
}

export function Palette({ onClose }: { onClose: () => void }) {
  const [typed, setTyped] = useState("");
  // By the beginnings of words, so that a search for "merge" does not find the emergency stop.
  const matches = ({ text }: Entry) =>
    wordsOf(typed).every((start) => wordsOf(text).some((word) => word.startsWith(start)));
  const groups = Object.entries(useGroups()).map(([heading, entries]) => ({
    heading,
    entries: entries.filter(matches),
  }));
  if (typed.trim()) {
    const search = link(`Search memory for “${typed}”`, `/memory?q=${encodeURIComponent(typed)}`);
    groups.push({ heading: "Search", entries: [search] });
  }

  return (
    <Modal className="dialog palette" aria-describedby={undefined} onDismiss={onClose}>
      <Dialog.Title className="sr-only">Command palette</Dialog.Title>
      {/* Fuzzy matching could turn a search into a command that loosens the guard. */}
      <Command label="Command" shouldFilter={false} vimBindings={false} loop>
        <Command.Input placeholder="Type a command, or search memory" value={typed} onValueChange={setTyped} />
        <Command.List>
          {groups
            .filter(({ entries }) => entries.length > 0)
            .map(({ heading, entries }) => (
              <Command.Group key={heading} heading={heading}>
                {entries.map(({ text, hint = "", run }) => (
                  <Command.Item
                    key={text + hint}
                    value={text + hint}
                    onSelect={() => {
                      onClose();
                      run();
                    }}
                  >
                    {text}
                    <small className="clip muted">{hint}</small>
                  </Command.Item>
                ))}
              </Command.Group>
            ))}
        </Command.List>
      </Command>
    </Modal>
  );
}
