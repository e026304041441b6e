import { QueryClient, type QueryKey, useMutation } from "@tanstack/react-query";
import createClient from "openapi-fetch";
import { language, t, timeZone } from "@/i18n";
import { place } from "@/preferences";
import { showError } from "@/ui/showError";
import type { components, paths } from "./schema";

export type Schema<Name extends keyof components["schemas"]> = components["schemas"][Name];

export class ApiError extends Error {
  /** `status` is 0 if no answer came. */
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }

  static unreachable() {
    const message = t({
      en: "ECHO cannot be reached. Check your connection, and that echod is running.",
      fr: "ECHO est injoignable. Vérifiez votre connexion, et qu’echod est lancé.",
    });
    return new ApiError(0, message);
  }

  static from(status: number, body: string) {
    try {
      return new ApiError(status, JSON.parse(body).error.message);
    } catch {
      const message = t({
        en: `The server answered with status ${status}. Try again in a moment.`,
        fr: `Le serveur a répondu par le code ${status}. Réessayez dans un instant.`,
      });
      return new ApiError(status, message);
    }
  }
}

const hasStatus = (error: unknown, status: number) =>
  error instanceof ApiError && error.status === status;

/** For `catch`, where a refusal only means that there is nothing. */
export const nullIf = (status: number) => (error: unknown) => {
  if (hasStatus(error, status)) return null;
  throw error;
};

export const queries = new QueryClient({
  defaultOptions: {
    // The browser's idea of being offline says nothing of an ECHO on the same machine.
    queries: { networkMode: "always", retry: (count, error) => hasStatus(error, 0) && count < 2 },
    mutations: { networkMode: "always" },
  },
});

/** Reads again every query whose key starts so. */
export const refresh = (...queryKey: QueryKey) => queries.invalidateQueries({ queryKey });

/** `fetch`, which throws an `ApiError` unless the answer is a success. */
export async function request(input: Request | string, init?: RequestInit): Promise<Response> {
  const outgoing = new Request(input, init);
  outgoing.headers.set("Accept-Language", language);
  outgoing.headers.set("X-Echo-Timezone", timeZone);
  if (place.get()) outgoing.headers.set("X-Echo-Location", encodeURI(place.get()));
  const response = await fetch(outgoing).catch((cause) => {
    throw outgoing.signal.aborted ? cause : ApiError.unreachable();
  });
  if (response.ok) return response;
  if (response.status === 401 && !outgoing.url.endsWith("/api/me")) void refresh("me");
  throw ApiError.from(response.status, await response.text());
}

export const api = createClient<paths>({ fetch: request });

/** The body of an answer: `body(api.GET("/api/vault"))`. */
export async function body<Data>(answer: Promise<{ data?: Data }>): Promise<Data> {
  return (await answer).data as Data;
}

export const byId = (id: string) => ({ params: { path: { id } } });

export const byName = (name: string) => ({ params: { path: { name } } });

export const fileUrl = (id: string) => `/v1/files/${encodeURIComponent(id)}/content`;

interface ActionOptions<Result> {
  /** The start of the keys of the queries that the action outdates. */
  refresh?: QueryKey;
  onDone?: (result: Result) => void;
}

/** A change on the server. If it fails, a toast says why. */
export function useAction<Input = void, Result = unknown>(
  run: (input: Input) => Promise<Result>,
  options: ActionOptions<Result> = {},
) {
  return useMutation({
    mutationFn: run,
    async onSuccess(result) {
      if (options.refresh) await refresh(...options.refresh);
      options.onDone?.(result);
    },
    onError: (error) => void showError(error.message),
  });
}
