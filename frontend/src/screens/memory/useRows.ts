/** The rows of the memory list: pages of the store, or the hits of a search. */
import { keepPreviousData, useQueries, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { useThrottledCallback } from "use-debounce";

import type { Hit, Memory, MemoryFilter } from "../../bindings";
import { call } from "../../engine/commands";
import { callQuery, LIVE } from "../../engine/queries";

const PAGE = 100;
/** Fetched on each side of the view, so that a page is there before it is reached. */
const ROWS_AHEAD = 50;
export const MOST_HITS = 50;

export interface Criteria {
  words: string;
  filter: MemoryFilter;
  deep: boolean;
  regex: boolean;
  forgotten: boolean;
}

export interface Row {
  id: string;
  memory: Memory | null;
  hit?: Hit;
}

/** Fetches only the pages in view, so that the scroll bar can be dragged anywhere in a large store. */
function usePages(project: string, { filter, forgotten }: Criteria, enabled: boolean) {
  const [from, setFrom] = useState(0);
  const [to, setTo] = useState(0);
  const onRange = useThrottledCallback((first: number, last: number) => {
    setFrom(Math.floor(Math.max(first - ROWS_AHEAD, 0) / PAGE));
    setTo(Math.floor((last + ROWS_AHEAD) / PAGE));
  }, 100);
  const page = (number: number) => ({
    ...callQuery("memory.list", { filter, forgotten, limit: PAGE, offset: number * PAGE }, project),
    ...LIVE,
    enabled,
  });
  const head = useQuery(page(0));
  const numbers = Array.from({ length: to - from + 1 }, (_, step) => from + step);
  const pages = useQueries({ queries: numbers.map(page) });

  function at(index: number): Row | undefined {
    const number = Math.floor(index / PAGE);
    const memory = (number === 0 ? head : pages[number - from])?.data?.memories[index % PAGE];
    return memory && { id: memory.id, memory };
  }

  function indexOf(id: string): number {
    for (const [step, { data }] of pages.entries()) {
      const place = data?.memories.findIndex((memory) => memory.id === id) ?? -1;
      if (place >= 0) return (from + step) * PAGE + place;
    }
    return -1;
  }

  async function all(): Promise<Memory[]> {
    const found: Memory[] = [];
    for (;;) {
      const { memories, total } = await call(
        "memory.list",
        { filter, forgotten, limit: PAGE, offset: found.length },
        project,
      );
      found.push(...memories);
      if (memories.length === 0 || found.length >= total) return found;
    }
  }

  return { query: head, total: head.data?.total, all, at, indexOf, onRange, keywordsOnly: false };
}

function useHits(project: string, { words, filter, deep, regex }: Criteria, enabled: boolean) {
  const params = { query: words, filter, deep, regex, context: 2, limit: MOST_HITS };
  const query = useQuery({
    ...callQuery("memory.search", params, project),
    enabled,
    placeholderData: keepPreviousData,
  });
  const rows = query.data?.hits.map((hit): Row => ({ id: hit.id, memory: hit.memory, hit }));
  return {
    query,
    total: rows?.length,
    all: () => Promise.resolve(rows?.flatMap(({ memory }) => memory ?? []) ?? []),
    at: (index: number) => rows?.[index],
    indexOf: (id: string) => rows?.findIndex((row) => row.id === id) ?? -1,
    onRange: undefined,
    keywordsOnly: query.data?.keywords_only ?? false,
  };
}

export function useRows(project: string, criteria: Criteria) {
  const searching = criteria.words !== "";
  const pages = usePages(project, criteria, !searching);
  const hits = useHits(project, criteria, searching);
  return { searching, ...(searching ? hits : pages) };
}
