import { useQuery } from "@tanstack/react-query";
import { lazy, useEffect, useState } from "react";
import { api, body, nullIf, queries, type Schema } from "@/api";
import { Me, needsPassword } from "@/api/me";
import { navigate, useRoute } from "@/route";
import { Shell } from "@/shell/Shell";
import { Loaded } from "@/ui";
import { Frame } from "./Frame";
import { SignIn, SignInByLink } from "./SignIn";

const FirstRun = lazy(() => import("./FirstRun"));

/** Signs the user in, walks them through what is still to set up, and opens the cockpit. */
export function Entry() {
  const { link } = useRoute();
  const [refusal, setRefusal] = useState<string>();
  const query = useQuery({
    queryKey: ["me"],
    queryFn: () => body(api.GET("/api/me")).catch(nullIf(401)),
    enabled: !link,
  });
  function spent(cause?: string) {
    setRefusal(cause);
    navigate({ link: undefined }, "replace");
  }
  if (link) return <SignInByLink token={link} onSpent={spent} />;
  if (query.data) return <SignedIn key={query.data.id} me={query.data} />;
  if (query.data === null) return <SignIn refusal={refusal} />;
  if (!query.error) return null;
  return (
    <Frame title="ECHO">
      <Loaded query={query}>{() => null}</Loaded>
    </Frame>
  );
}

function SignedIn({ me }: { me: Schema<"Me"> }) {
  const [isEngineSettled, setEngineSettled] = useState(!me.needs_engine);
  const isReady = !needsPassword(me) && isEngineSettled;
  // Whoever signs in next must see nothing of this user.
  useEffect(
    () => () => queries.removeQueries({ predicate: ({ queryKey }) => queryKey[0] !== "me" }),
    [],
  );
  return (
    <Me value={me}>{isReady ? <Shell /> : <FirstRun onDone={() => setEngineSettled(true)} />}</Me>
  );
}
