import { Node3D, Project, Timer } from 'savekit/engine';
import { describe, expect, it } from 'vitest';
import { methodsOf } from '../../base/methods.ts';

abstract class Actor extends Node3D {
  walk() {}
}
class Guard extends Actor {
  shout = () => {};
  state = this.patrol;
  voice = this.shout;
  patrol() {}
  _think() {}
  override _ready() {}
  beforeSave() {}
  override free() {}
  get mood() {
    return () => {};
  }
}
class Captain extends Guard {
  order() {}
}

function namesOf(project, type, inBranch = false) {
  const methods = methodsOf(project, type);
  return [...methods.names.keys()].filter((name) => methods.allows(name, inBranch)).sort();
}

describe('the methods that a save may name', () => {
  it("are the game's own, and the engine's safe ones", () => {
    const project = new Project('test');
    project.register(Guard, 'Guard');
    expect(namesOf(project, Guard)).toEqual(['patrol', 'queueFree', 'setProcess', 'shout', 'walk']);
    expect(namesOf(project, Guard, true)).toEqual(['queueFree', 'setProcess']);
    expect(namesOf(project, Captain)).not.toContain('order');
    expect(namesOf(project, Timer)).toEqual(['queueFree', 'setProcess', 'start', 'stop']);
  });

  it('can be narrowed to a list, which a subclass adds to', () => {
    const project = new Project('test');
    project.register(Guard, 'Guard', { methods: ['patrol'], renamed: { roam: 'patrol' } });
    project.register(Captain, 'Captain');
    expect(namesOf(project, Guard)).toEqual(['patrol', 'queueFree', 'setProcess']);
    expect(namesOf(project, Captain)).toEqual(['order', 'patrol', 'queueFree', 'setProcess']);
    expect(namesOf(project, Captain, true)).toEqual(['patrol', 'queueFree', 'setProcess']);
    expect(methodsOf(project, Captain).presentName('roam')).toBe('patrol');
  });

  it("leave out those of a library's base class", () => {
    class Bus extends EventTarget {
      ring() {}
    }
    const project = new Project('test');
    project.register(Bus, 'Bus');
    expect(namesOf(project, Bus)).toEqual(['ring']);
  });

  it.each(['beforeSave', '_think', 'mood', 'fly', 'constructor'])('cannot be listed as %s', (name) => {
    expect(() => new Project('test').register(Guard, 'Guard', { methods: [name] })).toThrow(name);
  });
});
