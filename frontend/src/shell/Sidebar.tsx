import { Command } from "lucide-react";

import type { EngineStatus } from "../bindings";
import { useUpdate } from "../engine/link";
import { useReviews } from "../screens/memory/useReviews";
import { count } from "../text/format";
import { Toggle } from "../ui/Fields";
import { Logo } from "../ui/Logo";
import { useProjects } from "./project";
import { ProjectSwitcher } from "./ProjectSwitcher";
import { SCREENS } from "./screens";
import { useModes } from "./useModes";

function troubleIn({ off, problems, connected }: EngineStatus): string | null {
  if (off) return "Switched off";
  if (problems.length > 0) return count(problems.length, "problem");
  return connected ? null : "Not set up";
}

export function Sidebar({ screen, onPalette }: { screen: string; onPalette: () => void }) {
  const { approvals, status } = useUpdate();
  const waiting = approvals.filter(({ sent }) => !sent).length;
  const reviews = useReviews(useProjects().current?.id ?? null).data?.reviews.length ?? 0;
  const modes = useModes();
  const trouble = troubleIn(status);

  return (
    <aside className="sidebar" aria-label="Sidebar">
      <div className="brand">
        <Logo size={30} /> Taffrail
      </div>
      <ProjectSwitcher />
      <nav aria-label="Screens">
        {SCREENS.map(({ name, title, icon: Icon }) => (
          <a
            key={name}
            title={name === "memory" && reviews > 0 ? `${count(reviews, "pair")} to review` : undefined}
            href={`#/${name}`}
            aria-current={name === screen ? "page" : undefined}
          >
            <Icon aria-hidden size={16} />
            <span className="grow">{title}</span>
            {name === "inbox" && waiting > 0 && <span className="waiting">{waiting}</span>}
            {name === "memory" && reviews > 0 && <span className="waiting" aria-hidden data-count={reviews} />}
          </a>
        ))}
        <button type="button" onClick={onPalette} aria-keyshortcuts="Control+K">
          <Command aria-hidden size={16} />
          <span className="grow">Commands</span>
          <kbd aria-hidden data-key="Control+K" />
        </button>
      </nav>
      <span className="sr-only" role="status">
        {waiting > 0 && `${count(waiting, "request")} waiting`}
      </span>
      <div className="modes">
        {modes.map(({ name, hint, on, detail, set }) => (
          <div key={name} className="row" title={hint}>
            <span className="grow">
              {name} {detail && <small>{detail}</small>}
            </span>
            <Toggle aria-label={name} checked={on} onCheckedChange={set} />
          </div>
        ))}
      </div>
      <a className="engine-state" href="#/settings" data-trouble={trouble !== null}>
        {trouble ?? "On watch"}
      </a>
    </aside>
  );
}
