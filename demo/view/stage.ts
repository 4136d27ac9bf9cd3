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

  /** How closely the line of sight through the pointer passes a point. */
  distanceTo(event: PointerEvent, point: Vector3): number {
    return this.#rayThrough(event).ray.distanceToPoint(point);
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
