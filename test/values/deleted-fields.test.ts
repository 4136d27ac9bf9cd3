import { runInThisContext } from 'node:vm';
import { Node } from 'savekit/engine';
import { minifySync } from 'vite';
import { expect, test } from 'vitest';
import { fieldsDeclaredBy } from '../../base/class-source.ts';
import { plainSaves } from '../state/support.ts';
import { inEveryWay, startWith } from './ways.ts';

function family(project) {
  class Pet {
    collar?: string = 'red';
    age = 0;
  }
  class Diary {
    lock?: boolean = true;
    saveToDict(serializer) {
      return { ...serializer.defaultSaveToDict(), pages: 1 };
    }
    loadFromDict(deserializer, data) {
      deserializer.defaultLoadFromDict(data);
    }
  }
  class Subject extends Node {
    title?: string = undefined;
    pet = new Pet();
    strays: object[] = [];
    spouse?: object = { name: 'Ann' };
  }
  project.register(Pet, 'Pet');
  project.register(Diary, 'Diary');
  return { Subject, Pet, Diary };
}

inEveryWay('a deleted field stays deleted', family, {
  play(it, { Pet, Diary }) {
    it.strays = [new Pet(), new Pet(), new Diary()];
    for (const key of ['title', 'spouse']) delete it[key];
    for (const pet of [it.pet, it.strays[0]]) delete pet.collar;
    delete it.strays[2].lock;
  },
  spoil: (it) => (it.spouse = it.pet.collar = 'new'),
  check(it) {
    expect([it, it.pet, ...it.strays].map((each) => Object.keys(each).join())).toEqual([
      'pet,strays',
      'age',
      'age',
      'collar,age',
      '',
    ]);
  },
});

test('a load of an earlier save brings it back', () => {
  const game = startWith(family);
  const bytes = game.save();
  for (const key of ['title', 'spouse']) delete game.subject()[key];
  game.load(bytes);
  expect(game.subject()).toMatchObject({ title: undefined, spouse: { name: 'Ann' } });
  expect('title' in game.subject()).toBe(true);
});

test('a migration can give it a value, and nothing is left over', () => {
  const old = startWith(family);
  for (const key of ['title', 'spouse']) delete old.subject()[key];
  const migrations = [(save) => save.records('Subject').forEach(({ props }) => (props.title = 'Sir'))];
  const game = startWith(family, { migrations });
  expect(game.load(old.save()).leftOver).toEqual([]);
  expect([game.subject().title, 'spouse' in game.subject()]).toEqual(['Sir', false]);
});

test.each([
  'class A {\n  a;\n  b = [x, y];\n  static s = 1;\n  constructor(p) {\n    let l = 1;\n    this.c = { d: 1 };\n    if (p) {\n      this.e = 1;\n    }\n  }\n  m() {\n    this.f = 1;\n  }\n}',
  'class{a;b=()=>{this.f=1};static s=1;constructor(p){p&&(this.e=1),this.c=p}m(){this.f=1}}',
  'class{constructor(){__publicField(this,"a"),__publicField(this, "b", 1);this.c=1}}',
])('the source shows the fields of a class that has no spare instance: %#', (source) => {
  expect(fieldsDeclaredBy(runInThisContext(`(${source})`)).sort()).toEqual(['a', 'b', 'c']);
});

const GUARD = `(function () {
  class Guard {
    portrait = 'https://example.com/guard.png';
    bell = 1;
    constructor(posts = []) {
      this.hat = this.boots = 2;
      this.rank = 0;
      for (let i = 0; i < posts.length; i++) this.rank++;
    }
  }
  globalThis.take(Guard);
})()`;
const FOR_OLDER_TARGET =
  'var e=(t,s,i)=>t[s]=i;globalThis.take(class{constructor(t=[]){e(this,"portrait","guard.png");e(this,"bell",1);this.hat=this.boots=2,this.rank=0}})';

test.each([
  ['for an older target', () => FOR_OLDER_TARGET],
  ['by Vite', () => minifySync('guard.js', GUARD).code],
])('a deleted field of a class with dispose stays deleted when it is minified %s', (_, minify) => {
  let Guard;
  runInThisContext(`(globalThis) => {${minify()}}`)({ take: (type) => (Guard = type) });
  const saves = plainSaves({ classes: { Guard: { type: Guard, dispose() {} } } });
  const world = { guards: [] as any[] };
  saves.track('world', world);
  world.guards.push(new Guard());
  for (const key of ['bell', 'hat', 'boots']) delete world.guards[0][key];
  saves.loadFromMemory(saves.saveInMemory());
  expect(Object.keys(world.guards[0])).toEqual(['portrait', 'rank']);
});
