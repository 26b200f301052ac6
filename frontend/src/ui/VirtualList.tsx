import { useVirtualizer } from "@tanstack/react-virtual";
import { type KeyboardEvent, type ReactNode, useEffect, useId, useLayoutEffect, useRef } from "react";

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
  /** For a list that grows at its top: what is in view then stays in view. */
  idAt?: (index: number) => string | undefined;
  children: (index: number) => ReactNode;
}

/** A list box that draws only the rows in view. */
export function VirtualList({ label, count, rowHeight, selected, onSelect, onMark, onRange, idAt, children }: Props) {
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

  const top = useRef<{ index: number; id?: string; count: number }>({ index: 0, count });
  useLayoutEffect(() => {
    const list = scroller.current;
    if (!list || !idAt) return;
    const was = top.current;
    if (list.scrollTop > 0 && count > was.count) {
      let arrived = 0;
      while (arrived <= count - was.count && idAt(was.index + arrived) !== was.id) arrived += 1;
      if (arrived > 0 && arrived <= count - was.count) list.scrollTop += arrived * rowHeight;
    }
    const index = Math.floor(list.scrollTop / rowHeight);
    top.current = { index, id: idAt(index), count };
  });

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
