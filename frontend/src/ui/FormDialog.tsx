import { Dialog } from "radix-ui";
import { type ReactNode, useEffect, useRef, useState } from "react";

import { Button } from "./Button";
import { Modal } from "./Modal";
import { ErrorNote } from "./States";
import { useCloseWarning } from "./useCloseWarning";

interface Props {
  title: string;
  description: string;
  /** The submit button's label. Without one the dialog only informs. */
  action?: string;
  danger?: boolean;
  /** Leaves room for lines of code. */
  wide?: boolean;
  disabled?: boolean;
  /** Holds it open, since it is about to show an outcome that must be read. */
  busy?: boolean;
  error?: unknown;
  onSubmit?: () => void;
  onClose: () => void;
  children?: ReactNode;
}

const TEXT_FIELD = "textarea, input:not([type])";

export function FormDialog({
  title,
  description,
  action,
  danger,
  wide,
  disabled,
  busy,
  error,
  onSubmit,
  onClose,
  children,
}: Props) {
  const [isTypedIn, setTypedIn] = useState(false);
  const [isAsking, setAsking] = useState(false);
  const lastField = useRef<HTMLElement>(null);
  const hasDraft = isTypedIn && action !== undefined;
  useCloseWarning(hasDraft && "What you typed is not saved");

  function submit() {
    if (!disabled && !isAsking) onSubmit?.();
  }

  function keepEditing() {
    lastField.current?.focus();
    setAsking(false);
  }

  function leave() {
    if (busy) return;
    if (hasDraft) setAsking(true);
    else onClose();
  }

  return (
    <Modal
      className={wide ? "dialog wide" : "dialog"}
      data-draft={hasDraft}
      onDismiss={isAsking ? keepEditing : leave}
      onInteractOutside={(event) => event.preventDefault()}
      onKeyDown={(event) => {
        if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
        event.preventDefault();
        submit();
      }}
    >
      <form
        onChange={({ target }) => {
          if (!(target instanceof HTMLElement && target.matches(TEXT_FIELD))) return;
          lastField.current = target;
          setTypedIn(true);
          setAsking(false);
        }}
        onSubmit={(event) => {
          event.preventDefault();
          submit();
        }}
      >
        <Dialog.Title>{title}</Dialog.Title>
        <Dialog.Description className="muted">{description}</Dialog.Description>
        <div className="dialog-body stack">{children}</div>
        <ErrorNote error={error} />
        {isAsking ? (
          <DiscardQuestion onDiscard={onClose} onKeep={keepEditing} />
        ) : (
          <div className="row end">
            <Button tone="quiet" onClick={leave}>
              {action ? "Cancel" : "Close"}
            </Button>
            {action && (
              <Button type="submit" tone={danger ? "danger" : "primary"} disabled={disabled} shortcut="Control+Enter">
                {action}
              </Button>
            )}
          </div>
        )}
      </form>
    </Modal>
  );
}

function DiscardQuestion({ onDiscard, onKeep }: Record<"onDiscard" | "onKeep", () => void>) {
  const keep = useRef<HTMLButtonElement>(null);
  useEffect(() => keep.current?.focus(), []);
  return (
    <div className="row">
      <strong className="grow" role="alert">
        Discard what you typed?
      </strong>
      <Button onClick={onDiscard}>Discard</Button>
      <Button ref={keep} tone="primary" onClick={onKeep}>
        Keep editing
      </Button>
    </div>
  );
}
