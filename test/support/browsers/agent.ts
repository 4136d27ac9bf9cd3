// The part of the harness that is in each page: it runs what the test sends, and posts the outcome.
import { pack, unpack } from './wire.ts';

const tab = new URLSearchParams(location.search).get('tab');
const problems: string[] = [];
addEventListener('error', ({ message }) => problems.push(message));
addEventListener('unhandledrejection', ({ reason }) => problems.push(String(reason)));
Object.assign(globalThis, { problems });

const path = '/entry.js';
const loading = import(/* @vite-ignore */ path).then((entry) => Object.assign(globalThis, { entry }));

async function run({ data }: MessageEvent) {
  const { id, source, args } = unpack(data);
  let outcome;
  try {
    await loading;
    // oxlint-disable-next-line no-eval -- The test's own code is what this page is for.
    outcome = { result: await (0, eval)(`(${source})`)(...args) };
  } catch (error) {
    outcome = { error: { name: error?.name, code: error?.code, message: error?.message ?? String(error) } };
  }
  await fetch('/harness/outcome', { method: 'POST', body: pack({ id, ...outcome }) }).catch(() => {});
}

// A page that comes back from the browser's cache connects again, as a new one does.
let commands: EventSource;
function connect() {
  commands = new EventSource(`/harness/commands?tab=${tab}`);
  commands.onmessage = (message) => void run(message);
}
connect();
addEventListener('pagehide', () => commands.close());
addEventListener('pageshow', ({ persisted }) => persisted && connect());
