import { memoryStorage, SaveKitResource, SaveManager } from 'savekit';
import { Node, Project, SceneTree, Signal } from 'savekit/engine';
import { assertResumes, DifferenceError } from 'savekit/testing';
import { describe, expect, test } from 'vitest';
import { failureOf, gameOf, heroOf } from './support.ts';

const groups = ['saveable'];
const SAVE_AT = 2;
const afterSave = (action) => (saves, step) => step === SAVE_AT + 1 && action(saves);
const resumes = (game, options) => failureOf(assertResumes(game, { saveAt: SAVE_AT, steps: 4, ...options }));

class Health extends SaveKitResource {
  hp = 1;
  died = new Signal();
}

class Boss extends Node {
  health = new Health();
  kill() {
    this.health.died.emit();
    this.queueFree();
  }
}

/** A room with a boss, and a node beside the level. */
function arena(Room, Beside = class extends Node {}) {
  return () => {
    const project = new Project('arena');
    for (const [name, type] of Object.entries({ Health, Boss, Room, Beside })) project.register(type, name);
    project.defineScene('res://room', { type: Room, groups, children: [{ type: Boss, groups }] });
    const tree = new SceneTree(project);
    const saves = new SaveManager(tree, { storage: memoryStorage() });
    saves.newGame('res://room');
    tree.root.addChild(new Beside()).addToGroup('saveable');
    return saves;
  };
}

const killBoss = afterSave(({ tree }) => tree.root.getNode('Room/Boss').kill());

describe('a game that only a restart gets right is named', () => {
  const mistakes = {
    'a flag that play sets after the save': {
      game: gameOf(
        class extends Node {
          gold = 0;
          _wasPaid = false;
          pay() {
            if (!this._wasPaid) this.gold++;
            this._wasPaid = true;
          }
        },
      ),
      play: afterSave((saves) => heroOf(saves).pay()),
      place: '/root/Hero._wasPaid',
      text: /restarted: +false\n +\w+: +true\n_wasPaid is not saved/,
    },
    'a flag that two rounds of play put back': {
      game: gameOf(
        class extends Node {
          _isLit = false;
        },
      ),
      play: afterSave((saves) => (heroOf(saves)._isLit = !heroOf(saves)._isLit)),
      place: '/root/Hero._isLit',
    },
    'a #private flag that keeps the gate shut the second time': {
      game: arena(
        class extends Node {
          isOpen = false;
          #hasWon = false;
          _process() {
            if (this.getNodeOrNull('Boss') || this.#hasWon) return;
            this.isOpen = this.#hasWon = true;
          }
        },
      ),
      play: killBoss,
      place: '/root/Room.isOpen',
      text: /a load leaves as play left it: a #private field/,
    },
    'a closure beside the level that remembers the kill': {
      game: arena(
        class extends Node {},
        class extends Node {
          seesBoss = true;
          _ready() {
            let hasDied = false;
            const look = () => (this.seesBoss = !(hasDied ||= !this.getNodeOrNull('../Room/Boss')));
            this.getTree().stepped.connect(look, { owner: this });
          }
        },
      ),
      play: killBoss,
      place: '/root/Beside.seesBoss',
      text: /a closure that keeps a node or a count/,
    },
    "the dead boss's component in an unsaved field": {
      game: arena(
        class extends Node {
          _health = null;
          _process() {
            this._health ??= this.getNode('Boss').health;
          }
        },
      ),
      play: killBoss,
      place: '/root/Room',
      text: /health.*one object where the other has two/s,
    },
    'a connection with no owner, which is never emitted': {
      game: gameOf(
        class extends Node {
          hit = new Signal();
        },
      ),
      play: afterSave((saves) => heroOf(saves).hit.connect(function flinch() {})),
      place: '/root/Hero.hit',
      text: /restarted: +Signal with 0 connections\n.*Signal with 1 connection: flinch\n.*give what play connects an owner/,
    },
    "the same on one of the engine's signals": {
      game: gameOf(class extends Node {}),
      play: afterSave((saves) => heroOf(saves).treeExiting.connect(() => {})),
      place: '/root/Hero.treeExiting',
      text: /an owner/,
    },
    'an unsaved node that play spawns after the save': {
      game: gameOf(class extends Node {}),
      play: afterSave((saves) => (heroOf(saves).addChild(new Node()).name = 'Bomb')),
      place: '/root/Hero/Bomb',
      text: /Add it to the group/,
    },
    'a loadFromDict that adds to what is there': {
      game: gameOf(
        class extends Node {
          #keys = new Set();
          find() {
            this.#keys.add(this.#keys.size);
          }
          saveToDict() {
            return { keys: [...this.#keys] };
          }
          loadFromDict(_, { keys }) {
            for (const key of keys) this.#keys.add(key);
          }
        },
      ),
      play: afterSave((saves) => heroOf(saves).find()),
      place: '/root/Hero.saveToDict().keys[1]',
      text: /replaces what was there/,
    },
  };

  test.each(Object.entries(mistakes))('%s', async (_, { game, play, place, text = /./ }: any) => {
    expect(await resumes(game, { play, ways: ['restart'] })).toBeUndefined();
    for (const [way, ways] of [['quickload'], ['checkpoint', ['checkpoint']]]) {
      const error = await resumes(game, { play, ways });
      expect(error).toBeInstanceOf(DifferenceError);
      expect(error.way).toBe(way);
      expect(error.message.slice(0, place.length)).toBe(place);
      expect(error.message).toMatch(text);
    }
  });

  test('a crash that only a quickload leads to', async () => {
    class Hero extends Node {
      _bombs = ['one'];
      throw() {
        return this._bombs.pop().length;
      }
    }
    const play = afterSave((saves) => heroOf(saves).throw());
    expect((await resumes(gameOf(Hero), { play })).message).toMatch(
      /_bombs\[0\] differs right after a quickload/,
    );
    expect((await resumes(gameOf(Hero), { play, compareEvery: 9 })).message).toMatch(
      /^Only the quickloaded copy threw, in step 3.*Hero\._bombs/s,
    );
  });
});

describe('a correct game passes', () => {
  test('a closure beside the level that keeps the boss', async () => {
    class Beside extends Node {
      seesBoss = true;
      _ready() {
        const boss = this.getNode('../Room/Boss');
        this.getTree().stepped.connect(() => (this.seesBoss = !boss.isFreed()), { owner: this });
      }
    }
    expect(await resumes(arena(class extends Node {}, Beside), { play: killBoss })).toBeUndefined();
  });

  test('a gate that opens when the boss dies, each time', async () => {
    let openings = 0;
    class Room extends Node {
      isOpen = false;
      _boss = null;
      _ready() {
        this._boss = this.getNode('Boss');
        this._boss.health.died.connect(() => (this.isOpen = ++openings > 0), { owner: this, once: true });
      }
    }
    expect(await resumes(arena(Room), { play: killBoss })).toBeUndefined();
    expect(openings).toBe(14);
  });

  test('a save hook that counts, and a connection that afterLoad makes again', async () => {
    class Hero extends Node {
      saves = 0;
      isWary = false;
      hit = new Signal();
      _flinch = () => {};
      beforeSave() {
        this.saves++;
      }
      watch(isWary) {
        if (this.hit.isConnected(this._flinch)) this.hit.disconnect(this._flinch);
        if ((this.isWary = isWary)) this.hit.connect(this._flinch);
      }
      afterLoad() {
        this.watch(this.isWary);
      }
    }
    const play = (saves, step) => heroOf(saves).watch(step % 3 === 1);
    expect(await resumes(gameOf(Hero), { play, saveAt: [1, 2, 3] })).toBeUndefined();
  });

  test('the connections of ignored nodes, and those of the test itself', async () => {
    class Spark extends Node {
      _ready() {
        this.getTree().stepped.connect(() => {}, { owner: this });
      }
    }
    const play = (saves) => {
      heroOf(saves).addChild(new Spark());
      saves.tree.sceneChanged.connect(() => {});
    };
    expect(await resumes(gameOf(class extends Node {}), { play, ignore: ['Spark'] })).toBeUndefined();
  });
});
