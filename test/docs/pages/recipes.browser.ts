import { Canvas } from '@react-three/fiber';
import { createElement as h, StrictMode, useEffect, useState } from 'react';
import { createRoot } from 'react-dom/client';
import { createSaves } from 'savekit/state';
import { threeObjects } from 'savekit/three';
import type { Mesh } from 'three';
import { example } from '../example.ts';

let player: Mesh | null = null;
let effects = 0;

export const isMounted = () => !!player?.parent;

export async function status() {
  await new Promise(requestAnimationFrame);
  const coins = document.querySelector('output')!.textContent;
  return { effects, coins, x: player!.position.x, meshes: player!.parent!.children.length };
}

export async function start() {
  const saves = createSaves('react-game', { plugins: [threeObjects] });
  const { useSaved } = await example('React');
  const { useSlots } = await example('A list of slots');
  const { useTracked } = await example('React Three Fiber');
  const button = (text: string, onClick: () => unknown) => h('button', { onClick }, text);

  function Player() {
    const ref = useTracked<Mesh>('player');
    useEffect(() => {
      player = ref.current;
      effects++;
      return () => void (player = null);
    }, []);
    return h('mesh', { ref });
  }

  /** Within a canvas, StrictMode repeats the effects only of what is mounted after itself. */
  function Later() {
    const [isDue, setDue] = useState(false);
    useEffect(() => setDue(true), []);
    return isDue && h(Player);
  }

  function Game({ quit }: { quit: () => void }) {
    const [coins, setCoins] = useSaved('coins', 0);
    return h(
      'div',
      null,
      h('output', null, coins),
      button('Earn', () => setCoins(coins + 1)),
      button('Walk', () => player!.position.x++),
      button('Save', () => saves.saveGame('Slot 1')),
      button('Quit', quit),
      h(Canvas, { style: { width: 20, height: 20 }, frameloop: 'demand' }, h(Later)),
    );
  }

  function App() {
    const [isPlaying, setPlaying] = useState(false);
    const slots = useSlots().map(({ name }) => h('li', { key: name.join() }, name));
    const playAfter = (prepare: () => unknown) => async () => {
      // The canvas unmounts its content a moment after the rest.
      while (player) await new Promise(requestAnimationFrame);
      await prepare();
      setPlaying(true);
    };
    const menu = h(
      'nav',
      null,
      button(
        'New game',
        playAfter(() => saves.newGame()),
      ),
      button(
        'Continue',
        playAfter(() => saves.loadGame('Slot 1')),
      ),
      button(
        'Resume',
        playAfter(() => {}),
      ),
    );
    return h(
      'main',
      null,
      h('ul', null, slots),
      isPlaying ? h(Game, { quit: () => setPlaying(false) }) : menu,
    );
  }

  createRoot(document.body.appendChild(document.createElement('div'))).render(h(StrictMode, null, h(App)));
}
