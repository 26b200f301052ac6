import { ArrowLeft, MessagesSquare } from "lucide-react";

import { useUpdate } from "../../../engine/link";
import { headline } from "../../../receipt/words";
import { setQuery, useQueryValue } from "../../../shell/route";
import { useSessionName } from "../../../shell/sessions";
import { clock, count, day } from "../../../text/format";
import { visibleLine } from "../../../text/visible";
import { Button } from "../../../ui/Button";
import { Pane } from "../../../ui/Layout";
import { Empty, ErrorNote, Loaded, Loading } from "../../../ui/States";
import { VirtualList } from "../../../ui/VirtualList";
import { ReceiptDetail } from "../EntryDetail";
import { HOLDS } from "../Sessions";
import { openStory } from "./address";
import { CallLine } from "./CallLine";
import { Paged } from "./Paged";
import { TurnDetail, turnTitle } from "./TurnDetail";
import { promptedAt, type Turn } from "./turns";
import { useStory } from "./useStory";

type Told = ReturnType<typeof useStory>;

/** One session, turn by turn, beneath what needs a person. */
export function Story({ project, session }: { project: string; session: string }) {
  const story = useStory(project, session);
  const name = useSessionName(project, session);
  return (
    <>
      <div className="toolbar story-head">
        <Button tone="quiet" icon={ArrowLeft} onClick={() => openStory(null)}>
          All sessions
        </Button>
        <h2 className="grow clip">{name}</h2>
        <Button tone="quiet" onClick={() => setQuery({ tab: null, session, id: null })}>
          Show on the timeline
        </Button>
      </div>
      <Loaded query={story.query}>
        {() => (
          <>
            <Attention session={session} story={story} />
            <ErrorNote error={story.error} />
            <Turns project={project} name={name} story={story} />
          </>
        )}
      </Loaded>
    </>
  );
}

function Attention({ session, story: { concerns, calls, hasMore } }: { session: string; story: Told }) {
  const { approvals, controls, status } = useUpdate();
  const waiting = approvals.filter(({ receipt, sent }) => receipt.session_id === session && !sent);
  const holds = status.off ? [] : controls.holds.filter(({ session_id }) => session_id === session);
  const reach = hasMore ? ` in the latest ${count(calls, "call")}` : "";
  if (waiting.length + holds.length + concerns.length === 0) {
    return <p className="attention muted">Nothing needs your attention{reach}.</p>;
  }
  return (
    <Pane label="Needs your attention" className="attention">
      <h2 className="caption">Needs your attention{reach}</h2>
      {waiting.map(({ id, receipt }) => (
        <a key={id} className="clip" href={`#/inbox?${new URLSearchParams({ id }).toString()}`}>
          Waits for your answer: {visibleLine(headline(receipt))}
        </a>
      ))}
      {holds.map(({ kind }) => (
        <p key={kind}>{HOLDS[kind]}</p>
      ))}
      <Paged items={concerns} first={4}>
        {({ receipt, text }) => <CallLine key={receipt.id} receipt={receipt} remark={text} />}
      </Paged>
    </Pane>
  );
}

function Turns({ project, name, story }: { project: string; name: string; story: Told }) {
  const { turns, hasMore, showEarlier, query } = story;
  const [chosenTurn, chosenCall] = [useQueryValue("turn"), useQueryValue("id")];
  if (!turns) return <Loading />;
  // A turn's time shifts a little once its prompt is read from the transcript.
  const turn = (chosenTurn ? promptedAt(turns, Date.parse(chosenTurn)) : undefined) ?? turns.at(0);
  const receipt = chosenCall && query.data?.rows.find(({ id }) => id === chosenCall);
  if (!turn) return <Empty icon={MessagesSquare} title="Nothing has happened in this session" />;
  return (
    <div className="split story">
      <div className="screen">
        <VirtualList
          label="Turns"
          count={turns.length}
          rowHeight={58}
          selected={turns.indexOf(turn)}
          onSelect={(index) => setQuery({ turn: turns[index]?.at ?? null, id: null })}
          idAt={(index) => turns[index]?.at}
        >
          {(index) => turns[index] && <TurnRow turn={turns[index]} />}
        </VirtualList>
        <p className="list-foot">
          {hasMore && "The latest "}
          {count(turns.length, "turn")}{" "}
          {hasMore && (
            <button type="button" className="link" onClick={showEarlier}>
              Show earlier
            </button>
          )}
        </p>
      </div>
      <Pane key={receipt ? receipt.id : turn.at} label="Details" className="sheet stack">
        {receipt ? (
          <>
            <div className="row">
              <Button tone="quiet" icon={ArrowLeft} onClick={() => setQuery({ id: null })}>
                Back to the turn
              </Button>
            </div>
            <ReceiptDetail receipt={receipt} sessionName={name} />
          </>
        ) : (
          <TurnDetail project={project} turn={turn} />
        )}
      </Pane>
    </div>
  );
}

function TurnRow({ turn }: { turn: Turn }) {
  const { at, calls, steps, kept } = turn;
  const facts = [
    `${day(at)} ${clock(at)}`,
    count(calls.length, "call"),
    steps.length > 0 && (steps.every(({ undone_by }) => undone_by) ? "undone" : "changed files"),
    kept.length > 0 && `${kept.length} kept`,
  ];
  return (
    <div className="list-row">
      <span className="clip">{visibleLine(turnTitle(turn))}</span>
      <small className="muted clip">{facts.filter(Boolean).join(" · ")}</small>
    </div>
  );
}
