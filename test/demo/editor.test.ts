import { Text } from '@codemirror/state';
import { memoryStorage } from 'savekit';
import { expect, test } from 'vitest';
import { effectsOf } from '../../demo/editor/effects.ts';
import { layOut } from '../../demo/editor/layout.ts';
import { mistakeIn } from '../../demo/editor/mistake.ts';
import { tryOut } from '../../demo/editor/try-out.ts';
import { autopilot, createGame } from '../../demo/game/index.ts';
import { bytesOf, textOf } from '../state/support.ts';

const saves = createGame({ storage: memoryStorage(), input: autopilot });
const fresh = tryOut(saves.saveInMemory());
// The player is then in the cavern, with the fox, and the meadow is remembered.
for (let frame = 0; frame < 400; frame++) saves.tree.step(1 / 60);
const compact = textOf(saves.saveInMemory());
const original = layOut(JSON.parse(compact));

function effects(edit: (save: any) => unknown) {
  const save = JSON.parse(original);
  edit(save);
  return effectsOf(tryOut(bytesOf(original)), tryOut(bytesOf(layOut(save))), fresh).map(
    ({ text, isLoss }) => (isLoss ? '! ' : '') + text,
  );
}

function markIn(edited: string) {
  try {
    tryOut(bytesOf(edited));
  } catch (error) {
    const { from, to, message } = mistakeIn(Text.of(edited.split('\n')), original, error);
    return { marked: edited.slice(from, to), message };
  }
}

test('the layout changes nothing', () => {
  expect(JSON.parse(original)).toEqual(JSON.parse(compact));
  expect(effects(() => {})).toEqual([]);
});

test('an edit says what it removes, resets and changes, also in a remembered level', () => {
  expect(
    effects(({ nodes }) =>
      nodes.splice(
        nodes.findIndex(({ placed }) => placed === 'Fox'),
        1,
      ),
    ),
  ).toEqual(['! Removes Fox']);
  expect(effects(({ nodes }) => (nodes[1].props.inventory.props = { gems: ['opal'] }))).toEqual([
    '! Resets Player.inventory.coins: 9 → 0',
    'Changes Player.inventory.gems: ["ruby"] → ["opal"]',
  ]);
  expect(effects(({ levels }) => levels[0].nodes[0].destroyed.push('Lamp'))).toEqual([
    '! Removes Meadow/Lamp',
  ]);
});

test.each([
  ['"coins": 9,', '"coins": 9', '"gems": ["ruby"]', /needs a comma/],
  ['"class": "Fox"', '"class": "Wolf"', '"class": "Wolf",', /no “Wolf”/],
  ['"coins": 9', '"coins": "many"', '"coins": "many",', /must be/],
  ['"coins": 9', '"conis": 9', '"conis": 9,', /not a field/],
])('with %s made %s, that line is marked and not another edit', (right, wrong, marked, message) => {
  const edited = original.replace('"heavy", ', '').replace(right, wrong);
  expect(markIn(edited)).toEqual({ marked, message: expect.stringMatching(message) });
});

test('an edit that would stop the game behind the portal is refused', () => {
  const save = JSON.parse(original);
  const [meadow] = save.levels;
  meadow.nodes = meadow.nodes.filter(({ placed }) => placed !== 'Door/Timer');
  meadow.nodes[0].destroyed.push('Door/Timer');
  createGame({ storage: memoryStorage() }).loadFromMemory(bytesOf(layOut(save)));
  expect(markIn(layOut(save))?.message).toMatch(/Timer/);
});
