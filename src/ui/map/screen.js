// The live map: keeps the canvas, the legend, the timeline and the inspector in step with the view and the commits.

import { json, listen, pathOf } from '../api.js';
import { box, button, element, fill, notice, refill } from '../dom.js';
import { number } from '../format.js';
import { leisurely, paced } from '../pace.js';
import { questionOf } from '../results/question.js';
import { change, view } from '../view.js';
import { Area } from './area.js';
import { Canvas } from './canvas.js';
import { Controls, mostInACell } from './controls.js';
import { Inspector } from './inspector.js';
import { followPointer } from './pointer.js';
import { Scale } from './scale.js';
import { Timeline } from './timeline.js';

/** @typedef {import('../types.js').Screen} Screen */
/** @typedef {import('../types.js').Results} Results */

/** Half the side of the box in which a click finds a row, in pixels. */
const REACH = 8;

/**
 * @param {Screen} screen
 * @param {Results} results
 */
export async function showMap(screen, results) {
  const [container, notices] = [box('canvas'), box('notices')];
  const stage = box('stage', container);
  // The timeline's room is taken from the start, so that the data is fitted to what is left.
  fill(screen.main, box('map', stage, results.has_windows && box('timeline')));
  const bounds = view().at ? undefined : await boundsOf(screen);
  const canvas = await Canvas.open(screen, container, bounds, (error) => fill(notices, notice('warning', error)));
  await new LiveMap(screen, results, canvas).start(stage, notices);
}

/** @param {Screen} screen */
const boundsOf = async ({ name, signal }) => (await json(`${pathOf(name)}/tiles.json`, { signal })).bounds;

class LiveMap {
  #scale = new Scale();
  #summary = element('output', { className: 'muted', ariaLabel: 'Drawn' });
  #title = element('h2');
  #errors = box('notices');
  /** What the tiles were last asked, apart from the time. */
  #drawnQuestion = '';
  #screen;
  #results;
  #canvas;
  #timeline;
  #inspector;
  #area;
  #draw;
  #inspect;
  #loadWindows;

  /**
   * @param {Screen} screen
   * @param {Results} results
   * @param {Canvas} canvas
   */
  constructor(screen, results, canvas) {
    this.#screen = screen;
    this.#results = results;
    this.#canvas = canvas;
    this.#timeline = new Timeline(results, screen.signal, () => this.#showTime());
    this.#inspector = new Inspector(screen, results, this.#timeline, () => this.#select({}));
    this.#area = new Area(canvas.map, () => this.#showSelection());
    this.#draw = this.#paced(() => this.#loadTiles());
    this.#inspect = this.#paced(() => this.#inspector.load());
    this.#loadWindows = this.#paced(() => this.#fetchWindows());
  }

  /**
   * @param {HTMLElement} stage
   * @param {HTMLElement} notices
   */
  async start(stage, notices) {
    const cancel = () => (this.#area.isDrawing ? this.#area.finish([]) : this.#select({}));
    const tooltip = followPointer(this.#canvas, { choose: (point) => this.#choose(point), cancel });
    const fit = this.#paced(async () => this.#canvas.fit(await boundsOf(this.#screen)));
    const controls = new Controls(this.#screen, this.#results, () => this.#ask(), [
      this.#area.button,
      button('Show all', fit),
    ]);
    const legend = [this.#title, this.#scale.element, this.#summary];
    stage.append(
      box('panel controls', ...legend, notices, this.#errors, controls.element),
      this.#inspector.element,
      tooltip,
    );
    stage.nextElementSibling?.replaceWith(this.#timeline.element);
    await this.#fetchWindows();
    await this.#draw();
    this.#showSelection();
    this.#canvas.map.on('idle', () => this.#describeTiles());

    // Tiles are cheap, and follow each commit. A series reads the whole table, and may lag.
    const followTiles = this.#paced(this.#draw, (took) => Math.max(150, took / 2));
    const followSeries = this.#paced(
      () => Promise.all([this.#loadWindows(), this.#inspect(), controls.learnGroups()]),
      leisurely,
    );
    void listen(this.#screen, () => void Promise.all([followTiles(), followSeries()]));
  }

  /**
   * @param {() => Promise<unknown>} work
   * @param {(took: number) => number} [rest]
   */
  #paced(work, rest) {
    return paced(this.#screen.signal, work, (error) => refill(this.#errors, notice('error', error)), rest);
  }

  #ask() {
    void Promise.all([this.#loadWindows(), this.#showTime()]);
    this.#showSelection();
  }

  async #fetchWindows() {
    if (!this.#results.has_windows) return;
    const { name, signal } = this.#screen;
    const before = this.#timeline.start;
    this.#timeline.windows = (
      await json(`${pathOf(name)}/series`, { query: questionOf(this.#results), signal })
    ).points;
    this.#timeline.show();
    if (this.#drawnQuestion && this.#timeline.start !== before) void this.#showTime();
  }

  #showTime() {
    this.#timeline.show();
    this.#inspector.show();
    return this.#draw();
  }

  async #loadTiles() {
    const [question, most, window] = [questionOf(this.#results), mostInACell(this.#results), this.#timeline.start];
    const asked = JSON.stringify([question, most, window === undefined]);
    const isNew = asked !== this.#drawnQuestion;
    this.#drawnQuestion = asked;
    fill(this.#errors);
    await this.#canvas.load({ ...question, window, most, level: most ? null : question.level });
    if (isNew) this.#scale.forget();
    this.#title.textContent = question.measure || 'Number of rows';
    this.#describeTiles();
  }

  #describeTiles() {
    const features = this.#canvas.features();
    this.#scale.take(features.flatMap((it) => it.value ?? []));
    this.#canvas.paint(this.#scale.expression);
    // A cell on the edge of two tiles is in both.
    const named = new Set(features.flatMap((it) => it.cell ?? []));
    const count = features.reduce((sum, it) => sum + (it.cell === undefined ? (it.merged ?? 1) : 0), named.size);
    const hasDots = this.#results.grid && features.some((it) => (it.merged ?? 0) > 1);
    const drawn = `${number(count)} ${this.#results.grid ? 'cell' : 'row'}${count === 1 ? '' : 's'}`;
    this.#summary.value =
      count === 0
        ? 'Nothing here at this time'
        : hasDots
          ? `${drawn}. A dot has the greatest of its cells; click it to zoom in.`
          : drawn;
    const failure = this.#canvas.takeFailure();
    if (failure) refill(this.#errors, notice('error', failure));
  }

  /** @param {import('maplibre-gl').Point} point */
  #choose(point) {
    if (this.#area.isDrawing) return this.#area.addCorner(point);
    const { map } = this.#canvas;
    const feature = this.#canvas.featureAt(point);
    if (!feature) return this.#select({ area: view().area });
    if (!this.#results.grid) {
      const corners = [
        [-REACH, REACH],
        [REACH, -REACH],
      ].flatMap(([x, y]) =>
        map
          .unproject([point.x + x, point.y + y])
          .wrap()
          .toArray(),
      );
      this.#select({});
      void this.#paced(() => this.#inspector.showRow(corners))();
    } else if (feature.cell === undefined) {
      map.easeTo({ center: map.unproject(point), zoom: map.getZoom() + 4 });
    } else {
      this.#select({ cell: feature.cell });
    }
  }

  /** @param {{cell?: string, area?: string}} selection */
  #select({ cell, area }) {
    change({ cell, area });
    if (!cell && !area) this.#inspector.element.hidden = true;
    this.#showSelection();
  }

  #showSelection() {
    this.#canvas.outline(view().cell);
    this.#area.show();
    this.#inspector.show();
    void this.#inspect();
  }
}
