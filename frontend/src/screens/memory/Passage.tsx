import type { ReactNode } from "react";

import type { Hit, Source, Turn } from "../../bindings";
import { moment } from "../../text/format";
import { SPEAKERS } from "./kinds";

/** A search hit that is a piece of conversation, not a memory. */
export function Passage({ hit, ranking }: { hit: Hit; ranking: ReactNode }) {
  return (
    <>
      <header>
        <span className="kind muted">Conversation, {moment(hit.at)}</span>
        <h2 className="sr-only">Passage</h2>
        <p className="memory-text prose">{hit.text}</p>
      </header>
      {ranking}
      {hit.context.length > 0 && <Conversation turns={hit.context} source={hit.source} />}
    </>
  );
}

export function Conversation({ turns, source }: { turns: Turn[]; source: Source }) {
  return (
    <section>
      <h3>Source conversation</h3>
      {turns.map(({ uuid, speaker, at, text }, index) => (
        <div key={index} className="entry" aria-current={source.uuids.includes(uuid)}>
          <small className="muted">
            <strong>{SPEAKERS[speaker]}</strong> · {moment(at)}
          </small>
          <p className="prose">{text}</p>
        </div>
      ))}
    </section>
  );
}
