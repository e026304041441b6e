import { type UIEvent, useCallback, useEffect, useRef, useState } from "react";
import type { VirtuosoHandle } from "react-virtuoso";

const NEAR_PIXELS = 40;

/**
 * Keeps the end of the list in sight as an answer grows, until the reader scrolls up.
 * `focused` is the place of a message to bring into sight, or -1.
 */
export function useFollowEnd(focused: number, isRunning: boolean) {
  const list = useRef<VirtuosoHandle>(null);
  const last = useRef({ top: 0, height: 0 });
  const [isFollowing, setFollowing] = useState(focused < 0);

  const follow = useCallback(() => {
    setFollowing(true);
    list.current?.scrollTo({ top: 2 ** 24 });
  }, []);

  useEffect(() => {
    if (isRunning) follow();
  }, [isRunning, follow]);
  useEffect(() => {
    if (focused >= 0) list.current?.scrollIntoView({ index: focused, align: "start" });
  }, [focused]);

  function onScroll({ currentTarget }: UIEvent) {
    const { scrollTop: top, scrollHeight: height, clientHeight } = currentTarget;
    // When the list shrinks, it moves up by as much with nobody touching it.
    const shrinkage = Math.max(0, last.current.height - height);
    if (height - top - clientHeight < NEAR_PIXELS) setFollowing(true);
    else if (top + shrinkage < last.current.top) setFollowing(false);
    last.current = { top, height };
  }

  function totalListHeightChanged() {
    // A reader who opens a card in a finished answer wants it to stay where it is.
    const isUnfolding = !isRunning && document.activeElement?.tagName === "SUMMARY";
    if (isFollowing && !isUnfolding)
      requestAnimationFrame(() => list.current?.scrollTo({ top: 2 ** 24 }));
  }

  return { list, isFollowing, follow, onScroll, totalListHeightChanged };
}
