import type { Random } from './random.ts';
import { type Class, scatter, type Workload } from './workload.ts';

const PLAIN = 'the old road north of river keep was "lost" when winter came, and no one\nreturned'.split(' ');
const FOREIGN = [...PLAIN, 'château', 'дорога', '冬の城', '🗝️'];

export function letterClasses(Base: Class) {
  class Letter extends Base {
    title = '';
    text = '';
    read = false;
  }
  return { Letter };
}

/** A tenth as many nodes, each with up to 4,000 characters. One text in five is not ASCII. */
export function longStrings(size: number, random: Random): Workload {
  const prose = (words: string[], count: number) =>
    Array.from({ length: count }, () => random.pick(words)).join(' ');
  const nodes = scatter(Math.ceil(size / 10), ['Letter'], random, () => ({
    title: prose(PLAIN, 5),
    text: prose(random.chance(0.2) ? FOREIGN : PLAIN, 40 + random.below(700)),
    read: random.chance(0.5),
  }));
  return { classes: letterClasses, nodes };
}
