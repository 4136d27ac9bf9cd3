import { assertLoadsFourWays, assertResumes, audit } from 'savekit/testing';
import { expect, test } from 'vitest';
import { startAsleep } from './game.ts';

const makeGame = () => startAsleep().saves;
const BROKEN =
  /^\/root\/A\/Rock\.hp: has changed from 5 to 4, but branchNeedsSave of \/root\/A returns false/;

function hurt(saves, marks: boolean): void {
  saves.tree.root.getNode('A/Rock').hurt();
  saves.tree.root.getNode('A')._isDirty ||= marks;
}

test('assertResumes names a field that changes while its branch sleeps, though a later change would hide it', async () => {
  const options = (marks: boolean) => ({
    steps: 4,
    ignore: ['_isDirty'],
    play: (saves, step) => step < 3 && hurt(saves, marks || step > 0),
  });
  await assertResumes(makeGame, options(true));
  await expect(assertResumes(makeGame, options(false))).rejects.toThrow(BROKEN);
});

test.each(['arrange', 'disturb'])('so does assertLoadsFourWays, in %s', async (part) => {
  await assertLoadsFourWays(makeGame, { [part]: (saves) => hurt(saves, true) });
  await expect(assertLoadsFourWays(makeGame, { [part]: (saves) => hurt(saves, false) })).rejects.toThrow(
    BROKEN,
  );
});

test('audit finds what has changed since the last save, unless that is ignored', () => {
  const saves = makeGame();
  hurt(saves, false);
  expect(audit(saves).map(({ path }) => path)).toEqual(['/root/A/Rock.hp']);
  hurt(saves, false);
  expect(audit(saves, { ignore: ['Rock.hp'] })).toEqual([]);
});
