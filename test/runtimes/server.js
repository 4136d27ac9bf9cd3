import handler from './handler.js';

const address = { hostname: '127.0.0.1', port: Number(process.env.PORT) };
if (globalThis.Bun) globalThis.Bun.serve({ ...address, fetch: handler.fetch });
else globalThis.Deno.serve(address, handler.fetch);
