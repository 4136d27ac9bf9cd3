import type { Node3D, SceneTree } from 'savekit/engine';
import { ThreeView } from 'savekit/three';
import { PerspectiveCamera, Plane, Raycaster, Scene, Vector2, Vector3, WebGLRenderer } from 'three';
import { defineLooks } from './looks.ts';

/** The canvas: it draws the tree, and finds what is under the pointer. */
export class Stage {
  readonly canvas: HTMLCanvasElement;
  readonly renderer: WebGLRenderer;
  readonly #scene = new Scene();
  readonly #camera = new PerspectiveCamera(30, 1, 1, 200);
  readonly #view: ThreeView;

  constructor(tree: SceneTree, canvas: HTMLCanvasElement) {
    this.canvas = canvas;
    this.renderer = new WebGLRenderer({ canvas, antialias: true });
    this.renderer.shadowMap.enabled = true;
    this.#view = new ThreeView(tree, this.#scene);
    defineLooks(this.#view);
    this.#fit();
    new ResizeObserver(() => {
      this.#fit();
      // A change of size clears the canvas.
      this.render();
    }).observe(canvas);
  }

  render(): void {
    this.#view.sync();
    this.renderer.render(this.#scene, this.#camera);
  }

  /** A small JPEG of the present world. */
  thumbnail(): Uint8Array {
    // A WebGL canvas can be read only right after it is drawn.
    this.render();
    const small = Object.assign(document.createElement('canvas'), { width: 184, height: 128 });
    const width = Math.max(small.width, small.height * this.#camera.aspect);
    const height = width / this.#camera.aspect;
    const context = Object.assign(small.getContext('2d')!, { imageSmoothingQuality: 'high' });
    context.drawImage(this.canvas, (small.width - width) / 2, (small.height - height) / 2, width, height);
    const base64 = small.toDataURL('image/jpeg', 0.7).split(',')[1]!;
    return Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  }

  /** The nodes under the pointer, nearest first. */
  nodesAt(event: PointerEvent): Node3D[] {
    const hits = this.#rayThrough(event).intersectObject(this.#scene);
    return hits.flatMap(({ object }) => this.#view.nodeOf(object) ?? []);
  }

  /** Where the pointer meets the level plane at a height. */
  pointAt(event: PointerEvent, height: number): Vector3 | null {
    return this.#rayThrough(event).ray.intersectPlane(
      new Plane(new Vector3(0, 1, 0), -height),
      new Vector3(),
    );
  }

  #rayThrough({ offsetX, offsetY }: PointerEvent): Raycaster {
    const { clientWidth, clientHeight } = this.canvas;
    const raycaster = new Raycaster();
    const point = new Vector2((offsetX / clientWidth) * 2 - 1, 1 - (offsetY / clientHeight) * 2);
    raycaster.setFromCamera(point, this.#camera);
    return raycaster;
  }

  /** Backs the camera away until the island fits. */
  #fit(): void {
    const { clientWidth, clientHeight } = this.canvas;
    const camera = this.#camera;
    this.renderer.setDrawingBufferSize(clientWidth, clientHeight, Math.min(devicePixelRatio, 2));
    camera.aspect = clientWidth / clientHeight;
    camera.position.set(-0.3, 0.66, 1).setLength(Math.max(26.5, 39.5 / camera.aspect));
    camera.lookAt(0.3, -1, 0);
    camera.updateProjectionMatrix();
  }
}
