import { lazy, Suspense } from "react";

import type { Receipt } from "../bindings";
import { Fact } from "../ui/Layout";
import { Literal } from "../ui/Literal";
import { asText, fieldsOf, otherFields, subjectField, textChanges } from "./input";

const Diff = lazy(() => import("./Diff"));

/** The call itself. It wraps and never scrolls, so that no part of a command is out of sight. */
export function CallView({ receipt, subject }: { receipt: Receipt; subject?: string }) {
  const field = subjectField(receipt.input);
  const others = otherFields(receipt.tool, receipt.input);
  return (
    <div className="call">
      <div className="call-subject">
        <span className="tool">{receipt.tool}</span>
        <pre>
          <Literal text={subject ?? (field ? asText(fieldsOf(receipt.input)[field]) : receipt.summary)} />
        </pre>
      </div>
      <Suspense>
        {textChanges(receipt.tool, receipt.input).map((change, index) => (
          <Diff key={index} {...change} />
        ))}
      </Suspense>
      {others.length > 0 && (
        <dl className="facts">
          {others.map(([name, value]) => (
            <Fact key={name} name={name}>
              <Literal text={value} />
            </Fact>
          ))}
        </dl>
      )}
    </div>
  );
}
