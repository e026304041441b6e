import { useInfiniteQuery } from "@tanstack/react-query";
import { api, body } from ".";

const PAGE = 100;

export function useInbox() {
  return useInfiniteQuery({
    queryKey: ["inbox"],
    queryFn: ({ pageParam: before }) =>
      body(api.GET("/api/inbox", { params: { query: { before } } })),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: ({ notifications }) => notifications[PAGE - 1]?.id,
    select: ({ pages }) => ({
      unread: pages[0]?.unread ?? 0,
      notifications: pages.flatMap((page) => page.notifications),
    }),
    refetchInterval: 30_000,
  });
}
