import type { Direction } from './move-focus.ts';

export type Command = Direction | 'accept' | 'back';

/** By their place in the standard mapping. */
const BUTTONS: Readonly<Record<Command, number>> = {
  accept: 0,
  back: 1,
  up: 12,
  down: 13,
  left: 14,
  right: 15,
};
const TILT = 0.6;
const POLL_MS = 25;
const FIRST_REPEAT_MS = 400;
const REPEAT_MS = 120;

function heldCommands(): Command[] {
  let pads: (Gamepad | null)[];
  try {
    pads = navigator.getGamepads();
  } catch {
    // An embedding page can forbid them, and an insecure one may lack them.
    return [];
  }
  const isHeld = (command: Command, { buttons, axes: [x = 0, y = 0] }: Gamepad): boolean =>
    buttons[BUTTONS[command]]?.pressed ||
    { up: -y, down: y, left: -x, right: x, accept: 0, back: 0 }[command] > TILT;
  return (Object.keys(BUTTONS) as Command[]).filter((command) =>
    pads.some((pad) => pad && isHeld(command, pad)),
  );
}

type Listener = (command: Command) => void;

/** Only the last one hears, so that one press never reaches two dialogs. */
const listeners: Listener[] = [];
let timer: ReturnType<typeof setInterval> | undefined;
/** When each command that is held fires next. */
let due = new Map<Command, number>();

function poll(): void {
  const now = performance.now();
  const before = due;
  due = new Map(heldCommands().map((command) => [command, before.get(command) ?? now]));
  const [command] = [...due].find(([, time]) => time <= now) ?? [];
  if (!command) return;
  const isOnce = command === 'accept' || command === 'back';
  due.set(command, isOnce ? Infinity : now + (before.has(command) ? REPEAT_MS : FIRST_REPEAT_MS));
  listeners.at(-1)!(command);
}

/** Reports each press, and repeats a direction that is held. Returns the function that ends it. */
export function followGamepads(listener: Listener): () => void {
  // What is held already was meant for the game, or for the dialog before.
  due = new Map(heldCommands().map((command) => [command, Infinity]));
  if (listeners.push(listener) === 1) timer = setInterval(poll, POLL_MS);
  return () => {
    listeners.splice(listeners.indexOf(listener), 1);
    if (listeners.length === 0) clearInterval(timer);
  };
}
