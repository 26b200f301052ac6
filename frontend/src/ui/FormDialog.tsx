import { Dialog } from "radix-ui";
import { type ReactNode, useState } from "react";

import { Button } from "./Button";
import { ErrorNote } from "./States";

interface Props {
  title: string;
  description: string;
  /** The submit button's label. Without one the dialog only informs. */
  action?: string;
  danger?: boolean;
  /** Leaves room for lines of code. */
  wide?: boolean;
  disabled?: boolean;
  error?: unknown;
  onSubmit?: () => void;
  onClose: () => void;
  children?: ReactNode;
}

export function FormDialog({
  title,
  description,
  action,
  danger,
  wide,
  disabled,
  error,
  onSubmit,
  onClose,
  children,
}: Props) {
  const [opener] = useState(document.activeElement);
  const submit = () => {
    if (!disabled) onSubmit?.();
  };
  return (
    <Dialog.Root open onOpenChange={onClose}>
      <Dialog.Portal>
        <Dialog.Overlay className="overlay" />
        <Dialog.Content
          className={wide ? "dialog wide" : "dialog"}
          onInteractOutside={(event) => event.preventDefault()}
          onCloseAutoFocus={() => {
            if (opener instanceof HTMLElement) opener.focus();
          }}
          onKeyDown={(event) => {
            if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
            event.preventDefault();
            submit();
          }}
        >
          <form
            onSubmit={(event) => {
              event.preventDefault();
              submit();
            }}
          >
            <Dialog.Title>{title}</Dialog.Title>
            <Dialog.Description className="muted">{description}</Dialog.Description>
            <div className="dialog-body stack">{children}</div>
            <ErrorNote error={error} />
            <div className="row end">
              <Button tone="quiet" onClick={onClose}>
                {action ? "Cancel" : "Close"}
              </Button>
              {action && (
                <Button type="submit" tone={danger ? "danger" : "primary"} disabled={disabled} shortcut="Control+Enter">
                  {action}
                </Button>
              )}
            </div>
          </form>
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}
