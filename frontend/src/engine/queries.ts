/** Engine calls as cached queries and as mutations. */
import { MutationCache, QueryClient, queryOptions, useMutation } from "@tanstack/react-query";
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
  mutationCache: new MutationCache({
    onSuccess: () => void queryClient.invalidateQueries(),
    onError: (error, _variables, _result, mutation) => {
      if (!mutation.meta?.showsError) toast.error(messageOf(error));
    },
  }),
});

export function callQuery<M extends Method>(method: M, params: Params<M>, project: string | null) {
  return queryOptions({ queryKey: [method, project, params], queryFn: () => call(method, params, project) });
}

export interface ChangeOptions<M extends Method> {
  onSuccess?: (reply: Reply<M>, params: Params<M>) => void;
  /** The caller shows a failure in place, instead of in a toast. */
  showsError?: boolean;
}

export function useChange<M extends Method>(method: M, project: string | null, options: ChangeOptions<M> = {}) {
  return useMutation({
    mutationFn: (params: Params<M>) => call(method, params, project),
    onSuccess: (reply, params) => options.onSuccess?.(reply, params),
    meta: { showsError: options.showsError },
  });
}
