import { Check, ChevronsUpDown } from "lucide-react";
import { DropdownMenu } from "radix-ui";

import { switchProject, useProjects } from "./project";

export function ProjectSwitcher() {
  const { projects, current } = useProjects();
  const name = current?.name ?? "No project";
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger
        className="project-switcher"
        disabled={projects.length === 0}
        aria-label={`Project: ${name}`}
      >
        <span className="grow clip">{name}</span>
        <ChevronsUpDown aria-hidden size={14} />
      </DropdownMenu.Trigger>
      <DropdownMenu.Content className="menu" align="start" sideOffset={4}>
        <DropdownMenu.RadioGroup value={current?.id} onValueChange={switchProject}>
          {projects.map(({ id, name, folder }) => (
            <DropdownMenu.RadioItem key={id} value={id}>
              <span className="grow">
                <span className="clip">{name}</span>
                <small className="clip muted">{folder}</small>
              </span>
              <DropdownMenu.ItemIndicator>
                <Check aria-hidden size={14} />
              </DropdownMenu.ItemIndicator>
            </DropdownMenu.RadioItem>
          ))}
        </DropdownMenu.RadioGroup>
      </DropdownMenu.Content>
    </DropdownMenu.Root>
  );
}
