import { useEffect } from "react";
import { refresh } from ".";

const RETRY_MILLISECONDS = 3000;

/** Reads again whatever another device, another client or a background run has changed. */
export function useActivity() {
  useEffect(() => {
    let source: EventSource | undefined;
    let retry: number | undefined;
    let mayHaveMissed = false;

    function outdate(...chat: string[]) {
      void refresh("chat", ...chat);
      for (const list of ["chats", "inbox", "permissions", "memories", "mcp"]) void refresh(list);
    }

    function disconnect() {
      clearTimeout(retry);
      source?.close();
    }

    // A browser has few connections to one host, so a hidden tab holds none.
    function connect() {
      disconnect();
      if (document.hidden) return;
      source = new EventSource("/api/activity");
      source.onopen = () => {
        if (mayHaveMissed) outdate();
        mayHaveMissed = true;
      };
      source.onmessage = (event) => outdate(JSON.parse(event.data).chat);
      source.onerror = () => {
        disconnect();
        retry = setTimeout(connect, RETRY_MILLISECONDS);
      };
    }

    connect();
    document.addEventListener("visibilitychange", connect);
    return () => {
      document.removeEventListener("visibilitychange", connect);
      disconnect();
    };
  }, []);
}
