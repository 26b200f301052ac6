import { Fragment, lazy, Suspense } from "react";

import type { Receipt } from "../bindings";
import { Fact } from "../ui/Layout";
import { Literal } from "../ui/Literal";
import { asText, fieldsOf, fileChanges, mayChangeMore, otherFields, subjectField, wasCut } from "./input";
import { toolName } from "./words";

const Diff = lazy(() => import("./Diff"));

interface Props {
  receipt: Receipt;
  subject?: string;
  /** What the file of a Write holds now. */
  replaced?: string | null;
}

/** The call itself. It wraps and never scrolls, so that no part of a command is out of sight. */
export function CallView({ receipt, subject, replaced }: Props) {
  const field = subjectField(receipt);
  const others = otherFields(receipt);
  const action = receipt.parsed?.action;
  // The subject of a write or an edit already names its one file.
  const namesFiles = action?.kind !== "write" && action?.kind !== "edit";
  return (
    <div className="call">
      <div className="call-subject">
        <span className="tool">{toolName(receipt)}</span>
        <pre>
          <Literal text={subject ?? (field ? asText(fieldsOf(receipt.input)[field]) : receipt.summary)} />
        </pre>
      </div>
      {fileChanges(action).map(({ verb, target, replacements }, index) => (
        <Fragment key={index}>
          {namesFiles && (
            <p className="call-file">
              <strong>{verb}</strong>{" "}
              <code>
                <Literal text={target} />
              </code>
            </p>
          )}
          <Suspense>
            {replacements.map(({ before, after }, index) => (
              <Diff key={index} before={replaced ?? before} after={after} isCut={wasCut(receipt, after)} />
            ))}
          </Suspense>
        </Fragment>
      ))}
      {mayChangeMore(receipt) && (
        <p className="call-file text-warn">The patch is cut short here. It may change or remove more files.</p>
      )}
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
