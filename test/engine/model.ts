import type { ProcessMode } from 'savekit/engine';

/** The tree's rules in their plainest form: recursive, with no index or cache. Callbacks only log. */
export class ModelNode {
  name: string;
  parent: ModelNode | null = null;
  children: ModelNode[] = [];
  grouped = false;
  owedReady = true;
  processing = false;
  priority = 0;
  mode: ProcessMode = 'inherit';
  freed = false;
  readonly id: number;
  readonly log: string[];

  /** The node with id 0 is the root. */
  constructor(id: number, name: string, log: string[]) {
    this.id = id;
    this.name = name;
    this.log = log;
  }

  get inside(): boolean {
    return this.parent ? this.parent.inside : this.id === 0;
  }

  get branch(): ModelNode[] {
    return [this, ...this.children.flatMap((child) => child.branch)];
  }

  /** The branch with each node after its children, which go last to first. */
  get exitOrder() {
    return this.branch.reverse();
  }

  get readyOrder(): ModelNode[] {
    return [...this.children.flatMap((child) => child.readyOrder), this];
  }

  runs(paused: boolean): boolean {
    if (this.mode === 'inherit') return this.parent ? this.parent.runs(paused) : !paused;
    return this.mode === 'always' || this.mode === (paused ? 'whenPaused' : 'pausable');
  }

  rename(wanted: string) {
    const [, stem, digits] = /^(.*?)(\d*)$/.exec(wanted)!;
    const isTaken = (name: string) =>
      this.parent?.children.some((each) => each !== this && each.name === name);
    this.name = wanted;
    for (let number = digits ? Number(digits) + 1 : 2; isTaken(this.name); number++) {
      this.name = stem + String(number).padStart(digits.length, '0');
    }
  }

  add(child: ModelNode) {
    child.parent = this;
    this.children.push(child);
    child.rename(child.name);
    if (!this.inside) return;
    for (const each of child.branch) this.log.push(`enter ${each.id}`);
    for (const each of child.readyOrder.filter((node) => node.owedReady)) {
      each.owedReady = false;
      each.processing = true;
      this.log.push(`ready ${each.id}`);
    }
  }

  detach() {
    if (this.inside) {
      for (const event of ['exit', 'exited'])
        for (const each of this.exitOrder) this.log.push(`${event} ${each.id}`);
    }
    this.parent?.children.splice(this.parent.children.indexOf(this), 1);
    this.parent = null;
  }

  moveTo(index: number) {
    const siblings = this.parent!.children;
    siblings.splice(index, 0, ...siblings.splice(siblings.indexOf(this), 1));
  }

  free() {
    this.detach();
    for (const each of this.branch) each.freed = true;
  }

  process(paused: boolean) {
    const due = this.branch.filter((node) => node.processing && node.runs(paused));
    for (const each of due.sort((a, b) => a.priority - b.priority)) this.log.push(`process ${each.id}`);
  }
}
