import { ArchiveX } from "lucide-react";
import type { ReactNode } from "react";

import type { Hit, Source, Turn } from "../../bindings";
import { useAction } from "../../engine/queries";
import { useAgentName } from "../../shell/agents";
import { setQuery } from "../../shell/route";
import { moment } from "../../text/format";
import { Button } from "../../ui/Button";
import { PageText } from "../../ui/PageText";
import { forgetAll } from "./forgetting";

/** A search hit that is a piece of conversation, not a memory. */
export function Passage({ project, hit, ranking }: { project: string; hit: Hit; ranking: ReactNode }) {
  const agent = useAgentName(hit.source.agent);
  const forget = useAction((uuids: string[]) => forgetAll(uuids, project, () => "the passage"), {
    onSuccess: (done) => done.length > 0 && setQuery({ id: null }),
  });
  return (
    <>
      <header>
        <span className="kind muted">
          Conversation{agent && ` with ${agent}`}, {moment(hit.at)}
        </span>
        <h2 className="sr-only">Passage</h2>
        <div className="memory-text">
          <PageText markdown={hit.text} />
        </div>
      </header>
      {hit.source.uuids.length > 0 && (
        <div className="row">
          <Button icon={ArchiveX} onClick={() => forget.mutate(hit.source.uuids)}>
            Forget
          </Button>
          <small className="muted">Unpinned memories that came from it are forgotten too.</small>
        </div>
      )}
      {ranking}
      {hit.context.length > 0 && <Conversation turns={hit.context} source={hit.source} />}
    </>
  );
}

export function Conversation({ turns, source }: { turns: Turn[]; source: Source }) {
  const speakers = { user: "You", assistant: useAgentName(source.agent) ?? "The agent" };
  return (
    <section>
      <h3>Source conversation</h3>
      {turns.map(({ uuid, speaker, at, text }, index) => (
        <div key={index} className="entry" aria-current={source.uuids.includes(uuid)}>
          <small className="muted">
            <strong>{speakers[speaker]}</strong> · {moment(at)}
          </small>
          <PageText markdown={text} />
        </div>
      ))}
    </section>
  );
}
