// Records are pushed while the page is open. Every name and value has markup in it.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import {
  TOKEN,
  WORKER,
  centreOfMap,
  eventually,
  expectColourOf,
  expectText,
  play,
  post,
  screenshot,
  signIn,
  sql,
} from './stage.js';

const MARKUP = `<i id=injected>'"&amp;`;
const NAME = `${MARKUP}/map`;
const MEASURE = '<i id=injected>n';
const HOUR = '2025-03-01T10:30:00Z';
const MODULES = new URL('../../node_modules/', import.meta.url);

const create = (name, keys) =>
  post('connectors', {
    name,
    config: {
      'connector.class': 'PostgresSink',
      'source.class': 'HttpPush',
      'errors.tolerance': 'all',
      'time.field': 'at',
      'window.type': 'tumbling',
      'window.size': '1h',
      'group.by': 'kind',
      ...keys,
    },
  });
const push = (name, count, record) =>
  post(
    `connectors/${encodeURIComponent(name)}/records`,
    Array(count).fill({ at: HOUR, kind: MARKUP, lon: 4.9, lat: 52.37, ...record }),
  );
const link = (view) => `${WORKER}/ui/#${new URLSearchParams(view)}`;
const MAP = { connector: NAME, at: '13/4.9/52.37', window: 'latest' };
const assertNothingInjected = async (page) => assert.equal(await page.locator('#injected').count(), 0);

play('live', {
  async 'the map waits for the first record, and follows each push'(page) {
    await create(NAME, {
      'table.name.format': 'cells',
      'location.lon': 'lon',
      'location.lat': 'lat',
      'grid.type': 'quadkey',
      'grid.level': 15,
      aggregates: `count(*) AS "${MEASURE}"`,
    });
    await page.goto(link(MAP));
    await signIn(page, TOKEN);
    await page.getByText('No results yet').waitFor();
    await push(NAME, 3, { lon: 4.92 });
    await expectText(page.getByLabel('Drawn'), '1 cell');
    await push(NAME, 1, {});
    await expectColourOf(page, 1);
    await push(NAME, 6, { kind: 'plain' });
    await expectText(page.locator('.legend .class').last(), '7');
    await expectColourOf(page, 7);
    await push(NAME, 2, { at: '2025-03-01T11:30:00Z' });
    await expectText(page.getByLabel('Drawn'), '1 cell');
    await expectColourOf(page, 2);
  },

  async 'a group filters the map, and the adaptive grid merges light cells'(page) {
    await page.getByRole('button', { name: 'All time' }).click();
    const { x, y } = await centreOfMap(page);
    await page.mouse.click(x, y);
    await expectText(page.getByLabel('Value'), '9');
    await page.getByLabel('kind').selectOption({ label: 'plain' });
    await expectText(page.getByLabel('Value'), '6');
    await page.getByLabel('kind').selectOption({ label: MARKUP });
    await expectText(page.getByLabel('Value'), '3');
    await expectText(page.getByRole('heading', { level: 1 }), NAME);
    await expectText(page.locator('.controls h2'), MEASURE);
    await assertNothingInjected(page);

    await expectText(page.locator('.legend'), '3');
    await expectText(page.getByLabel('Drawn'), '2 cells');
    // The cell's outline goes while the new tiles come, one at a time.
    await page.evaluate(() => {
      const quickFetch = (globalThis.quickFetch = fetch.bind(globalThis));
      const pause = () => new Promise((resolve) => setTimeout(resolve, 400));
      let turn = pause();
      globalThis.fetch = async (request) => {
        const reply = await quickFetch(request);
        if (reply.url.includes('/tiles/')) await (turn = turn.then(pause));
        return reply;
      };
    });
    await page.getByLabel('Adaptive grid').fill('6');
    await page.keyboard.press('Enter');
    await expectText(page.locator('.legend'), '6');
    await expectColourOf(page, 6);
    await page.evaluate(() => void (globalThis.fetch = globalThis.quickFetch));
  },

  async 'a style from a URL replaces the base map, and gets no token'(page) {
    const style = {
      version: 8,
      sources: {},
      layers: [{ id: 'ground', type: 'background', paint: { 'background-color': '#123' } }],
    };
    await page.route('https://styles.test/night.json', (route) => route.fulfill({ json: style }));
    const asked = page.waitForRequest('https://styles.test/night.json');
    await page.goto(link({ ...MAP, style: 'https://styles.test/night.json' }));
    assert.equal((await asked).headers().authorization, undefined);
    await expectText(page.getByLabel('Drawn'), '1 cell');
    assert.equal(await page.getByText('Natural Earth').count(), 0);
  },

  async 'results with no grid are lines, and rows'(page) {
    await create('lines', { aggregates: 'count(*) AS count, max(id) AS id' });
    await push('lines', 4, {});
    await push('lines', 2, { at: '2025-03-01T11:30:00Z' });
    await page.goto(link({ connector: 'lines' }));
    const legend = page.getByRole('region', { name: 'count' }).locator('.u-series', { hasText: MARKUP });
    await expectText(legend.locator('.u-value'), '2');
    await push('lines', 3, { at: '2025-03-01T11:30:00Z' });
    await expectText(legend.locator('.u-value'), '5');
    await assertNothingInjected(page);

    sql('UPDATE lines SET id = 9007199254740993');
    await page.getByRole('link', { name: 'table' }).click();
    await page.getByRole('row', { name: `2025-03-01T11:00:00+00:00 ${MARKUP} 4 9007199254740993` }).waitFor();
    await screenshot(page, 'table');
  },

  async 'the status has the stages and the dead letters, and a connector can be paused'(page) {
    await push(NAME, 1, { lat: 200 });
    await page.goto(link({ connector: NAME, tab: 'status' }));
    await page.getByRole('region', { name: 'Dead letters' }).getByText('"kind":"<i id=injected>').waitFor();
    await page.getByRole('region', { name: 'Topology' }).getByText('quadkey').waitFor();
    await expectText(page.getByRole('region', { name: 'Records' }).locator('dd').first(), '13');
    await assertNothingInjected(page);
    await screenshot(page, 'status');

    await page.getByRole('link', { name: 'all connectors' }).click();
    const entry = page.getByRole('region', { name: NAME });
    const stored = (column) => sql(`SELECT ${column} FROM hexline.connectors WHERE name LIKE '%/map'`);
    await entry.getByRole('button', { name: 'Pause' }).click();
    await expectText(entry.locator('.badge'), 'paused');
    assert.equal(stored('target_state'), 'PAUSED');
    await screenshot(page, 'list');
    await entry.getByRole('button', { name: 'Resume' }).click();
    await expectText(entry.locator('.badge'), 'running');
    const revision = stored('revision');
    await entry.getByRole('button', { name: 'Restart' }).click();
    await eventually(() => assert.notEqual(stored('revision'), revision));

    await page.goto(link({ connector: 'missing' }));
    await page.getByRole('alert').getByText('Connector missing not found').waitFor();
  },

  async 'a build with no packages takes the pinned ones from the CDN, and refuses others'(page) {
    let addition = '';
    await page.route(`${WORKER}/ui/vendor/*/**`, (route) => route.fulfill({ status: 404 }));
    await page.route('https://cdn.jsdelivr.net/**', (route) => {
      const [, name, version, path] = /npm\/(.+?)@(.+?)\/(.+)/.exec(route.request().url());
      const isInstalled = JSON.parse(readFileSync(new URL(`${name}/package.json`, MODULES))).version === version;
      return route.fulfill({
        status: isInstalled ? 200 : 404,
        body: readFileSync(new URL(`${name}/${path}`, MODULES)) + addition,
      });
    });
    await page.goto('about:blank');
    await page.goto(link(MAP));
    await expectColourOf(page, 2);
    await page.getByRole('link', { name: 'charts' }).click();
    await page.locator('.uplot').waitFor();
    addition = ' ';
    await page.reload();
    await page.getByRole('alert').getByText('did not give the pinned file').waitFor();
  },
});
