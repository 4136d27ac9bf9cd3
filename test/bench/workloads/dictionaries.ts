import type { Random } from './random.ts';
import { type Class, scatter, type Workload } from './workload.ts';

type Place = { position: { x: number; y: number; z: number } };
type QuestData = { at: [number, number, number]; stage: number; giver: string; goals: number[] };

export function questClasses(Base: Class) {
  class Quest extends (Base as Class<Place>) {
    _stage = 0;
    _giver = '';
    _goals: number[] = [];

    saveToDict(): QuestData {
      const { x, y, z } = this.position;
      return { at: [x, y, z], stage: this._stage, giver: this._giver, goals: this._goals };
    }

    loadFromDict(_deserializer: unknown, data: QuestData): void {
      const { position } = this;
      [position.x, position.y, position.z] = data.at;
      this._stage = data.stage;
      this._giver = data.giver;
      this._goals = data.goals;
    }
  }
  return { Quest };
}

/** Every node writes and reads its own dictionary. */
export function dictionaries(count: number, random: Random): Workload {
  const nodes = scatter(count, ['Quest'], random, () => ({
    _stage: random.below(10),
    _giver: random.pick(['mayor', 'smith', 'hermit', 'captain']),
    _goals: Array.from({ length: 1 + random.below(5) }, () => random.below(30)),
  }));
  return { classes: questClasses, nodes };
}
