/** Engine calls as cached queries and as mutations. */
import { MutationCache, QueryClient, queryOptions, useMutation } from "@tanstack/react-query";
import { useEffect, useRef } from "react";
import { toast } from "sonner";

import { call, messageOf, type Method, type Params, type Reply } from "./commands";

/** The engine pushes no event for a new receipt or memory, so visible lists ask again. */
export const LIVE = { refetchInterval: 3000 };
export const SLOW = { refetchInterval: 20_000 };

export const queryClient: QueryClient = new QueryClient({
  // The engine is local, so being offline is no reason to wait.
  defaultOptions: {
    queries: { networkMode: "always", retry: false, gcTime: 60_000 },
    mutations: { networkMode: "always" },
  },
  mutationCache: new MutationCache({ onSuccess: () => void queryClient.invalidateQueries() }),
});

export function callQuery<M extends Method>(method: M, params: Params<M>, project: string | null, checkout?: string) {
  return queryOptions({
    queryKey: [method, project, params, checkout],
    queryFn: () => call(method, params, project, checkout),
  });
}

export interface ActionOptions<Input, Output> {
  onSuccess?: (reply: Output, input: Input) => void;
  onError?: (error: unknown) => void;
  /** The caller shows a failure in place. If it has left the screen by then, a toast does. */
  showsError?: boolean;
  /** Actions that name the same queue run one after another. */
  queue?: string;
}

export type ChangeOptions<M extends Method> = ActionOptions<Params<M>, Reply<M>>;

/** Something that a person does. Asking for the same again while it is under way does nothing. */
export function useAction<Output, Input = void>(
  run: (input: Input) => Promise<Output>,
  options: ActionOptions<Input, Output> = {},
) {
  const underWay = useRef(new Set<string>());
  const isMounted = useRef(false);
  useEffect(() => {
    isMounted.current = true;
    return () => void (isMounted.current = false);
  }, []);
  const mutation = useMutation({
    mutationFn: run,
    onSuccess: (reply, input) => options.onSuccess?.(reply, input),
    onError: (error: unknown) => {
      if (!options.showsError || !isMounted.current) toast.error(messageOf(error));
      options.onError?.(error);
    },
    onSettled: (_reply, _error, input) => void underWay.current.delete(JSON.stringify([input])),
    scope: options.queue ? { id: options.queue } : undefined,
  });
  function mutate(input: Input) {
    const key = JSON.stringify([input]);
    if (underWay.current.has(key)) return;
    underWay.current.add(key);
    mutation.mutate(input);
  }
  return { ...mutation, mutate };
}

export function useChange<M extends Method>(method: M, project: string | null, options: ChangeOptions<M> = {}) {
  return useAction((params: Params<M>) => call(method, params, project), options);
}
