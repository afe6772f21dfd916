// The MapLibre map, with the layers of a result table's tiles.

import { call, pathOf } from '../api.js';
import { colour } from '../theme.js';
import { loadMapLibre } from '../vendor.js';
import { change, view } from '../view.js';
import { plainStyle } from './base.js';

/** @typedef {import('maplibre-gl').Map} MapLibre */
/** @typedef {import('../types.js').Query} Query */
/** @typedef {[west: number, south: number, east: number, north: number]} Bounds */
/** @typedef {{cell?: string, value?: number, merged?: number}} Drawn */

const SOURCE = 'hexline';
const DATA_LAYERS = ['hexline-dots', 'hexline-cells', 'hexline-lines'];
/** Tiles come through a protocol of their own, so that only they get the token and a foreign style never does. */
const PROTOCOL = 'hexline';

export class Canvas {
  /** @type {Query | undefined} */
  #query;
  #draws = 0;
  #isLoading = false;
  /** @type {import('maplibre-gl').ExpressionSpecification | string} */
  #colours = 'transparent';
  /** @type {string | undefined} */
  #outlined;
  #appliedStyle = '';
  /** @type {unknown} */
  #failure;
  #signal;

  /**
   * @param {import('../types.js').Screen} screen
   * @param {HTMLElement} container
   * @param {Bounds | undefined} bounds
   * @param {(error: unknown) => void} report Told if the view's style cannot be had.
   */
  static async open({ name, signal }, container, bounds, report) {
    const [library, style] = await Promise.all([loadMapLibre(), styleOf(view().style, report)]);
    signal.throwIfAborted();
    const map = new library.Map({
      container,
      style,
      ...cameraOf(container, bounds),
      dragRotate: false,
      maxPitch: 0,
      fadeDuration: 0,
      attributionControl: { compact: false },
    });
    signal.addEventListener('abort', () => map.remove());
    map.touchZoomRotate.disableRotation();
    map.addControl(new library.NavigationControl({ showCompass: false }), 'bottom-right');
    map.addControl(new library.ScaleControl(), 'bottom-left');
    map.on('moveend', () =>
      change({
        at: [
          map.getZoom().toFixed(2),
          ...map
            .getCenter()
            .wrap()
            .toArray()
            .map((it) => it.toFixed(5)),
        ].join('/'),
      }),
    );
    await new Promise((resolve, reject) => {
      map.once('style.load', resolve);
      map.once('error', ({ error }) => reject(error));
    });
    const canvas = new Canvas(map, signal);
    library.addProtocol(PROTOCOL, ({ url }, abort) => canvas.#tile(name, url, abort.signal));
    return canvas;
  }

  /**
   * @param {MapLibre} map
   * @param {AbortSignal} signal
   */
  constructor(map, signal) {
    this.map = map;
    this.#signal = signal;
  }

  /**
   * @param {string} name
   * @param {string} url
   * @param {AbortSignal} signal
   */
  async #tile(name, url, signal) {
    try {
      const path = `${pathOf(name)}/tiles/${/\d+\/\d+\/\d+$/.exec(url)}`;
      return { data: await (await call(path, { query: this.#query, signal })).arrayBuffer() };
    } catch (error) {
      if (signal.aborted) throw error;
      this.#failure = error;
      return { data: new ArrayBuffer(0) };
    }
  }

  /**
   * Ends when the tiles in view are there. The old ones stay until then.
   * @param {Query} query
   */
  async load(query) {
    this.#isLoading = true;
    if (!this.map.loaded()) await this.#idle();
    this.#query = query;
    const tiles = [`${PROTOCOL}://draw-${this.#draws++}/{z}/{x}/{y}`];
    const source = /** @type {import('maplibre-gl').VectorTileSource | undefined} */ (this.map.getSource(SOURCE));
    if (source) source.setTiles(tiles);
    else this.#addLayers(tiles);
    await this.#idle();
    this.#isLoading = false;
    this.#restyle();
  }

  async #idle() {
    await new Promise((resolve) => this.map.once('idle', resolve));
    this.#signal.throwIfAborted();
  }

  /** @param {Bounds | undefined} bounds */
  fit(bounds) {
    if (bounds) this.map.fitBounds(...framing(this.map.getContainer(), bounds));
  }

  /** Why a tile has not come since this was last asked. */
  takeFailure() {
    const failure = this.#failure;
    this.#failure = undefined;
    return failure;
  }

  /** @param {string[]} tiles */
  #addLayers(tiles) {
    const { map } = this;
    const cells = { source: SOURCE, 'source-layer': 'cells' };
    // Under a style's labels, and letting its streets show through.
    const [below, opacity] = [
      map.getStyle().layers.find((layer) => layer.type === 'symbol')?.id,
      view().style ? 0.7 : 1,
    ];
    map.addSource(SOURCE, { type: 'vector', tiles, maxzoom: 22 });
    map.addLayer(
      {
        ...cells,
        id: 'hexline-cells',
        type: 'fill',
        filter: ['==', ['geometry-type'], 'Polygon'],
        paint: { 'fill-color': 'transparent', 'fill-opacity': opacity, 'fill-outline-color': `${colour('land')}66` },
      },
      below,
    );
    map.addLayer(
      {
        ...cells,
        id: 'hexline-lines',
        type: 'line',
        filter: ['==', ['geometry-type'], 'LineString'],
        paint: { 'line-color': 'transparent', 'line-width': 2 },
      },
      below,
    );
    map.addLayer(
      {
        source: SOURCE,
        'source-layer': 'dots',
        id: 'hexline-dots',
        type: 'circle',
        layout: { 'circle-sort-key': ['get', 'value'] },
        paint: {
          'circle-color': 'transparent',
          'circle-radius': 4.5,
          'circle-stroke-width': 0.5,
          'circle-stroke-color': colour('muted'),
        },
      },
      below,
    );
    map.addLayer({
      ...cells,
      id: 'hexline-chosen',
      type: 'line',
      filter: false,
      paint: { 'line-color': colour('mark'), 'line-width': 3 },
    });
  }

  /** @param {import('maplibre-gl').ExpressionSpecification} colours */
  paint(colours) {
    this.#colours = colours;
    this.#restyle();
  }

  /** @param {string | undefined} cell */
  outline(cell) {
    this.#outlined = cell;
    this.#restyle();
  }

  /** Never during a load: for a new style MapLibre parses the old tiles again, and would take them for the new ones. */
  #restyle() {
    const style = JSON.stringify([this.#colours, this.#outlined]);
    if (this.#isLoading || style === this.#appliedStyle) return;
    this.#appliedStyle = style;
    this.map.setPaintProperty('hexline-cells', 'fill-color', this.#colours);
    this.map.setPaintProperty('hexline-lines', 'line-color', this.#colours);
    this.map.setPaintProperty('hexline-dots', 'circle-color', this.#colours);
    this.map.setFilter('hexline-chosen', this.#outlined !== undefined && ['==', ['get', 'cell'], this.#outlined]);
  }

  /** @returns {Drawn[]} What the loaded tiles hold. */
  features() {
    return ['cells', 'dots']
      .flatMap((sourceLayer) => this.map.querySourceFeatures(SOURCE, { sourceLayer }))
      .map((it) => it.properties);
  }

  /**
   * @param {import('maplibre-gl').PointLike} point
   * @returns {Drawn | undefined}
   */
  featureAt(point) {
    return this.map.getSource(SOURCE) && this.map.queryRenderedFeatures(point, { layers: DATA_LAYERS })[0]?.properties;
  }
}

/**
 * @param {string | undefined} url
 * @param {(error: unknown) => void} report
 * @returns {Promise<import('maplibre-gl').StyleSpecification>}
 */
async function styleOf(url, report) {
  if (!url) return plainStyle();
  const style = await fetch(url)
    .then((reply) => reply.json())
    .catch(() => undefined);
  if (style?.version === 8 && Array.isArray(style.layers)) return style;
  report(`${url} did not give a MapLibre style, so the plain base map is shown.`);
  return plainStyle();
}

/**
 * @param {HTMLElement} container
 * @param {Bounds | undefined} bounds
 * @returns {Partial<import('maplibre-gl').MapOptions>}
 */
function cameraOf(container, bounds) {
  const [zoom, lon, lat] = (view().at ?? '').split('/').map(Number);
  if (Number.isFinite(zoom + lon) && Math.abs(lat) <= 90) return { zoom, center: [lon, lat] };
  if (!bounds) return {};
  const [framed, fitBoundsOptions] = framing(container, bounds);
  return { bounds: framed, fitBoundsOptions };
}

/**
 * Clear of the controls, and of the poles, which Mercator never reaches.
 * @param {HTMLElement} container
 * @param {Bounds} bounds
 * @returns {[Bounds, import('maplibre-gl').FitBoundsOptions]}
 */
function framing(container, [west, south, east, north]) {
  const padding = { top: 30, right: 30, bottom: 30, left: container.clientWidth > 900 ? 300 : 30 };
  const clamp = (/** @type {number} */ lat) => Math.min(Math.max(lat, -80), 80);
  return [[west, clamp(south), east, clamp(north)], { padding, maxZoom: 14 }];
}
