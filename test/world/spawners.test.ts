import { Node, Signal } from 'savekit/engine';
import { describe } from 'vitest';
import { type Game, launch, projectWith, SAVED, spawn } from '../support/world.ts';
import { inEachWay } from './ways.ts';

class Wolf extends Node {
  died = new Signal();
}

describe('an untagged spawner that rolls how many wolves it adds to the level', () => {
  class Den extends Node {
    _pack: Wolf[] = [];
    _ready() {
      const count = 1 + Math.floor(this.getTree().random.next() * 50);
      for (let i = 0; i < count; i++) this._pack.push(spawn(this.getNode('/root/Level/Wolves'), new Wolf()));
    }
  }
  class Hill extends Node {
    _ready() {
      this.addChild(new Den()).name = 'Den';
    }
  }
  const layouts = {
    placed: { name: 'Hill', children: [{ name: 'Den', type: Den }] },
    'spawned by another': { name: 'Hill', type: Hill },
  };
  const hasItsPack = ({ at }: Game) => {
    const [pack, wolves] = [at('Level/Hill/Den')._pack, at('Level/Wolves').getChildren()];
    return pack.length === wolves.length && wolves.every((wolf, i) => wolf === pack[i]);
  };

  for (const [name, hill] of Object.entries(layouts)) {
    const level = { name: 'Level', children: [{ name: 'Wolves' }, hill] };
    const boot = () => launch(projectWith({ Den, Hill, Wolf }, { level, town: { name: 'Town' } }));
    const goAndReturn = (game: Game) => ['town', 'level'].forEach(game.enter);
    inEachWay(`has the same pack, if it is ${name}`, true, { boot, since: goAndReturn, after: hasItsPack });
    inEachWay(`has it after a return, if it is ${name}`, true, {
      boot,
      after: (game) => (goAndReturn(game), hasItsPack(game)),
    });
  }
});

describe('a spawn with the name of a placed sibling', () => {
  const storyOf = (clears: boolean) => {
    class Den extends Node {
      _isAvenged = false;
      _ready() {
        if (clears) this.getNodeOrNull('Wolf')?.free();
        spawn(this, new Wolf(), 'Wolf');
        this.getNode<Wolf>('Wolf').died.connect(() => (this._isAvenged = true));
      }
    }
    const level = { name: 'Level', type: Den, children: [{ name: 'Wolf', type: Wolf, ...SAVED }] };
    return {
      boot: () => launch(projectWith({ Den, Wolf }, { level })),
      before(game: Game) {
        game.enter('level');
        if (!clears) game.at('Level/Wolf').free();
      },
      after({ at, childNames }: Game) {
        for (const wolf of at('Level').getChildren()) wolf.died.emit();
        return [childNames('Level'), at('Level')._isAvenged];
      },
    };
  };
  inEachWay('is not taken for that one once it is dead', [['Wolf2'], false], storyOf(false));
  inEachWay('has the name if start-up code had freed that one', [['Wolf'], true], storyOf(true));
});
