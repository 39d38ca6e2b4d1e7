import { existsSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { advicePage, advise, diagnosisPage, doctor, explanationPage, quoteIdentifier, quoteString } from 'unshuffle';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { run } from '../advisor/support.js';
import { sharedSession } from '../support/session.js';

const MARKUP = '"><img src=x></pre>';
const COLUMN = quoteIdentifier(`<b>${MARKUP}`);
const QUERY = `SELECT count(*) FROM rides JOIN payouts USING (id) WHERE ${COLUMN} <> ${quoteString(`${MARKUP}9`)}`;

const executablePath = process.env.PATH.split(delimiter)
  .flatMap((folder) => ['chromium', 'chromium-browser', 'google-chrome'].map((name) => join(folder, name)))
  .find(existsSync);
const browser = await chromium.launch({ executablePath, args: ['--disable-background-networking'] });
afterAll(() => browser.close());

const { spark, folder } = await sharedSession({ conf: { 'spark.sql.autoBroadcastJoinThreshold': -1 } });
await run(
  spark,
  `
  CREATE TABLE rides USING parquet PARTITIONED BY (${COLUMN}) CLUSTERED BY (id) INTO 4 BUCKETS
    AS SELECT id, concat(${quoteString(MARKUP)}, id % 3) AS ${COLUMN} FROM range(3000);
  CREATE TABLE payouts USING parquet CLUSTERED BY (id) INTO 3 BUCKETS AS SELECT * FROM range(1000)`,
);

const PAGES = {
  doctor: diagnosisPage(await doctor(spark, { queries: [QUERY, `SELECT ${COLUMN} FROM payouts`] })),
  advise: advicePage(await advise(spark, { queries: QUERY })),
  explain: explanationPage(await spark.sql(QUERY).explanation({ analyze: true }), QUERY),
};

async function open(name, options = {}) {
  const path = join(folder, `${name}.html`);
  writeFileSync(path, PAGES[name]);
  const context = await browser.newContext({ offline: true, ...options });
  onTestFinished(() => context.close());
  const page = await context.newPage();
  const requests = [];
  page.on('request', (request) => requests.push(request.url()));
  await page.goto(pathToFileURL(path).href);
  return { page, requests };
}

test.each(Object.keys(PAGES))('the %s page stands alone, shows names as text and fits a phone', async (name) => {
  const { page, requests } = await open(name, { viewport: { width: 390, height: 800 } });
  expect(requests).toHaveLength(1);
  expect(await page.locator('script, img, link, [src], [href]').count()).toBe(0);
  expect(await page.locator('main').innerText()).toContain(MARKUP);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(390);
});

test('the doctor draws its findings, file sizes and a cell for each partition and bucket', async () => {
  const { page } = await open('doctor');
  expect(await page.locator('.finding h3').allInnerTexts()).toEqual(['BUCKET_COUNT_MISMATCH', 'QUERY_NOT_PLANNED']);
  const rides = page.locator('article', { has: page.getByRole('heading', { name: 'rides' }) });
  expect((await rides.locator('.column').allInnerTexts()).reduce((sum, text) => sum + Number(text), 0)).toBe(12);
  expect(await rides.locator('.heat i').count()).toBe(12);
  expect(await rides.locator('.heat i').first().getAttribute('title')).toContain(`${MARKUP}0, bucket 0: `);
});

test('a plan marks its shuffle and times its stages, with its inputs side by side', async () => {
  const { page } = await open('explain');
  expect(await page.locator('.node.warning b').allInnerTexts()).toEqual(['Exchange']);
  expect(await page.locator('.time i').first().isVisible()).toBe(true);
  const [left, right] = await Promise.all(
    (await page.locator('.node', { hasText: 'FileScan' }).all()).map((node) => node.boundingBox()),
  );
  expect(left.x + left.width).toBeLessThan(right.x);
});

test.each([
  ['light', true],
  ['dark', false],
])('a page follows the %s scheme', async (colorScheme, isLight) => {
  const { page } = await open('advise', { colorScheme });
  const [ink, paper] = await page.evaluate(() => {
    const { color, backgroundColor } = getComputedStyle(document.body);
    return [color, backgroundColor].map((rgb) => Number(/\d+/.exec(rgb)[0]));
  });
  expect(paper - ink > 0).toBe(isLight);
  expect(Math.abs(paper - ink)).toBeGreaterThan(180);
});
