import { useQuery } from "@tanstack/react-query";

import { callQuery, SLOW } from "../../engine/queries";

export const reviewsQuery = (project: string | null) => callQuery("memory.reviews", {}, project);

export const useReviews = (project: string | null) =>
  useQuery({ ...reviewsQuery(project), ...SLOW, enabled: project !== null });
