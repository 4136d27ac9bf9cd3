import { runInThisContext } from 'node:vm';
import { expect, test } from 'vitest';
import { reachOf } from '../../base/create-reach.ts';

test.each([
  ['nothing', '(saved) => new Enemy(saved.kind ?? "bat", Math.max(saved.hp, 1))'],
  ['nothing', 'e=>new t(e.kind,{hp:e.hp,isBoss:!0})'],
  ['nothing', '({ kind, at }) => new game_1.Enemy(kind, at.clone())'],
  ['nothing', 'function (s) { const made = new Enemy(); if (s.hp) made.hp = s.hp; return made; }'],
  ['nothing', '() => new Enemy'],
  ['passes', '() => new Guard(world)'],
  ['passes', 'e=>new t(n,r[e.kind])'],
  ['passes', '(s) => new Guard({ world }, s.hp >= 1 ? KINDS.big : KINDS.small)'],
  ['passes', '(s) => { const made = new Guard(...parts); return(made); }'],
  ['acts', '() => new Guard(++world.nextId)'],
  ['acts', '() => new Guard(ids[0]++)'],
  ['acts', '() => new Guard(world.id *= 2)'],
  ['acts', 'e=>(0,n.hire)(e.id)'],
  ['acts', '(s) => world["hire"](s.id)'],
  ['acts', '(s) => world.hire?.(s.id)'],
  ['acts', '(s) => { const home = world; return home.hire(s.id); }'],
  ['acts', '(function hire() {}).bind(null)'],
])('the reach of a create is "%s": %s', (reach, source) => {
  expect(reachOf(runInThisContext(`(${source})`))).toBe(reach);
});
