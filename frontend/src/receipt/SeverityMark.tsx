import "./receipt.css";

import type { Severity } from "../bindings";
import { label } from "../text/format";

export const SEVERITIES = ["LOW", "MEDIUM", "HIGH", "CRITICAL"] as const;

/** Rising bars, so that severity can be read without colour. */
export function SeverityMark({ severity, bare = false }: { severity: Severity; bare?: boolean }) {
  const level = SEVERITIES.indexOf(severity);
  return (
    <span className="severity" data-severity={severity} title={bare ? label(severity) : undefined}>
      <svg aria-hidden width="15" height="12" fill="currentColor">
        {SEVERITIES.map((name, bar) => (
          <rect
            key={name}
            x={bar * 4}
            y={9 - bar * 3}
            width="3"
            height={3 + bar * 3}
            opacity={bar > level ? 0.22 : 1}
          />
        ))}
      </svg>
      <span className={bare ? "sr-only" : undefined}>{label(severity)}</span>
    </span>
  );
}
