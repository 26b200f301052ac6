import type { Receipt } from "../../../bindings";
import { SeverityMark } from "../../../receipt/SeverityMark";
import { headline, isCall, shortSummary, verdict } from "../../../receipt/words";
import { setQuery } from "../../../shell/route";
import { clock } from "../../../text/format";
import { visibleLine } from "../../../text/visible";

/** A call on one line, which leads to its receipt. */
export function CallLine({ receipt, remark }: { receipt: Receipt; remark?: string }) {
  const { text, tone } = remark ? { text: remark, tone: "bad" } : verdict(receipt);
  return (
    <button
      type="button"
      className="row call-line"
      title="Show its receipt"
      onClick={() => setQuery({ id: receipt.id })}
    >
      <time className="muted" dateTime={receipt.at}>
        {clock(receipt.at)}
      </time>
      <SeverityMark severity={receipt.severity} bare />
      <code className="grow clip">{isCall(receipt) ? shortSummary(receipt) : visibleLine(headline(receipt))}</code>
      <span className={`verdict ${tone}`}>{text}</span>
    </button>
  );
}
