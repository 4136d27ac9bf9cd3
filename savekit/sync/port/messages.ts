import { fromBase64, toBase64 } from '#platform';

type PortListener = (event: any) => void;

/** A `MessagePort` or a worker, Electron's `MessagePortMain`, or an object of your own like them. */
export type StoragePort = { postMessage(message: any): void; start?(): void } & (
  | { addEventListener(type: string, listener: PortListener): void }
  | { on(type: string, listener: PortListener): unknown }
);

/** Text is base64, for a port that carries only JSON. */
export type Bytes = Uint8Array | string;

export interface Call {
  /** The id that the answer has too. */
  readonly savekitCall: string;
  readonly method: 'read' | 'list' | 'write' | 'delete';
  readonly key: readonly string[];
  /** Whether the answer's bytes must be text. */
  readonly isText: boolean;
  /** Without it, all bytes. */
  readonly length?: number | undefined;
  readonly bytes?: Bytes;
  readonly replaces?: string | undefined;
  readonly keepAs?: readonly string[] | undefined;
  readonly extension?: string;
}

export interface Answer {
  readonly savekitAnswer: string;
  readonly result?: unknown;
  readonly error?: { readonly code: string; readonly message: string };
}

export function packed(bytes: Uint8Array, isText: boolean): Bytes {
  // A view would be cloned with the whole buffer behind it.
  return isText ? toBase64(bytes) : bytes.length < bytes.buffer.byteLength ? new Uint8Array(bytes) : bytes;
}

export function unpacked(bytes: unknown): Uint8Array {
  if (typeof bytes === 'string') return fromBase64(bytes);
  if (ArrayBuffer.isView(bytes)) return new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  throw new TypeError(
    'The port did not carry bytes. If it carries only JSON, pass json: true to portStorage.',
  );
}

/** Hears the messages that have `mark` as a key, so that a game can send its own over the same port. */
export function listen<Message>(
  port: StoragePort,
  mark: keyof Message & string,
  onMessage: (message: Message) => void,
  onClose?: () => void,
): void {
  const { addEventListener, on } = Object(port) as Record<
    string,
    (type: string, listener: PortListener) => void
  >;
  const add = (addEventListener ?? on)?.bind(port);
  // Every page can post to a window, so none may stand for a host.
  if (!add || typeof port.postMessage !== 'function' || (port as { window?: unknown }).window === port)
    throw new TypeError(
      'Pass a MessagePort, or an object with postMessage and either addEventListener or on.',
    );
  add('message', (event) => {
    // Node's emitters give the message itself, and the others an event.
    const message = [event, event?.data].find((each) => typeof each?.[mark] === 'string');
    if (message) onMessage(message);
  });
  if (onClose) add('close', onClose);
  port.start?.();
}
