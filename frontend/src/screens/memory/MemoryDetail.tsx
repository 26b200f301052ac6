import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";

import type { Memory, Relation } from "../../bindings";
import { callQuery } from "../../engine/queries";
import { useAgentName } from "../../shell/agents";
import { setQuery } from "../../shell/route";
import { calendarDate, count, moment, percent, unmarked } from "../../text/format";
import { Fact } from "../../ui/Layout";
import { Literal } from "../../ui/Literal";
import { PageText } from "../../ui/PageText";
import { Loaded } from "../../ui/States";
import { ASIDE, byline, confinement, isRestorable, KIND_NAMES, origin, RELATIONS } from "./kinds";
import { type Marking, MemoryActions } from "./MemoryActions";
import { Conversation } from "./Passage";
import { Sharing } from "./Team";

interface Props extends Marking {
  project: string;
  id: string;
  children?: ReactNode;
}

export function MemoryDetail({ project, id, children, ...marking }: Props) {
  const query = useQuery(callQuery("memory.get", { id }, project));
  const agent = useAgentName(query.data?.memory.source.agent ?? null);
  return (
    <Loaded query={query}>
      {({ memory, versions, relations, conversation }) => (
        <>
          <header>
            <span className="kind muted" data-kind={memory.type}>
              {KIND_NAMES[memory.type]}
              {memory.scope === "user" && " in every project"}
              {confinement(memory) && `, only ${confinement(memory)}`}
              {byline(memory.source, agent) && ` · ${byline(memory.source, agent)}`}
            </span>
            <h2 className={memory.title ? "headline" : "sr-only"}>{memory.title || "Memory"}</h2>
            <div className="memory-text">
              <PageText markdown={memory.text} />
            </div>
          </header>
          {memory.stale && <p className="note warn">May be out of date: {memory.stale}</p>}
          {memory.forgotten_at && <p className="note">Forgotten on {moment(memory.forgotten_at)}.</p>}
          {memory.set_aside && (
            <p className="note">
              Set aside on {moment(memory.set_aside.at)}, because {ASIDE[memory.set_aside.reason].why}. Agents are not
              told it.
            </p>
          )}
          {memory.superseded_at && <p className="note">Replaced on {moment(memory.superseded_at)}.</p>}
          <MemoryActions project={project} memory={memory} {...marking} />
          {children}
          <About project={project} memory={memory} />
          {relations.length > 0 && (
            <section>
              <h3>Relations</h3>
              {relations.map((relation, index) => (
                <Related key={index} project={project} id={memory.id} relation={relation} />
              ))}
            </section>
          )}
          {versions.length > 1 && <Versions versions={versions} shown={memory.id} />}
          {conversation.length > 0 && <Conversation turns={conversation} source={memory.source} />}
        </>
      )}
    </Loaded>
  );
}

function About({ project, memory }: { project: string; memory: Memory }) {
  const agent = useAgentName(memory.source.agent);
  const canBeShared = memory.scope === "project" && !isRestorable(memory) && !memory.superseded_by;
  return (
    <section>
      <h3>About</h3>
      <dl className="facts">
        <Fact name="Origin">
          {origin(memory.source, agent)}, {moment(memory.created_at)}
        </Fact>
        {memory.happened && <Fact name="Happened">{calendarDate(memory.happened)}</Fact>}
        {memory.source.place.branch && (
          <Fact name="Noted on branch">
            <Literal text={memory.source.place.branch} />
          </Fact>
        )}
        {memory.context && <Fact name="Context">{memory.context}</Fact>}
        <Fact name="Importance">{percent(memory.importance)}</Fact>
        <Fact name="Told to agents">{count(memory.recall_count, "time")}</Fact>
        {memory.expires_at && <Fact name="Expires">{moment(memory.expires_at)}</Fact>}
        {memory.tags.length > 0 && (
          <Fact name="Tags">
            <span className="row wrap">
              {memory.tags.map((tag) => (
                <button key={tag} type="button" className="link" onClick={() => setQuery({ tag, tab: null })}>
                  #{tag}
                </button>
              ))}
            </span>
          </Fact>
        )}
        {canBeShared && <Sharing project={project} id={memory.id} />}
      </dl>
    </section>
  );
}

function Related({ project, id, relation }: { project: string; id: string; relation: Relation }) {
  const outgoing = relation.source_id === id;
  const otherId = outgoing ? relation.target_id : relation.source_id;
  const other = useQuery(callQuery("memory.get", { id: otherId }, project)).data?.memory;
  const verb = RELATIONS.find(([type]) => type === relation.relation_type)?.[1] ?? "";
  return (
    <button type="button" className="entry" onClick={() => setQuery({ id: otherId })}>
      <small className="muted">{outgoing ? `This ${verb}` : `What ${verb} this`}</small>
      <span className="two-lines">{other ? unmarked(other.text) : otherId}</span>
    </button>
  );
}

function Versions({ versions, shown }: { versions: Memory[]; shown: string }) {
  return (
    <section>
      <h3>Versions</h3>
      {versions.toReversed().map(({ id, text, created_at, superseded_by }) => (
        <button key={id} type="button" className="entry" aria-current={id === shown} onClick={() => setQuery({ id })}>
          <small className="muted">
            {moment(created_at)}
            {!superseded_by && " · current"}
          </small>
          <span className="two-lines">{unmarked(text)}</span>
        </button>
      ))}
    </section>
  );
}
