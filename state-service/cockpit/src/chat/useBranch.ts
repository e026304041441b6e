import { useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import { threadQuery } from "@/api/chats";
import { useRoute } from "@/route";
import { branchOf } from "./branch";

/** The open chat, and the branch of it that is on screen. */
export function useBranch(chat: string) {
  const route = useRoute();
  const query = useQuery({ ...threadQuery(chat), enabled: route.chat === chat });
  const messages = query.data?.messages;
  const branch = useMemo(() => branchOf(messages ?? [], route.message), [messages, route.message]);
  return { query, thread: query.data, branch };
}
