import { type ReactNode, useId } from "react";

import { messageOf } from "../../engine/commands";

interface RowProps {
  name: string;
  hint?: string;
  error?: unknown;
  /** What the row's action has just achieved. */
  done?: string;
  children: (id: string) => ReactNode;
}

export const errorIdOf = (field: string) => `${field}-error`;

export function LabelledRow({ name, hint, error, done, children }: RowProps) {
  const id = useId();
  return (
    <li>
      <div className="grow">
        <label htmlFor={id}>{name}</label>
        {hint && <small className="muted block">{hint}</small>}
        {done && (
          <small className="text-good block" role="status">
            {done}
          </small>
        )}
        {Boolean(error) && (
          <small id={errorIdOf(id)} className="text-bad block" role="alert">
            Not saved. {messageOf(error)}
          </small>
        )}
      </div>
      {children(id)}
    </li>
  );
}
