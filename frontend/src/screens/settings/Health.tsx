import { useQuery } from "@tanstack/react-query";

import type { Project } from "../../bindings";
import { diskUse, messageOf } from "../../engine/commands";
import { useUpdate } from "../../engine/link";
import { callQuery, LIVE, SLOW } from "../../engine/queries";
import { useProjects } from "../../shell/project";
import { ago, bytes, count, moment, number } from "../../text/format";
import { Fact, Section } from "../../ui/Layout";
import { Loaded } from "../../ui/States";
import { useNow } from "../../ui/useNow";
import { Agents } from "./Agents";
import { Checkup } from "./Checkup";
import { ModelStatus } from "./ModelStatus";

export function Health() {
  const update = useUpdate();
  // The counts of sessions and jobs change without an update.
  const { sessions, jobs } = useQuery({ ...callQuery("engine.status", {}, null), ...LIVE }).data ?? update.status;
  const { problems, connected, version, started_at, models, home } = update.status;
  const { query: projects, current } = useProjects();
  const calmTitle = connected ? "No problems reported" : "Not set up yet";

  return (
    <>
      <Section title={problems.length > 0 ? count(problems.length, "problem") : calmTitle}>
        {problems.map((problem) => (
          <p key={problem} className="note warn">
            {problem}
          </p>
        ))}
        <dl className="facts">
          {!connected && (
            <Fact name="Agents">
              None is connected. <a href="#/welcome">Set one up</a>
            </Fact>
          )}
          <Fact name="Engine">
            Version {version}, running since {moment(started_at)}
          </Fact>
          <Fact name="At work on">
            {count(sessions, "session")} and {count(jobs, "job")}
          </Fact>
          <Fact name="Models">
            <ModelStatus models={models} />
          </Fact>
          <Fact name="Data">
            <code>{home}</code>
          </Fact>
        </dl>
      </Section>
      <Section title="Agents" hint="Those that are connected share each project’s memory, orders and receipts.">
        <Agents />
      </Section>
      <Section title="Projects" hint="When capture last worked in each, and the disk space that it takes.">
        <Loaded query={projects}>
          {({ projects }) =>
            projects.length === 0 ? (
              <p className="muted">None yet. Start an agent in a project’s folder.</p>
            ) : (
              <table>
                <thead>
                  <tr>
                    {["Project", "Last capture", "Memories", "Store", "Receipts", "Checkpoints"].map((name) => (
                      <th key={name} scope="col">
                        {name}
                      </th>
                    ))}
                  </tr>
                </thead>
                <tbody>
                  {projects.map((project) => (
                    <ProjectRow key={project.id} project={project} />
                  ))}
                </tbody>
              </table>
            )
          }
        </Loaded>
      </Section>
      {current && <Checkup key={current.id} project={current} />}
    </>
  );
}

function ProjectRow({ project: { id, name, folder } }: { project: Project }) {
  const now = useNow();
  const health = useQuery({ ...callQuery("memory.health", {}, id), ...SLOW });
  const disk = useQuery({ queryKey: ["disk_use", id], queryFn: () => diskUse(id), ...SLOW });
  const captured = health.data?.last_capture;
  return (
    <tr>
      <th scope="row">
        {name}
        <small className="muted block">{folder}</small>
      </th>
      {health.isError ? (
        <td colSpan={2} className="text-bad">
          {messageOf(health.error)}
        </td>
      ) : (
        <>
          <td title={captured ? moment(captured) : undefined}>
            {captured ? ago(captured, now) : health.data ? "never" : "…"}
          </td>
          <td>{health.data ? number(health.data.memories) : "…"}</td>
        </>
      )}
      {(["memory", "receipts", "checkpoints"] as const).map((part) => (
        <td key={part}>{disk.data ? bytes(disk.data[part]) : disk.isError ? "unknown" : "…"}</td>
      ))}
    </tr>
  );
}
