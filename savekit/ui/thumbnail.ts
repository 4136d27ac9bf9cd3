/**
 * A small JPEG of a canvas, for a save's `thumbnail`. A WebGL canvas can be read only right after it is
 * drawn, so render first. It is undefined while the canvas has no size.
 */
export function canvasThumbnail(
  canvas: HTMLCanvasElement,
  { width = 256, height = 160 } = {},
): Uint8Array | undefined {
  if (canvas.width === 0 || canvas.height === 0) return undefined;
  const small = Object.assign(document.createElement('canvas'), { width, height });
  drawToFill(small, canvas);
  const base64 = small.toDataURL('image/jpeg', 0.7).split(',')[1]!;
  return Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
}

/** Keeps the picture's shape, and cuts off what sticks out. */
export function drawToFill(target: HTMLCanvasElement, picture: HTMLCanvasElement | ImageBitmap): void {
  const scale = Math.max(target.width / picture.width, target.height / picture.height);
  const [width, height] = [picture.width * scale, picture.height * scale];
  const context = Object.assign(target.getContext('2d')!, { imageSmoothingQuality: 'high' });
  context.drawImage(picture, (target.width - width) / 2, (target.height - height) / 2, width, height);
}
