import { SaveError, type SaveErrorCode } from '../../errors.ts';
import { revisionConflict } from '../../storage/storage.ts';

/** A failure that the server has found itself, and can therefore explain to a client. */
export class Refusal extends SaveError {
  readonly status: number;
  readonly headers: Record<string, string>;

  constructor(status: number, code: SaveErrorCode, message: string, headers: Record<string, string> = {}) {
    super(code, message);
    this.status = status;
    this.headers = headers;
  }
}

/** A storage's own messages can name paths and tables, so a client gets these. */
const OF_STORAGE: Partial<Record<SaveErrorCode, [status: number, message: string]>> = {
  conflict: [409, revisionConflict().message],
  'invalid-name': [400, 'The server cannot store a save under this name. Choose a shorter one.'],
  'too-large': [413, "The save is too large for the server's storage."],
  'storage-full': [507, "The server's storage is full. Try again later."],
};

export function refusalFor(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  const known = error instanceof SaveError && OF_STORAGE[error.code];
  if (known) return new Refusal(known[0], error.code, known[1]);
  return new Refusal(503, 'unavailable', 'The server failed. Try again later.');
}
