import { CanvasTexture, Sprite, SpriteMaterial, SRGBColorSpace } from 'three';

const FONT = 'bold 40px sans-serif';
const LINE = 50;
const MARGIN = 22;
const TAIL = 20;
const PIXELS_PER_UNIT = 105;

/** Words in front of everything, with a tail that points down at a height. */
export function bubble(text: string, height: number): Sprite {
  const lines = text.slice(0, 120).match(/\S.{0,19}(?=\s|$)|\S{1,20}/gu) ?? [];
  const canvas = document.createElement('canvas');
  const pen = Object.assign(canvas.getContext('2d')!, { font: FONT });
  const width = Math.ceil(Math.max(0, ...lines.map((line) => pen.measureText(line).width))) + 2 * MARGIN;
  const bottom = lines.length * LINE + MARGIN;
  Object.assign(canvas, { width, height: bottom + TAIL });

  pen.fillStyle = '#fff';
  pen.roundRect(0, 0, width, bottom, MARGIN);
  pen.moveTo(width / 2 - TAIL, bottom);
  pen.lineTo(width / 2, bottom + TAIL);
  pen.lineTo(width / 2 + TAIL, bottom);
  pen.fill();
  Object.assign(pen, { fillStyle: '#22263a', font: FONT, textAlign: 'center' });
  lines.forEach((line, i) => pen.fillText(line, width / 2, (i + 1) * LINE));

  const map = Object.assign(new CanvasTexture(canvas), { colorSpace: SRGBColorSpace });
  const sprite = new Sprite(new SpriteMaterial({ map, depthTest: false }));
  sprite.center.set(0.5, 0);
  sprite.position.y = height;
  sprite.scale.set(width / PIXELS_PER_UNIT, canvas.height / PIXELS_PER_UNIT, 1);
  return sprite;
}
