import type { ProjectDetail } from "../../../bindings";
import { Fact } from "../../../ui/Layout";
import { Literal } from "../../../ui/Literal";
import { holdings } from "./survey";

export function ProjectFacts({ project }: { project: ProjectDetail }) {
  const { folder, folders, remotes } = project;
  return (
    <dl className="facts">
      <Fact name="Holds">{holdings(project)}</Fact>
      <Fact name="Folders">
        {folders.length === 0 && <span className="muted">None now. It was last seen in</span>}
        <Lines lines={folders.length > 0 ? folders : [folder]} />
      </Fact>
      {remotes.length > 0 && (
        <Fact name="Remotes">
          <Lines lines={remotes} />
        </Fact>
      )}
    </dl>
  );
}

function Lines({ lines }: { lines: string[] }) {
  return lines.map((line) => (
    <code key={line} className="block">
      <Literal text={line} />
    </code>
  ));
}
