import type { Autosave, SaveManager } from 'savekit';
import { type Swarm, swarmOf } from '../game/index.ts';
import type { Stage } from '../view/stage.ts';
import { byId, setText, type Update } from './dom.ts';

const COUNT = 10_000;
const FRAMES = 360;

/** The stress button, and a chart of frame times with a mark where each autosave ends. */
export function showStress({ tree }: SaveManager, auto: Autosave, { renderer }: Stage): Update {
  const chart = byId<HTMLCanvasElement>('chart').getContext('2d')!;
  const frames: { ms: number; hasSaved: boolean }[] = [];
  let hasSaved = false;
  auto.saved.connect(() => (hasSaved = true));

  byId('stress').addEventListener('click', () => {
    const swarm = swarmOf(tree);
    if (swarm) swarm.free();
    else tree.root.addChild(tree.project.instantiate<Swarm>('res://swarm')).release(COUNT);
    tree.paused = false;
  });

  return (ms) => {
    if (frames.push({ ms, hasSaved }) > FRAMES) frames.shift();
    hasSaved = false;
    const sorted = frames.map((frame) => frame.ms).sort((a, b) => a - b);
    const [median, worst] = [sorted[sorted.length >> 1]!, sorted.at(-1)!];

    const { width, height } = chart.canvas;
    chart.clearRect(0, 0, width, height);
    frames.forEach((frame, i) => {
      const x = width - (frames.length - i) * (width / FRAMES);
      chart.fillStyle = '#6ee7a8';
      chart.fillRect(x, height, width / FRAMES, (-height * frame.ms) / Math.max(median * 3, 50));
      chart.fillStyle = '#ffc857';
      if (frame.hasSaved) chart.fillRect(x - 4, 0, 6, 20);
    });

    const { geometries, textures } = renderer.info.memory;
    setText(
      byId('frames'),
      `Median ${median.toFixed(0)} ms, worst ${worst.toFixed(0)} ms. Yellow marks an autosave.`,
    );
    setText(byId('gpu'), `On the GPU: ${geometries} geometries, ${textures} textures`);
    setText(byId('stress'), `${swarmOf(tree) ? 'Free' : 'Spawn'} 10,000 nodes`);
  };
}
