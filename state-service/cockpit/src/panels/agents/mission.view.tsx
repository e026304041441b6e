import type { ViewProps } from "@/extensions";
import { useMissions } from "./missions";
import { Tree } from "./Tree";

export default function MissionView({ chat, id }: ViewProps) {
  const mission = useMissions(chat).data?.find((mission) => mission.id === id);
  return mission ? <Tree chat={chat} mission={mission} /> : null;
}
