import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";

type Handler = (request: IncomingMessage, body: string, response: ServerResponse) => unknown;

/** A server on a free port of the loopback. It counts connections, even those with no request. */
export async function serve(handler: Handler) {
  const server = createServer(async (request, response) => {
    handler(request, await text(request), response);
  });
  let connections = 0;
  server.on("connection", () => connections++);
  await once(server.listen(0, "127.0.0.1"), "listening");
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  async function close() {
    server.closeAllConnections();
    await once(server.close(), "close");
  }
  return { host, url: `http://${host}`, close, connections: () => connections };
}
