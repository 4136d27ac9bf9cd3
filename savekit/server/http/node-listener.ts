/** What savekit uses of Node's `IncomingMessage`. */
export interface NodeRequest {
  readonly method?: string | undefined;
  readonly url?: string | undefined;
  readonly headers: Readonly<Record<string, string | string[] | undefined>>;
  readonly complete: boolean;
  readonly readableEnded: boolean;
  readonly socket: object;
  on(event: string, listener: (chunk: any) => void): unknown;
  pause(): unknown;
  resume(): unknown;
  destroy(): unknown;
}

/** What savekit uses of Node's `ServerResponse`. */
export interface NodeResponse {
  statusCode: number;
  appendHeader(name: string, value: string): unknown;
  end(body?: Uint8Array): unknown;
}

/** A client that is still sending gets this long to notice the answer. */
const LINGER_MS = 2000;

/** It reads only as the handler does, so a refused body is never held in memory. */
function bodyOf(incoming: NodeRequest, isDropped: () => boolean): ReadableStream<Uint8Array> {
  let isOpen = true;
  const source: UnderlyingDefaultSource<Uint8Array> = {
    start(controller) {
      incoming.pause();
      incoming.on('data', (chunk: Uint8Array) => {
        if (!isOpen || isDropped()) return;
        controller.enqueue(chunk);
        if (controller.desiredSize! < 0) incoming.pause();
      });
      incoming.on('end', () => isOpen && controller.close());
      incoming.on('error', (error) => controller.error(error));
    },
    pull: () => void incoming.resume(),
    cancel: () => void (isOpen = false),
  };
  return new ReadableStream(source, { highWaterMark: 0 });
}

function requestOf(incoming: NodeRequest, isDropped: () => boolean): Request {
  const { method = 'GET', url = '/', headers: given, socket } = incoming;
  const headers = Object.entries(given).map(([name, value]): [string, string] => [name, String(value)]);
  const { origin } = new URL(
    `${'encrypted' in socket ? 'https' : 'http'}://${String(given.host ?? 'localhost')}`,
  );
  const body = method === 'GET' || method === 'HEAD' ? null : bodyOf(incoming, isDropped);
  const init = { method, headers, body, duplex: 'half' };
  const request = new Request(url.startsWith('/') ? origin + url : url, init as RequestInit);
  // What a framework has read already shows as `bodyUsed`.
  if (incoming.readableEnded) void request.body?.cancel();
  return request;
}

/** Makes a handler of `Request`s a listener for `http.createServer`, Express and the like. */
export function nodeListener(
  handle: (request: Request) => Response | Promise<Response>,
): (incoming: NodeRequest, outgoing: NodeResponse) => void {
  async function serve(incoming: NodeRequest, outgoing: NodeResponse): Promise<void> {
    let isAnswered = false;
    let request: Request | undefined;
    let body: Uint8Array | undefined;
    try {
      request = requestOf(incoming, () => isAnswered);
      const response = await handle(request);
      if (response.body) body = new Uint8Array(await response.arrayBuffer());
      outgoing.statusCode = response.status;
      response.headers.forEach((value, name) => outgoing.appendHeader(name, value));
    } catch (error) {
      if (request) console.error('The handler of a request failed.', error);
      outgoing.statusCode = request ? 500 : 400;
    }
    isAnswered = true;
    outgoing.end(body);
    incoming.resume();
    if (!incoming.complete) setTimeout(() => incoming.complete || incoming.destroy(), LINGER_MS).unref();
  }
  return (incoming, outgoing) => void serve(incoming, outgoing);
}
