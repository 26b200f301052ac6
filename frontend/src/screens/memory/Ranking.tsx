import type { Hit } from "../../bindings";
import { Meter } from "../../ui/Layout";

const PARTS = [
  ["keyword", "Shared words"],
  ["vector", "Similar meaning"],
  ["rerank", "Reranker"],
  ["conversation", "Speaker, context"],
  ["recency", "Recency"],
  ["importance", "Importance"],
  ["usage", "Past use"],
  ["length", "Length"],
] as const;

/** The terms whose sum is a hit's score. */
export function Ranking({ hit: { parts, score }, place }: { hit: Hit; place: number }) {
  const terms = PARTS.filter(([part]) => parts[part] !== 0);
  const largest = Math.max(...terms.map(([part]) => Math.abs(parts[part])));
  return (
    <section className="ranking">
      <h3>
        Why it ranks #{place} <b>{score.toFixed(2)}</b>
      </h3>
      {terms.map(([part, name]) => (
        <div key={part}>
          {name}
          <Meter share={Math.abs(parts[part]) / largest} tone={parts[part] < 0 ? "warn" : ""} />
          <code>
            {parts[part] < 0 ? "−" : "+"}
            {Math.abs(parts[part]).toFixed(3)}
          </code>
        </div>
      ))}
      {parts.similarity !== null && (
        <small className="muted">Raw similarity to the query: {parts.similarity.toFixed(2)}</small>
      )}
    </section>
  );
}
