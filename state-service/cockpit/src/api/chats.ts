import { keepPreviousData, queryOptions, useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { t } from "@/i18n";
import { api, body, byId, nullIf, type Schema } from ".";

export type ChatSummary = Schema<"ChatSummary">;
export type Thread = Schema<"Thread">;
export type Message = Schema<"ThreadMessage">;
export type Step = Schema<"Step">;
export type Exhibit = Schema<"Exhibit">;
export type ChatFile = Schema<"AttachedFile">;
export type StepOf<Type extends Step["type"]> = Extract<Step, { type: Type }>;

const PAGE = 100;

export const titleOf = (chat: Pick<ChatSummary, "title" | "opening">) =>
  chat.title || chat.opening || t({ en: "Untitled chat", fr: "Discussion sans titre" });

export function useChats() {
  return useInfiniteQuery({
    queryKey: ["chats"],
    queryFn: ({ pageParam: offset }) =>
      body(api.GET("/api/chats", { params: { query: { offset } } })),
    initialPageParam: 0,
    getNextPageParam: ({ chats }, _, offset) => (chats.length < PAGE ? undefined : offset + PAGE),
    select: ({ pages }) => pages.flatMap((page) => page.chats),
  });
}

/** The chats that are in a folder, however old. */
export function useFiledChats() {
  return useQuery({
    queryKey: ["chats", "filed"],
    queryFn: () => body(api.GET("/api/folders")),
    select: ({ chats }) => chats,
  });
}

/** `null` if there is no such chat. */
export const readThread = (chat: string) =>
  body(api.GET("/api/chats/{id}/thread", byId(chat))).catch(nullIf(404));

/** A query whose key starts with `"chat", id` is read again whenever a turn of it starts or ends. */
export const threadQuery = (chat: string) =>
  queryOptions({ queryKey: ["chat", chat, "thread"], queryFn: () => readThread(chat) });

/** Of the branch that ends on `message`, or of the newest. */
export const gaugeQuery = (chat: string, message?: string) =>
  queryOptions({
    queryKey: ["chat", chat, "gauge", message],
    queryFn: () => body(api.GET("/api/chats/{id}/gauge", onBranch(chat, message))),
    placeholderData: keepPreviousData,
  });

export const onBranch = (id: string, message?: string) => ({
  params: { path: { id }, query: { message } },
});
