import { useVirtualizer } from "@tanstack/react-virtual";
import { type KeyboardEvent, type ReactNode, useEffect, useId, useRef } from "react";

interface Props {
  label: string;
  count: number;
  rowHeight: number;
  /** The selected row, or -1. */
  selected: number;
  onSelect: (index: number) => void;
  /** Space, or a click with Control or Command. */
  onMark?: (index: number) => void;
  /** Reports the rows in and near view, so that their pages can be fetched. */
  onRange?: (first: number, last: number) => void;
  children: (index: number) => ReactNode;
}

/** A list box that draws only the rows in view. */
export function VirtualList({ label, count, rowHeight, selected, onSelect, onMark, onRange, children }: Props) {
  const id = useId();
  const scroller = useRef<HTMLDivElement>(null);
  const virtualizer = useVirtualizer({
    count,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowHeight,
    overscan: 8,
  });
  const rows = virtualizer.getVirtualItems();
  const [first, last] = [rows.at(0)?.index ?? 0, rows.at(-1)?.index ?? 0];
  useEffect(() => onRange?.(first, last), [onRange, first, last]);

  function onKeyDown(event: KeyboardEvent) {
    const steps: Partial<Record<string, number>> = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1 };
    const step = event.ctrlKey || event.metaKey ? undefined : steps[event.key];
    if (step) {
      const next = Math.min(
        Math.max(selected < 0 ? (virtualizer.range?.startIndex ?? 0) : selected + step, 0),
        count - 1,
      );
      virtualizer.scrollToIndex(next);
      onSelect(next);
    } else if (event.key === " " && onMark && selected >= 0) {
      onMark(selected);
    } else {
      return;
    }
    event.preventDefault();
  }

  return (
    <div
      ref={scroller}
      className="virtual-list"
      role="listbox"
      tabIndex={0}
      aria-label={label}
      aria-activedescendant={selected >= first && selected <= last ? `${id}-${selected}` : undefined}
      onKeyDown={onKeyDown}
    >
      <div role="presentation" style={{ height: virtualizer.getTotalSize() }}>
        {rows.map(({ index, start }) => (
          // eslint-disable-next-line jsx-a11y/click-events-have-key-events, jsx-a11y/interactive-supports-focus -- The list holds the focus and takes the keys.
          <div
            key={index}
            id={`${id}-${index}`}
            role="option"
            aria-selected={index === selected}
            aria-posinset={index + 1}
            aria-setsize={count}
            style={{ height: rowHeight, top: start }}
            onClick={(event) => (onMark && (event.ctrlKey || event.metaKey) ? onMark : onSelect)(index)}
          >
            {children(index)}
          </div>
        ))}
      </div>
    </div>
  );
}
