import type { Game } from './game.ts';

/** Shrunk games that once failed, by what must hold in each. */
export const PINNED: Record<string, Game> = {
  'a load ends what a freed node had connected to an unsaved level': {
    classes: { Gem: { ready: [{ do: 'connect', on: 'level', noOwner: true }] }, Nest: {} },
    levels: {
      a: { type: 'Nest', unsaved: true, children: [{ name: 'B', children: [{ name: 'A', type: 'Gem' }] }] },
    },
    play: [{ do: 'free', on: 'children' }, { do: 'load' }],
  },
  'a call that the old world deferred connects as play does': {
    classes: { Gem: {} },
    levels: { a: { children: [{ name: 'A', type: 'Gem' }] } },
    boot: [{ do: 'spawn', type: 'Timer' }],
    play: [
      { do: 'connect', on: '/root/Timer' },
      { do: 'load', after: [{ do: 'defer', steps: [{ do: 'connect', on: '/root/a/A' }] }] },
    ],
  },
  "a spawned timer does not replace a constructor's namesake": {
    classes: {
      Gem: {
        construct: [{ do: 'spawn', type: 'Timer' }],
        ready: [{ do: 'spawn', type: 'Timer', steps: [{ do: 'connect', on: 'made' }] }],
      },
    },
    scenes: { cart: { children: [{ name: 'A', children: [{ name: 'A', type: 'Gem' }] }] } },
    levels: { a: { children: [{ name: 'A', type: 'cart' }] } },
    play: [
      { do: 'free', as: '/root/a/A/A/A/Timer2' },
      { do: 'load', after: [{ do: 'restart' }] },
      { do: 'load', after: [{ do: 'newGame' }] },
    ],
  },
  'an unsaved child of a waiting node that is built anew is there once': {
    classes: {
      Gem: {
        ready: [{ do: 'connect', on: 'parent' }],
        afterSave: [{ do: 'spawn' }],
        afterLoad: [{ do: 'push', on: 'globals', item: 'node', to: './A' }],
      },
    },
    scenes: {
      cart: {
        type: 'Gem',
        children: [{ name: 'A', type: 'Gem', children: [{ name: 'B', type: 'Gem', unsaved: true }] }],
      },
    },
    levels: { b: { children: [{ name: 'A', type: 'cart' }] } },
    play: [
      { do: 'go', to: 'b' },
      { do: 'go', to: 'menu' },
      { do: 'load', after: [{ do: 'restart' }] },
    ],
  },
  'a hero keeps two connections of his constructor that have the same code': {
    classes: {
      Wolf: {
        hasPart: true,
        construct: [
          { do: 'connect', signal: 'part' },
          { do: 'connect', signal: 'part', noOwner: true },
        ],
      },
    },
    levels: { c: {} },
    hero: { type: 'Wolf' },
    play: [{ do: 'load', after: [{ do: 'restart' }] }],
  },
  'a spare that _ready has moved still stands for its node': {
    classes: {
      Gem: {
        ready: [
          { do: 'keep', on: './A' },
          { do: 'move', on: './A', under: 'level' },
        ],
      },
      Wolf: { afterLoad: [{ do: 'free', on: './A' }] },
    },
    scenes: { hut: { type: 'Gem', children: [{ name: 'A', type: 'Wolf' }] } },
    levels: { a: { children: [{ name: 'A', type: 'hut' }] } },
    play: [
      {
        do: 'load',
        after: [
          { do: 'free', as: '/root/a/A/A' },
          { do: 'go', to: 'a' },
        ],
      },
    ],
  },
  'a reload does not double a node that _ready carries out': {
    classes: { Gem: { ready: [{ do: 'move', on: 'children', under: 'parent' }] } },
    levels: { a: { type: 'Gem', children: [{ name: 'A' }] } },
    play: [{ do: 'reload' }],
  },
  "a reload forgets a chunk whose key is a scene's path": {
    scenes: { cart: {} },
    levels: { a: {} },
    play: [{ do: 'loadChunk', key: 'cart' }, { do: 'unloadChunk', key: 'cart' }, { do: 'reload' }],
  },
  'a returning level links to the hero, not to his copy': {
    classes: { Farm: {} },
    levels: {
      a: { children: [{ name: 'A', children: [{ name: 'A', children: [{ name: 'A', type: 'Farm' }] }] }] },
      b: {},
    },
    hero: {},
    play: [
      { do: 'link', as: 'hero', on: 'globals' },
      { do: 'link', as: 'globalFriend', on: '/root/a/A/A/A' },
      { do: 'go', to: 'b' },
      { do: 'go', to: 'menu' },
      { do: 'load', after: [{ do: 'restart' }] },
    ],
  },
  'a waiting node stays connected to its parent when that is spawned again': {
    classes: {
      Gem: { ready: [{ do: 'link', on: 'globals', to: './A' }] },
      Nest: { ready: [{ do: 'connect', on: 'parent' }] },
      Farm: { ready: [{ do: 'spawn', type: 'hut', under: 'hero' }] },
    },
    scenes: { hut: { type: 'Gem', children: [{ name: 'A', type: 'Nest' }] } },
    levels: { b: {}, c: { type: 'Farm' } },
    hero: {},
    play: [
      { do: 'go', to: 'c' },
      { do: 'load', after: [{ do: 'go', to: 'c' }] },
    ],
  },
  "a hero's unsaved child has its place after a restart in a menu": {
    classes: { Wolf: { ready: [{ do: 'spawn', unsaved: true }, { do: 'spawn' }] } },
    levels: { b: {}, c: {} },
    hero: { type: 'Wolf' },
    play: [
      { do: 'go', to: 'c' },
      { do: 'go', to: 'menu' },
      { do: 'load', after: [{ do: 'restart' }] },
    ],
  },
  'a waiting node enters at the same point after a restart': {
    classes: {
      Gem: { enter: [{ do: 'push', on: 'globals', value: 1 }] },
      Wolf: { enter: [{ do: 'push', on: 'globals', value: 2 }], ready: [{ do: 'connect', on: 'parent' }] },
      Farm: { ready: [{ do: 'spawn', type: 'Gem' }] },
    },
    levels: { a: { type: 'Farm' }, b: {} },
    play: [
      { do: 'spawn', type: 'Wolf' },
      { do: 'link', as: '/root/a/Wolf', on: 'globals' },
      { do: 'go', to: 'b' },
      { do: 'load', after: [{ do: 'restart' }] },
      { do: 'go', to: 'a' },
    ],
  },
  "so does a waiting node's spawn that is built anew": {
    classes: {
      Wolf: { enter: [{ do: 'link', on: 'globals' }], ready: [{ do: 'unloadChunk' }] },
      Nest: {
        ready: [
          { do: 'spawn', type: 'Wolf', name: 'random' },
          { do: 'link', on: 'globals' },
        ],
      },
    },
    levels: {
      a: {
        children: [
          { name: 'A', type: 'Nest' },
          { name: 'B', type: 'Nest' },
        ],
      },
    },
    play: [
      { do: 'go', to: 'menu' },
      { do: 'load', after: [{ do: 'restart' }] },
    ],
  },
  "a waiting node's reference to an unsaved node can be edited": {
    classes: {
      Wolf: { ready: [{ do: 'link', on: 'globalFriend' }] },
      Town: { ready: [{ do: 'link', on: 'globals' }] },
    },
    levels: {
      a: { type: 'Wolf' },
      b: {
        unsaved: true,
        children: [{ name: 'C', children: [{ name: 'A', children: [{ name: 'A', type: 'Town' }] }] }],
      },
    },
    play: [
      { do: 'go', to: 'b' },
      { do: 'link', as: 'globalFriend', to: 'level', unsaved: true },
    ],
  },
  'a pooled node with a dictionary comes back with its level': {
    classes: { Gem: { saves: 'dict' }, Wolf: { hasTraits: true, ready: [{ do: 'stock', type: 'Gem' }] } },
    levels: { b: { children: [{ name: 'A', type: 'Wolf' }] } },
    play: [{ do: 'go' }],
  },
  'a node keeps its tween beside a field that no class declares': {
    classes: { Gem: { hasTraits: true } },
    boot: [{ do: 'spawn', type: 'Gem', name: 'B' }],
    play: [{ do: 'curse', as: '/root/B', value: 1 }, { do: 'tween', as: '/root/B' }, { do: 'load' }],
  },
  'a hero whom exit code takes out keeps his pool': {
    classes: { Wolf: { hasTraits: true, construct: [{ do: 'stock' }] } },
    levels: { a: {} },
    hero: { type: 'Wolf' },
    play: [{ do: 'go' }, { do: 'load', after: [{ do: 'restart' }] }],
  },
  'so do his children': {
    classes: {
      Gem: { hasTraits: true, construct: [{ do: 'stock' }] },
      Wolf: { ready: [{ do: 'spawn', type: 'Gem' }] },
      Nest: { afterLoad: [{ do: 'connect' }] },
    },
    levels: {
      a: { children: [{ name: 'A', children: [{ name: 'B', children: [{ name: 'A', type: 'Nest' }] }] }] },
    },
    hero: { type: 'Wolf' },
    play: [
      { do: 'wire', on: 'children' },
      { do: 'load', after: [{ do: 'go' }] },
    ],
  },
  'a copy of a branch has the tweens of its pooled nodes': {
    classes: { Wolf: { construct: [{ do: 'tween' }] }, Nest: { hasTraits: true } },
    levels: { a: { children: [{ name: 'A', type: 'Nest' }] } },
    play: [
      { do: 'stock', as: '/root/a/A', type: 'Wolf' },
      { do: 'copyBranch', as: '/root/a/A' },
    ],
  },
  'a load does not connect a level to a node that it had lost before it came back': {
    classes: { Wolf: { ready: [{ do: 'connect', on: './A' }] }, Farm: {} },
    levels: { a: { type: 'Wolf', children: [{ name: 'A', type: 'Farm' }] } },
    boot: [{ do: 'spawn', name: 'random' }],
    play: [
      { do: 'move', on: '/root/a/A', under: '/root/R561 boot #0 0x' },
      { do: 'go', to: 'a' },
      { do: 'load' },
    ],
  },
  'the first _ready of a node under a waiting root counts': {
    classes: { Wolf: { ready: [{ do: 'spawn' }] } },
    levels: { b: {}, c: {} },
    play: [
      { do: 'go', to: 'c' },
      { do: 'link', on: 'globals' },
      { do: 'go', to: 'b' },
      { do: 'spawn', as: 'globalFriend', type: 'Wolf' },
    ],
  },
  "a hero's constructor stays connected to his child after a restart": {
    classes: {
      Gem: { hasTraits: true },
      Wolf: {
        construct: [{ do: 'spawn', type: 'Gem', steps: [{ do: 'connect', on: 'made', noOwner: true }] }],
      },
    },
    levels: { c: {} },
    hero: { type: 'Wolf' },
    play: [{ do: 'load', after: [{ do: 'restart' }] }],
  },
  'a private reference moves to a root that is built anew': {
    classes: { Gem: { saves: 'dict' } },
    scenes: {
      cart: { children: [{ name: 'A', type: 'Gem' }] },
      hut: { children: [{ name: 'A', type: 'cart' }] },
    },
    levels: { a: {} },
    boot: [{ do: 'spawn', type: 'hut' }],
    play: [{ do: 'link', on: '/root/hut/A/A', privately: true }, { do: 'go', to: 'a' }, { do: 'load' }],
  },
  'a waiting node keeps a symbol': {
    classes: { Wolf: { hasTraits: true, process: [{ do: 'holdOddity', kind: 'symbol' }] } },
    levels: { a: { children: [{ name: 'A', type: 'Wolf' }] } },
    play: [{ do: 'wait' }, { do: 'link', on: 'globals' }, { do: 'go' }],
  },
  "what a level connects to a waiting node's new child ends with it": {
    classes: {
      Nest: {},
      Farm: {
        ready: [
          {
            do: 'spawn',
            type: 'Nest',
            under: 'globalFriend',
            steps: [{ do: 'connect', on: 'made', noOwner: true }],
          },
        ],
      },
    },
    levels: {
      a: {},
      c: { children: [{ name: 'C', children: [{ name: 'A', children: [{ name: 'A', type: 'Farm' }] }] }] },
    },
    play: [
      { do: 'link', on: 'globals' },
      { do: 'go', to: 'c' },
    ],
  },
  'a second _enterTree takes over the second record': {
    classes: { Farm: { enter: [{ do: 'spawn', steps: [{ do: 'keep', on: 'made' }] }] } },
    levels: { b: {} },
    hero: { type: 'Farm', startsBeside: true },
    play: [{ do: 'load', after: [{ do: 'restart' }] }],
  },
  'an unnamed node that is added to a waiting one is called after its class': {
    classes: { Wolf: { exit: [{ do: 'defer', steps: [{ do: 'spawn' }] }] } },
    levels: { a: {}, b: {} },
    hero: { type: 'Wolf' },
    play: [{ do: 'go', to: 'b' }, { do: 'go', to: 'menu' }, { do: 'load' }],
  },
  'objects keep their numbers after a position that is held outside a sleeping branch': {
    classes: {
      Wolf: { hasTraits: true, sleeps: true },
      Farm: { base: 'Node3D' },
      Town: { saves: 'journal' },
    },
    levels: { a: { type: 'Wolf' } },
    hero: { type: 'Farm' },
    play: [
      { do: 'push', as: 'hero', on: 'globals', item: 'position' },
      { do: 'stock', type: 'Town' },
      { do: 'save' },
    ],
  },
  'a waiting node that is spawned again leaves what it had put beside the level': {
    classes: {
      Wolf: { enter: [{ do: 'spawn', under: '/root/A2' }] },
      Nest: { enter: [{ do: 'spawn', type: 'Wolf' }] },
    },
    levels: { a: {}, c: {} },
    boot: [{ do: 'spawn', name: 'A2' }],
    hero: { type: 'Nest' },
    play: [
      { do: 'go', to: 'c' },
      { do: 'go', to: 'a' },
      { do: 'load', after: [{ do: 'restart' }] },
    ],
  },
  'a hero whose level failed to load is found by the next load': {
    classes: { Gem: { ready: [{ do: 'spawn', type: 'Timer', unsaved: true }] }, Farm: { construct: [] } },
    scenes: { hut: { children: [{ name: 'A', type: 'Farm' }] } },
    levels: { a: { children: [{ name: 'C', unsaved: true, children: [{ name: 'B', type: 'hut' }] }] } },
    hero: { startsBeside: true },
    play: [
      { do: 'move', as: '/root/a/C', unsaved: true, under: 'hero' },
      { do: 'spawn', type: 'Gem', under: 'hero' },
      { do: 'load', after: [{ do: 'restart' }], failsFirstIn: 'construct' },
    ],
  },
  'a spawn is known by its spawner before it is known by its name': {
    classes: {
      Gem: {},
      Nest: {
        ready: [{ do: 'spawn', type: 'hut', under: 'parent', steps: [{ do: 'connect', on: 'made' }] }],
      },
      Farm: { ready: [{ do: 'spawn', type: 'Nest', name: 'random', steps: [{ do: 'link', to: 'made' }] }] },
    },
    scenes: { hut: { type: 'Gem' } },
    levels: { c: { type: 'Farm' } },
    play: [{ do: 'go' }, { do: 'loadChunk', scene: 'hut' }],
  },
  'the first _ready of a node counts after its parent has stopped waiting': {
    classes: {
      Gem: { hasTraits: true, ready: [{ do: 'stock' }] },
      Wolf: { enter: [{ do: 'spawn', type: 'Gem', under: 'globalFriend' }] },
    },
    levels: { a: {}, b: { children: [{ name: 'A', type: 'Wolf' }] } },
    play: [
      { do: 'link', on: 'globals' },
      { do: 'go', to: 'b' },
      { do: 'link', on: 'globals' },
    ],
  },
  "a new level's constructor is connected to the component of a child that has waited": {
    classes: {
      Wolf: { hasPart: true },
      Nest: {
        construct: [
          {
            do: 'spawn',
            type: 'Wolf',
            name: 'random',
            steps: [{ do: 'connect', on: 'made', signal: 'part' }],
          },
        ],
      },
    },
    levels: { a: { type: 'Nest' }, c: {} },
    play: [
      { do: 'push', on: 'globals', item: 'part', to: './A' },
      { do: 'load', after: [{ do: 'go', to: 'c' }] },
    ],
  },
  'start-up code can move nodes under a spawn that gives way': {
    classes: {
      Farm: {
        ready: [
          {
            do: 'spawn',
            steps: [
              { do: 'push', on: 'globals', item: 'node', to: 'made' },
              { do: 'move', on: 'children', under: 'made' },
            ],
          },
        ],
      },
    },
    levels: { b: { type: 'Farm' } },
    play: [{ do: 'goAnyway' }],
  },
  'a node whose _enterTree cannot move it in play is not left moved by a return': {
    classes: { Gem: { enter: [{ do: 'move', under: 'level' }] } },
    levels: { a: { children: [{ name: 'A', children: [{ name: 'A', type: 'Gem' }] }] } },
    play: [{ do: 'go' }],
  },
  'a save in a deferred call knows the closures of a node that the call has added': {
    classes: { Wolf: { hasTraits: true, hasTricks: true } },
    scenes: { hut: { children: [{ name: 'B', children: [{ name: 'A', type: 'Wolf' }] }] } },
    play: [{ do: 'load', at: 'deferred', during: [{ do: 'spawn', type: 'hut' }] }],
  },
  'a pooled node that has never been saved is reused with its closures': {
    classes: {
      Gem: { hasTraits: true },
      Wolf: { ready: [{ do: 'spawn', type: 'Gem', steps: [{ do: 'stock', on: 'made', type: 'Gem' }] }] },
    },
    levels: { a: {} },
    hero: { type: 'Wolf' },
    play: [{ do: 'load', after: [{ do: 'restart' }, { do: 'go', to: 'a' }] }],
  },
  'a hero whom one load has taken out is found by the next': {
    classes: { Gem: { construct: [] } },
    levels: { b: {} },
    hero: { type: 'Gem' },
    play: [{ do: 'load', after: [{ do: 'restart' }], failsFirstIn: 'construct' }],
  },
  'a return gives a node that boot code made its connections': {
    classes: { Gem: {}, Farm: { ready: [{ do: 'move', on: '/root/X' }] } },
    levels: { a: { type: 'Farm' }, b: {} },
    opensWithNewGame: false,
    boot: [{ do: 'spawn', type: 'Gem', name: 'X', steps: [{ do: 'connect', on: 'made' }] }],
    play: [
      { do: 'go', to: 'b' },
      { do: 'go', to: 'a' },
      { do: 'load', after: [] },
    ],
  },
  'a node that exit code adds to a waiting one keeps its closures': {
    classes: {
      Wolf: { hasTraits: true, hasTricks: true },
      Farm: { exit: [{ do: 'spawn', type: 'Wolf' }], ready: [{ do: 'link', on: 'globals' }] },
    },
    levels: { b: { children: [{ name: 'A', type: 'Farm' }] } },
    play: [{ do: 'go' }],
  },
  'a quickload removes a field that play has added to a node with a dictionary and closures': {
    classes: { Town: { saves: 'dict', hasTraits: true } },
    levels: { a: { children: [{ name: 'B', type: 'Town' }] } },
    play: [{ do: 'load', after: [{ do: 'curse', as: '/root/a/B', value: 1 }] }],
  },
  'a patch keeps a component that was changed before its holder entered': {
    classes: { Gem: { enter: [{ do: 'drain', on: 'children' }] }, Wolf: { hasTraits: true } },
    scenes: { hut: { type: 'Gem', children: [{ name: 'A', type: 'Wolf' }] } },
    boot: [{ do: 'spawn', type: 'hut' }],
    play: [{ do: 'load', after: [{ do: 'restart', patched: true }] }],
  },
  'a copy may free itself in afterLoad': {
    classes: { Wolf: { afterLoad: [{ do: 'free' }] } },
    levels: { a: { children: [{ name: 'C', type: 'Wolf' }] } },
    play: [{ do: 'copyBranch', as: '/root/a/C' }],
  },
  'a branch that frees itself in beforeSave is refused as gone': {
    classes: { Wolf: { hasTraits: true, beforeSave: [{ do: 'free' }] } },
    levels: { a: { children: [{ name: 'B', type: 'Wolf' }] } },
    play: [{ do: 'copyBranch', as: '/root/a/B' }],
  },
  'a spawn that has given way is not moved under itself': {
    classes: { Farm: { ready: [{ do: 'spawn', steps: [{ do: 'move', on: 'made', under: 'made' }] }] } },
    levels: { a: {}, b: {} },
    hero: { type: 'Farm' },
    play: [
      { do: 'go', to: 'b' },
      { do: 'go', to: 'menu' },
      { do: 'load', after: [{ do: 'restart' }] },
    ],
  },
  'a chunk that frees itself in beforeSave is not remembered': {
    classes: { Wolf: { hasTraits: true, beforeSave: [{ do: 'free' }] } },
    scenes: { hut: { type: 'Wolf' } },
    levels: { a: {} },
    play: [{ do: 'loadChunk', scene: 'hut' }, { do: 'unloadChunk' }, { do: 'loadChunk', scene: 'hut' }],
  },
  'a hero is outside the tree until the level adds him, with or without a restart': {
    classes: { Gem: { ready: [{ do: 'link', on: 'globals', to: 'hero' }] } },
    levels: {
      b: { children: [{ name: 'A', children: [{ name: 'B', children: [{ name: 'A', type: 'Gem' }] }] }] },
    },
    hero: {},
    play: [
      { do: 'go', to: 'menu' },
      { do: 'load', after: [{ do: 'restart' }] },
    ],
  },
  "a waiting node that is given a sibling's name gets a number": {
    levels: { a: { children: [{ name: 'A' }, { name: 'B' }] }, b: {} },
    play: [
      { do: 'link', on: 'globals', to: '/root/a/A' },
      { do: 'go', to: 'b' },
      { do: 'rename', as: 'globalFriend', name: 'B' },
      { do: 'go', to: 'a' },
    ],
  },
  'a load ends what a node had connected that was freed outside the tree': {
    classes: {
      Gem: { ready: [{ do: 'connect', signal: 'stepped', noOwner: true }] },
      Wolf: { exit: [{ do: 'free', on: 'children' }] },
    },
    scenes: { hut: { type: 'Wolf', children: [{ name: 'B', type: 'Gem' }] } },
    levels: { a: { children: [{ name: 'B', type: 'hut' }] } },
    play: [{ do: 'load' }, { do: 'go', to: 'a' }, { do: 'newGame' }],
  },
  'a load gives start-up code the unsaved node that a return has made again': {
    classes: { Gem: { ready: [{ do: 'keep', on: '../B' }] } },
    levels: { a: { children: [{ name: 'B', unsaved: true }] } },
    hero: { type: 'Gem' },
    play: [{ do: 'load', after: [{ do: 'go', to: 'a' }] }],
  },
  'a closure beside the level holds the node that a load makes again': {
    classes: {
      Gem: {},
      Nest: {
        ready: [
          { do: 'spawn', type: 'Gem', name: 'B', steps: [{ do: 'keep', on: 'made', inClosure: true }] },
        ],
      },
    },
    boot: [{ do: 'spawn', type: 'Nest', name: 'A' }],
    play: [
      { do: 'load', after: [{ do: 'free', as: '/root/A/B' }] },
      { do: 'load', after: [{ do: 'free', as: '/root/A/B' }] },
    ],
  },
  'a new game keeps what boot code has assigned': {
    classes: { Gem: {} },
    levels: { a: {} },
    boot: [{ do: 'add', on: 'globals' }],
    opensWithNewGame: true,
    play: [{ do: 'newGame' }],
  },
  "what exit code does to a waiting node's private state is undone, with or without a load": {
    classes: { Nest: { saves: 'dict', exit: [{ do: 'link', privately: true }] } },
    levels: { b: {} },
    play: [
      { do: 'link', on: 'globals' },
      { do: 'spawn', type: 'Nest' },
      { do: 'go', to: 'menu' },
      { do: 'load' },
    ],
  },
  'the closures of a surplus spawn go with it': {
    classes: {
      Wolf: { ready: [{ do: 'spawn', steps: [{ do: 'keep', on: 'made', inClosure: true }] }] },
      Nest: {
        ready: [{ do: 'spawn', under: 'parent', steps: [{ do: 'spawn', type: 'Wolf', under: 'made' }] }],
      },
    },
    levels: { a: { type: 'Nest' } },
    play: [{ do: 'load', after: [{ do: 'go', to: 'a' }] }],
  },
  'a return keeps the order of an unsaved spawn that a waiting node refers to': {
    classes: {
      Gem: { ready: [{ do: 'spawn', unsaved: true, steps: [{ do: 'link', to: 'made', unsaved: true }] }] },
    },
    levels: {
      a: { children: [{ name: 'A', type: 'Gem', children: [{ name: 'A', unsaved: true }] }] },
      b: {},
    },
    play: [
      { do: 'link', on: 'globals' },
      { do: 'go', to: 'b' },
      { do: 'go', to: 'a' },
    ],
  },
  'so does a return after a restart': {
    classes: {
      Gem: { ready: [{ do: 'spawn', unsaved: true, steps: [{ do: 'link', to: 'made', unsaved: true }] }] },
    },
    levels: {
      a: { children: [{ name: 'A', type: 'Gem', children: [{ name: 'A', unsaved: true }] }] },
      b: {},
    },
    play: [
      { do: 'link', on: 'globals', to: '/root/a/A' },
      { do: 'go', to: 'b' },
      { do: 'load', after: [{ do: 'restart' }] },
      { do: 'go', to: 'a' },
    ],
  },
  "a traveller's later entries get no old rolls after a load": {
    classes: { Wolf: { enter: [{ do: 'set', value: 'roll' }] } },
    levels: { a: {}, b: {} },
    hero: { type: 'Wolf' },
    play: [{ do: 'load' }, { do: 'go', to: 'b' }],
  },
  'a node keeps its own closures under an ancestor of its class': {
    classes: { Gem: { hasTraits: true, hasTricks: true } },
    scenes: { cart: { type: 'Gem', children: [{ name: 'A', type: 'Gem' }] } },
    boot: [{ do: 'spawn', type: 'cart', name: 'C' }],
    play: [{ do: 'load', after: [{ do: 'free', as: '/root/C', on: './A' }] }, { do: 'load' }],
  },
  "a hero who takes over from a waiting copy gets his children's closures": {
    classes: { Gem: { hasTraits: true, hasTricks: true }, Farm: { ready: [{ do: 'spawn', type: 'Gem' }] } },
    levels: { a: {}, b: {} },
    hero: { type: 'Farm' },
    play: [
      { do: 'go', to: 'b' },
      { do: 'go', to: 'menu' },
      { do: 'load', after: [{ do: 'restart' }] },
    ],
  },
  'a return revives no saved reference to a level that was reloaded': {
    classes: { Gem: {} },
    levels: { a: {} },
    hero: { type: 'Gem' },
    play: [{ do: 'push', on: 'globals', item: 'node' }, { do: 'go' }, { do: 'reload' }, { do: 'load' }],
  },
  'a position that was found through a static field follows a quickload': {
    classes: {
      Town: { base: 'Node2D', isCurrent: true, ready: [{ do: 'keep', on: 'current', piece: 'position' }] },
    },
    levels: { a: { type: 'Town', children: [{ name: 'B', type: 'Town' }] } },
    play: [{ do: 'load', after: [{ do: 'free', on: 'current' }] }],
  },
  'a save from _ready in a change of level holds what sceneChanged sets': {
    classes: { Farm: { ready: [] } },
    levels: { a: {}, b: { type: 'Farm' } },
    sceneChanged: [{ do: 'add', on: 'globals' }],
    play: [{ do: 'load', at: 'ready', during: [{ do: 'go', to: 'b' }] }],
  },
  'a requested _ready counts at a return in which afterLoad spawns': {
    classes: { Nest: { afterLoad: [{ do: 'spawn' }] }, Pilgrim: { asksReady: true } },
    levels: { a: { children: [{ name: 'B', type: 'Nest' }] } },
    hero: { type: 'Pilgrim' },
    play: [{ do: 'go', to: 'a' }],
  },
  'a spawn whose setter spawns gets its first rolls': {
    classes: {
      Gem: {
        hasSetter: true,
        ready: [
          { do: 'spawn', type: 'Bit', rollsCount: true, steps: [{ do: 'keep', on: 'made' }] },
          { do: 'toggle' },
        ],
      },
      Bit: {},
      Wolf: { ready: [{ do: 'spawn', type: 'Gem' }] },
    },
    levels: {
      a: {
        children: [
          { name: 'A', type: 'Wolf' },
          { name: 'B', type: 'Wolf' },
        ],
      },
    },
    play: [{ do: 'load', after: [{ do: 'restart' }] }],
  },
  'a hero who waits at a restart keeps the child that his constructor made': {
    classes: {
      Gem: {},
      Wolf: { construct: [{ do: 'spawn', type: 'Gem', steps: [{ do: 'keep', on: 'made' }] }] },
    },
    levels: { a: {}, b: {} },
    hero: { type: 'Wolf' },
    play: [
      { do: 'go', to: 'b' },
      { do: 'go', to: 'menu' },
      { do: 'load', after: [{ do: 'restart' }] },
    ],
  },
  'a load that reuses a waiting root does not double what sceneChanged connects': {
    classes: { Nest: {} },
    levels: { b: {}, c: {} },
    sceneChanged: [{ do: 'connect' }],
    hero: { type: 'Nest' },
    play: [
      { do: 'go', to: 'c' },
      { do: 'push', on: 'children', item: 'node' },
      { do: 'load', after: [{ do: 'go', to: 'b' }] },
    ],
  },
  "a parent's connection is not taken for the like one of a constructor": {
    classes: {
      Wolf: { ready: [{ do: 'connect', on: 'children' }] },
      Farm: { isCurrent: true, construct: [{ do: 'connect' }] },
    },
    scenes: { hut: { type: 'Wolf', children: [{ name: 'B', type: 'Farm' }] } },
    boot: [{ do: 'spawn', type: 'hut' }],
    play: [{ do: 'load', after: [{ do: 'free', on: 'current' }] }],
  },
  'what the spawns of afterLoad connect is their own': {
    classes: {
      Nest: { ready: [{ do: 'connect', on: 'parent' }] },
      Farm: { afterLoad: [{ do: 'spawn', type: 'Nest' }] },
    },
    levels: { a: { children: [{ name: 'A', type: 'Farm' }] } },
    play: [{ do: 'load' }, { do: 'load' }],
  },
  "a root that stops waiting keeps sharing a module's resource": {
    classes: { Gem: {} },
    levels: { a: { type: 'Gem' }, b: {} },
    play: [
      { do: 'link', on: 'globals' },
      { do: 'lend' },
      { do: 'go', to: 'b' },
      { do: 'link', on: 'globals' },
    ],
  },
  'getChildren survives a _ready that it sets off': {
    classes: {
      Nest: { ready: [{ do: 'free', on: 'children' }] },
      Farm: { ready: [{ do: 'spawn', under: 'globalFriend', steps: [{ do: 'move' }] }] },
    },
    levels: { a: { children: [{ name: 'A', type: 'Nest', children: [{ name: 'A' }] }, { name: 'B' }] } },
    play: [
      { do: 'move', on: './A', under: './B' },
      { do: 'link', as: '/root/a/B', on: 'globals', to: 'children' },
      { do: 'go' },
      { do: 'spawn', as: '/root/a/B/A', type: 'Farm' },
    ],
  },
  "a placed node that play has moved is ready for its first parent's _ready": {
    classes: { Gem: { setsUp: true }, Wolf: { ready: [{ do: 'rouse', on: './B' }] } },
    scenes: { cart: { type: 'Gem' }, hut: { type: 'Wolf', children: [{ name: 'B', type: 'cart' }] } },
    levels: { a: { children: [{ name: 'C', children: [{ name: 'A', type: 'hut' }] }] } },
    boot: [{ do: 'spawn', type: 'hut', name: 'random' }],
    play: [
      { do: 'move', as: '/root/R561 boot #0 0x/B', on: 'kin', under: 'level' },
      { do: 'load', after: [{ do: 'free', on: 'children' }] },
    ],
  },
  'so is one that start-up code has moved': {
    classes: {
      Gem: {
        setsUp: true,
        ready: [
          { do: 'rouse', on: './A' },
          { do: 'move', on: './A', under: './B' },
        ],
      },
    },
    levels: { a: { type: 'Gem', children: [{ name: 'A', type: 'Gem' }, { name: 'B' }] } },
    play: [
      { do: 'move', as: '/root/a/B', under: 'root' },
      { do: 'load', after: [{ do: 'restart' }] },
    ],
  },
  'a kept position follows its node, however many nodes the start-up code has': {
    classes: {
      Gem: { base: 'Node3D', isCurrent: true },
      Wolf: {
        ready: [
          { do: 'spawn', count: 12 },
          { do: 'spawn', count: 3, steps: [{ do: 'keep', on: 'current', piece: 'position' }] },
        ],
      },
    },
    levels: {
      c: {
        children: [{ name: 'C', children: [{ name: 'A', children: [{ name: 'A', type: 'Gem' }] }] }],
      },
    },
    hero: { type: 'Wolf' },
    play: [{ do: 'load', after: [{ do: 'free', on: 'current' }] }],
  },
  'a pool that a deferred call stocks keeps its nodes apart': {
    classes: {
      Gem: { ready: [{ do: 'keep', on: 'current' }] },
      Wolf: {
        hasTraits: true,
        isCurrent: true,
        ready: [{ do: 'stock' }, { do: 'defer', steps: [{ do: 'stock' }] }],
      },
    },
    levels: {
      a: {
        type: 'Gem',
        children: [
          {
            name: 'B',
            children: [
              { name: 'A', type: 'Wolf' },
              { name: 'B', type: 'Wolf' },
            ],
          },
        ],
      },
    },
    play: [{ do: 'load', after: [{ do: 'free', on: 'current' }] }, { do: 'go' }],
  },
  'a waiting node that enter code puts under a child has had its _ready': {
    classes: {
      Gem: { enter: [{ do: 'move', on: 'globalFriend', under: './A' }] },
      Wolf: { ready: [{ do: 'add' }] },
    },
    levels: {
      a: { children: [{ name: 'B', type: 'Wolf' }] },
      c: { type: 'Gem', children: [{ name: 'A' }] },
    },
    play: [
      { do: 'link', on: 'globals' },
      { do: 'go', to: 'menu' },
      { do: 'load', after: [{ do: 'restart' }] },
      { do: 'go', to: 'c' },
    ],
  },
  'a node that was drawn from a pool gets its own closures after a restart': {
    classes: {
      Gem: { hasTraits: true, hasTricks: true },
      Town: { hasTraits: true, ready: [{ do: 'stock', type: 'Gem' }] },
    },
    boot: [{ do: 'spawn', type: 'Town', name: 'B' }],
    play: [
      { do: 'draw', as: '/root/B' },
      { do: 'load', after: [{ do: 'restart' }] },
    ],
  },
  'a waiting spawn that is built anew stays the one that the world holds': {
    classes: {
      Gem: { setsUp: true, exit: [{ do: 'add', on: 'globals' }] },
      Wolf: { ready: [{ do: 'spawn', type: 'Gem', name: 'A2', steps: [{ do: 'link', to: 'made' }] }] },
    },
    levels: {
      a: {
        children: [{ name: 'B', children: [{ name: 'B', children: [{ name: 'A', type: 'Wolf' }] }] }],
      },
    },
    play: [
      { do: 'link', as: '/root/a/B/B/A/A2', on: 'globals' },
      { do: 'go', to: 'menu' },
      { do: 'load', after: [{ do: 'restart' }] },
    ],
  },
  'an unsaved node below a waiting one finds the new level': {
    classes: {
      Gem: { ready: [{ do: 'keep', on: 'level' }] },
      Wolf: { ready: [{ do: 'spawn', type: 'Gem', unsaved: true }] },
    },
    levels: {
      a: {
        children: [{ name: 'A', children: [{ name: 'A', children: [{ name: 'A', type: 'Wolf' }] }] }],
      },
    },
    play: [{ do: 'defer', as: '/root/a/A/A', steps: [{ do: 'link', on: 'globals' }] }, { do: 'go' }],
  },
  'a level holds the last of the nodes that it has spawned beside itself': {
    classes: { Farm: { ready: [{ do: 'spawn', under: 'parent', steps: [{ do: 'keep', on: 'made' }] }] } },
    levels: { a: { type: 'Farm' } },
    play: [
      { do: 'go', to: 'a' },
      { do: 'load', after: [{ do: 'go', to: 'a' }] },
    ],
  },
  "a waiting node's component is its own, with or without a restart": {
    classes: {
      Wolf: {
        hasPart: true,
        enter: [{ do: 'add', toPart: true }],
        exit: [{ do: 'push', on: 'globals', item: 'part' }],
      },
    },
    levels: { a: { children: [{ name: 'B', type: 'Wolf' }] }, b: {} },
    hero: {},
    play: [
      { do: 'go', to: 'b' },
      { do: 'load', after: [{ do: 'restart' }] },
    ],
  },
  "what a dictionary leaves out stays as a waiting node's _ready has set it": {
    classes: {
      Gem: { saves: 'journal', setsUp: true, assignsHook: true },
      Wolf: { ready: [{ do: 'loadChunk', scene: 'cart' }] },
    },
    scenes: { cart: { type: 'Gem' } },
    levels: { a: { type: 'Wolf' } },
    play: [
      { do: 'push', on: 'globals', item: 'node', to: '/root/a/cart' },
      { do: 'go', to: 'a' },
      { do: 'scribble', as: '/root/a/cart' },
    ],
  },
  'a copy of a branch tells placed namesakes apart': {
    classes: {
      Gem: {
        ready: [
          { do: 'spawn', name: 'B' },
          { do: 'move', on: './A', under: './B' },
        ],
      },
    },
    scenes: {
      cart: {
        type: 'Gem',
        children: [
          {
            name: 'A',
            type: 'Gem',
            children: [
              { name: 'A', type: 'Gem', children: [{ name: 'A' }] },
              { name: 'B', type: 'Gem', children: [{ name: 'A', type: 'Gem' }] },
            ],
          },
        ],
      },
    },
    levels: { a: {} },
    play: [
      { do: 'loadChunk', scene: 'cart' },
      { do: 'copyBranch', as: '/root/a/cart/B/A' },
    ],
  },
  'start-up code may move a node under one that the records have below it': {
    classes: {
      Gem: {
        ready: [
          { do: 'move', on: 'children', under: 'friend' },
          { do: 'spawn', under: './A', steps: [{ do: 'link', to: 'made' }] },
        ],
      },
    },
    levels: { a: { type: 'Gem', children: [{ name: 'A' }] } },
    play: [{ do: 'fail', trying: [{ do: 'go' }] }],
  },
  "a placed node that a container's start-up code clears away is ready for the level's": {
    classes: {
      Gem: { setsUp: true, enter: [{ do: 'free', on: 'children' }] },
      Town: {
        ready: [
          { do: 'rouse', on: './A' },
          { do: 'move', on: './A', under: './B' },
        ],
      },
    },
    scenes: { hut: { type: 'Gem' } },
    levels: {
      a: {
        type: 'Town',
        children: [
          { name: 'A', type: 'Gem' },
          { name: 'B', type: 'hut' },
        ],
      },
    },
    play: [{ do: 'go' }],
  },
  'a quickload after a reload has the spawns that the save had rolled': {
    classes: { Farm: { ready: [{ do: 'spawn', rollsCount: true, steps: [{ do: 'keep', on: 'made' }] }] } },
    levels: {
      a: {
        children: [
          {
            name: 'A',
            children: [
              { name: 'A', type: 'Farm' },
              { name: 'B', type: 'Farm' },
            ],
          },
        ],
      },
    },
    play: [{ do: 'load', after: [{ do: 'reload' }] }],
  },
  'a sleeping instance notes that its travelling part no longer belongs to it': {
    classes: { Gem: { sleeps: true }, Wolf: { enter: [{ do: 'spawn', type: 'cart', name: 'A' }] } },
    scenes: { cart: { type: 'Gem', children: [{ name: 'B' }] } },
    levels: { a: {}, b: {} },
    boot: [{ do: 'spawn', type: 'Wolf', name: 'B' }],
    hero: {},
    play: [
      { do: 'move', as: '/root/B/A/B', under: 'hero' },
      { do: 'go', to: 'b' },
      { do: 'save' },
      { do: 'go', to: 'b' },
      { do: 'load' },
    ],
  },
  'a quickload wires the unsaved part of a boss that it makes again': {
    classes: { Hit: {}, Lair: { ready: [{ do: 'connect', on: './Boss/Hit' }] } },
    levels: {
      a: {
        type: 'Lair',
        children: [{ name: 'Boss', children: [{ name: 'Hit', type: 'Hit', unsaved: true }] }],
      },
    },
    play: [{ do: 'load', after: [{ do: 'free', on: '/root/a/Boss' }] }],
  },
  'a quickload does not double the connections of a node that play has taken out': {
    classes: { Boss: { ready: [{ do: 'connect', signal: 'bus' }] } },
    levels: { a: { children: [{ name: 'Boss', type: 'Boss' }] } },
    play: [{ do: 'load', after: [{ do: 'remove', on: '/root/a/Boss' }] }],
  },
  'a node that a quickload makes again has what boot code gave to its unsaved part': {
    classes: { Hit: { takesGifts: true } },
    scenes: { ally: { children: [{ name: 'Hit', type: 'Hit', unsaved: true }] } },
    boot: [
      { do: 'spawn', type: 'ally', name: 'Ally' },
      { do: 'give', on: '/root/Ally/Hit' },
    ],
    play: [{ do: 'load', after: [{ do: 'free', on: '/root/Ally' }] }],
  },
  'a quickload gives a table a fresh node for the one that play has added': {
    classes: { Boss: {}, Lair: { reserves: true, ready: [{ do: 'reserve', type: 'Boss', inTable: true }] } },
    levels: { a: { type: 'Lair' } },
    play: [{ do: 'load', after: [{ do: 'release' }, { do: 'add', on: '/root/a/Boss' }] }],
  },
  'a level that is still entering is not made ready by a look-up': {
    classes: {
      Gem: { setsUp: true },
      Wolf: {
        enter: [{ do: 'spawn', type: 'Gem', under: '/root/A' }],
        ready: [{ do: 'rouse', on: './B' }],
      },
    },
    levels: { a: { type: 'Wolf', children: [{ name: 'B', type: 'Gem' }] } },
    boot: [{ do: 'spawn', name: 'A' }],
    hero: {},
    play: [{ do: 'load', after: [{ do: 'restart' }] }],
  },
  'a resource that start-up code hands on and then replaces shares nothing with its successor': {
    classes: {
      Wolf: { ready: [{ do: 'share', on: 'globals' }] },
      Nest: {
        ready: [
          { do: 'push', on: 'globals' },
          { do: 'newBag', on: 'children', type: 'Chest' },
        ],
      },
    },
    levels: {
      a: {
        children: [
          {
            name: 'B',
            children: [{ name: 'B', type: 'Nest', children: [{ name: 'A', type: 'Wolf' }] }],
          },
        ],
      },
    },
    play: [{ do: 'go', to: 'a' }],
  },
  "a constructor's tween and _ready's keep their own handlers, though their steps are equal": {
    classes: {
      Gem: {
        construct: [{ do: 'tween', quarters: 2, glides: true }],
        ready: [{ do: 'tween', quarters: 2, glides: true, tellsEnd: true }],
      },
    },
    levels: { b: {}, c: {} },
    hero: { type: 'Gem' },
    play: [{ do: 'load', after: [{ do: 'restart' }] }, { do: 'go', to: 'c' }, { do: 'wait' }],
  },
  'a placed node for later is renewed after its level has returned': {
    classes: { Boss: {}, Lair: { ready: [{ do: 'reserve', on: './Boss' }], reserves: true } },
    levels: { a: { type: 'Lair', children: [{ name: 'Boss', type: 'Boss' }] } },
    play: [
      {
        do: 'load',
        after: [{ do: 'release' }, { do: 'add', on: '/root/a/Boss' }, { do: 'go', to: 'a' }],
      },
    ],
  },
  'a node of boot code keeps its gifts through a return': {
    classes: { Boss: { takesGifts: true } },
    scenes: { ally: { type: 'Boss' } },
    levels: { b: {} },
    boot: [{ do: 'spawn', type: 'ally', name: 'Ally', first: [{ do: 'give', on: 'made' }] }],
    play: [{ do: 'move', as: '/root/Ally', under: 'level' }, { do: 'go' }],
  },
  'what play has added to a waiting hero gets its _ready after a restart': {
    classes: { Nest: { hasTraits: true, hasTricks: true } },
    levels: { a: {}, b: { lacksHero: true }, c: {} },
    hero: {},
    play: [
      { do: 'go', to: 'c' },
      { do: 'spawn', type: 'Nest', under: 'hero' },
      { do: 'go', to: 'b' },
      { do: 'load', after: [{ do: 'restart' }] },
    ],
  },
  "a level's root that start-up code moves into another level comes back with that": {
    classes: {
      Gem: { ready: [{ do: 'link', on: 'globals' }] },
      Nest: {
        ready: [
          { do: 'loadChunk', scene: 'cart' },
          { do: 'move', on: 'globalFriend' },
        ],
      },
    },
    scenes: { cart: { children: [{ name: 'A', type: 'Gem' }] } },
    levels: { a: { children: [{ name: 'A', type: 'Nest' }] }, c: { type: 'Gem' } },
    play: [
      { do: 'go', to: 'c' },
      { do: 'go', to: 'a' },
    ],
  },
  'a waiting node that is built anew keeps what a freed node had connected to it': {
    classes: { Gem: { ready: [{ do: 'connect', on: 'globalFriend', noOwner: true }] }, Wolf: {}, Nest: {} },
    levels: { a: { children: [{ name: 'B', children: [{ name: 'A', type: 'Wolf' }] }] }, b: {} },
    boot: [{ do: 'spawn', type: 'Nest' }],
    hero: {},
    play: [
      { do: 'draw' },
      { do: 'unloadChunk' },
      { do: 'spawn' },
      { do: 'load', after: [{ do: 'restart' }] },
      { do: 'stock' },
      { do: 'go' },
      { do: 'link' },
      { do: 'link', as: '/root/a/B/A', on: 'globals' },
      {
        do: 'load',
        during: [
          { do: 'spawn', as: '/root/Nest', type: 'Gem', name: 'random', count: 2 },
          { do: 'go', to: 'b' },
        ],
        after: [{ do: 'restart' }],
      },
      { do: 'free', as: '/root/Nest/R744 play #10 1x' },
    ],
  },
  'a waiting node with a dictionary keeps a field that play adds': {
    classes: {
      Gem: { saves: 'dict', hasTraits: true },
      Wolf: { ready: [{ do: 'spawn', type: 'Gem', under: 'level' }] },
    },
    levels: { b: {} },
    play: [
      { do: 'spawn', type: 'Wolf' },
      { do: 'link', on: 'globals' },
      { do: 'go', to: 'menu' },
      { do: 'curse', as: 'globalFriend', on: 'children', value: 1 },
      { do: 'load' },
    ],
  },
  'a placed node that start-up code moves under its spawn is ready when that code asks for it': {
    classes: {
      Nest: {
        setsUp: true,
        ready: [
          { do: 'rouse', on: './A' },
          { do: 'spawn', steps: [{ do: 'move', on: 'children', under: 'made' }] },
        ],
      },
    },
    levels: { b: { type: 'Nest', children: [{ name: 'A', type: 'Nest' }] } },
    play: [{ do: 'go' }],
  },
  'a placed node that play has moved under a spawn is ready when start-up code asks for it': {
    classes: {
      Gem: { setsUp: true },
      Nest: {
        ready: [
          { do: 'when', steps: [{ do: 'spawn', type: 'Gem', count: 9 }] },
          { do: 'rouse', on: './A' },
        ],
      },
    },
    levels: { a: { type: 'Nest', children: [{ name: 'A', type: 'Gem' }] } },
    play: [{ do: 'move', on: '/root/a/A', under: '/root/a/Gem9' }, { do: 'go' }],
  },
  'a waiting node keeps its connection to a parent that is built anew': {
    classes: { Gem: { construct: [{ do: 'connect' }], ready: [{ do: 'connect', on: 'parent' }] } },
    scenes: { cart: { type: 'Gem', children: [{ name: 'A', type: 'Gem' }] } },
    levels: { b: { children: [{ name: 'A', type: 'cart' }] } },
    play: [
      { do: 'fail', trying: [{ do: 'go' }] },
      { do: 'link', as: '/root/b/A', on: 'globals' },
    ],
  },
  'a spawn that is named like a dead placed sibling is not taken for that one': {
    classes: {
      Gem: {},
      Wolf: {
        ready: [
          { do: 'spawn', type: 'Gem', name: 'B' },
          { do: 'wire', on: './B' },
        ],
      },
    },
    scenes: { hut: { type: 'Wolf', children: [{ name: 'B' }] } },
    levels: { a: { children: [{ name: 'B', type: 'hut' }] } },
    play: [
      { do: 'free', as: '/root/a/B/B' },
      { do: 'load', after: [{ do: 'restart' }] },
    ],
  },
  'a placed node that start-up code sets aside is there for its _enterTree': {
    classes: {
      Boss: {},
      Lair: {
        enter: [{ do: 'add', on: 'children' }],
        reserves: true,
        ready: [{ do: 'reserve', on: './Boss' }],
      },
    },
    levels: { a: { type: 'Lair', children: [{ name: 'Boss', type: 'Boss' }] } },
    play: [{ do: 'load', after: [{ do: 'release' }] }],
  },
  'an unsaved spawner in a chunk rolls the same number of spawns for the level': {
    classes: {
      Gem: {
        ready: [{ do: 'spawn', under: 'level', rollsCount: true, steps: [{ do: 'keep', on: 'made' }] }],
      },
    },
    scenes: { cart: { children: [{ name: 'B', type: 'Gem', unsaved: true }] } },
    levels: { b: { children: [{ name: 'A', type: 'cart' }] } },
    play: [
      { do: 'loadChunk', scene: 'cart' },
      { do: 'load', after: [{ do: 'go', to: 'b' }] },
    ],
  },
};
