import { setQuery } from "../../../shell/route";

export const openStory = (session: string | null) =>
  setQuery({ tab: "sessions", story: session, turn: null, id: null });
