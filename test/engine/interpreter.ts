import { Node, Project, SceneTree, Signal } from 'savekit/engine';

/** `[op, ...args]`. Nodes are given by an id, which is also their first name. */
export type Step = [string, ...any[]];

const NODE_SIGNALS = {
  tree_entered: 'treeEntered',
  ready: 'ready',
  tree_exiting: 'treeExiting',
  tree_exited: 'treeExited',
} as const;

/** Plays the steps of a scenario on a new tree, and returns the lines that they log. */
export function play(steps: Step[]): string[] {
  const tree = new SceneTree(new Project('traces'));
  const trace: string[] = [];
  const nodes = new Map<string, Node>([['root', tree.root]]);
  const reactions = new Map<string, Step[][]>();
  const handlers = new Map<string, (value: string) => void>();

  class Probe extends Node {
    id = '';
    s1 = new Signal<[string]>();
    s2 = new Signal<[string]>();
    _enterTree() {
      raise('_enter_tree', this.id);
    }
    _ready() {
      raise('_ready', this.id);
    }
    _exitTree() {
      raise('_exit_tree', this.id);
    }
  }

  class ProcessingProbe extends Probe {
    _process() {
      raise('_process', this.id);
    }
  }

  const node = (id: string) => nodes.get(id) as Probe;
  const idOf = (subject) => (subject ? ((subject as Probe).id ?? 'root') : 'null');
  const listOf = (subjects: Node[]) => `[${subjects.map(idOf).join(',')}]`;

  /** Logs an event, then runs the first reaction that waits for it. */
  function raise(event: string, id: string, ...details: string[]) {
    trace.push([event, id, ...details].join(' '));
    reactions.get(`${id} ${event}`)?.shift()?.forEach(run);
  }

  function create(id: string, probe: Probe) {
    probe.id = probe.name = id;
    nodes.set(id, probe);
  }

  function handlerFor(src: string, sig: string, dst: string) {
    const key = `${src} ${sig} ${dst}`;
    if (!handlers.has(key)) handlers.set(key, (value) => raise('received', dst, src, sig, value));
    return handlers.get(key)!;
  }

  const commands = {
    new: (n) => create(n, new Probe()),
    new_processing: (n) => create(n, new ProcessingProbe()),
    add_child: (p, n) => node(p).addChild(node(n)),
    remove_child: (p, n) => node(p).removeChild(node(n)),
    move_child: (p, n, index) => node(p).moveChild(node(n), index),
    rename: (n, name) => (node(n).name = name),
    request_ready: (n) => node(n).requestReady(),
    queue_free: (n) => node(n).queueFree(),
    free: (n) => node(n).free(),
    set_process: (n, on) => node(n).setProcess(on),
    set_process_priority: (n, priority) => (node(n).processPriority = priority),
    add_to_group: (n, g) => node(n).addToGroup(g),
    remove_from_group: (n, g) => node(n).removeFromGroup(g),
    call_group: (g) => tree.callGroup(g, (each) => raise('called', idOf(each), g)),
    call_group_reverse: (g) => tree.callGroup(g, (each) => raise('called', idOf(each), g), { reverse: true }),
    call_deferred: (n, label, ops) =>
      node(n).callDeferred(() => {
        trace.push(`deferred ${n} ${label}`);
        ops.forEach(run);
      }),
    connect: (src, sig, dst, mode) =>
      node(src)[sig].connect(handlerFor(src, sig, dst), {
        owner: node(dst),
        once: mode.endsWith('one_shot'),
        deferred: mode.startsWith('deferred'),
      }),
    disconnect: (src, sig, dst) => node(src)[sig].disconnect(handlerFor(src, sig, dst)),
    emit: (src, sig, value) => node(src)[sig].emit(value),
    watch: (n) => {
      for (const [event, signal] of Object.entries(NODE_SIGNALS))
        node(n)[signal].connect(() => raise(event, n));
    },
    watch_tree: () => {
      tree.nodeAdded.connect((each) => trace.push(`node_added ${idOf(each)}`));
      tree.nodeRemoved.connect((each) => trace.push(`node_removed ${idOf(each)}`));
    },
    on: (n, event, ops) => reactions.set(`${n} ${event}`, [...(reactions.get(`${n} ${event}`) ?? []), ops]),
    log: (text) => trace.push(`log ${text}`),
    frame: () => {
      trace.push('frame');
      tree.step(0);
      trace.push('end_frame');
    },
  };

  const queries = {
    children: (n) => listOf(node(n).getChildren()),
    nodes_in_group: (g) => listOf(tree.getNodesInGroup(g)),
    get_parent: (n) => idOf(node(n).getParent()),
    get_node: (n, path) => idOf(node(n).getNodeOrNull(path)),
    get_path: (n) => node(n).getPath(),
    get_path_to: (n, other) => node(n).getPathTo(node(other)),
    is_inside_tree: (n) => node(n).isInsideTree(),
    is_in_group: (n, g) => node(n).isInGroup(g),
    is_connected: (src, sig, dst) => node(src)[sig].isConnected(handlerFor(src, sig, dst)),
    is_queued_for_deletion: (n) => node(n).isQueuedForDeletion(),
    is_valid: (n) => !node(n).isFreed(),
  };

  function run(step: Step) {
    const [op, ...args] = step;
    if (op in queries) trace.push(`${step.join(' ')} = ${queries[op](...args)}`);
    else commands[op](...args);
  }

  steps.forEach(run);
  const logged = [...trace];
  // Calls left on nodes outside the tree would otherwise reach the next scenario's tree.
  reactions.clear();
  tree.step(0);
  return logged;
}
