import { chromium, type Page } from '@playwright/test';
import { findProgram } from '@spillway/testbed';
import { median } from '../row';
import { LARGE } from './size';

const FLEET = '/env/default';
const SERVICE = `${FLEET}/services/${LARGE}`;

/** Each page's name, its address, and text that it shows only once its data is there. */
const PAGES: [name: string, path: string, shows: string][] = [
  ['Fleet', FLEET, 'service-\\d'],
  ['Service map', `${FLEET}/map`, 'service-\\d'],
  ['SLAs', `${FLEET}/sla`, 'service-\\d'],
  ['Alerts and timeline', `${FLEET}/alerts`, 'rule-\\d'],
  ['Schedules', `${FLEET}/schedules`, 'chedule'],
  ['Service', SERVICE, '/api/area-\\d'],
  ['Service, 30 days', `${SERVICE}?range=30d`, '/api/area-\\d'],
  ['Rules', `${SERVICE}/rules`, 'rule-\\d'],
  ['One rule', `${SERVICE}/rules?rule=rule-0`, 'user-\\d'],
  ['Rule editor', `${SERVICE}/rules?edit=rule-0`, 'Review'],
  ['Policy as YAML', `${SERVICE}/rules?yaml=1`, 'name: rule-0'],
  ['Degradation', `${SERVICE}/degradation`, 'evel'],
  ["Service's SLA", `${SERVICE}/sla`, 'udget'],
  ["Service's alerts", `${SERVICE}/alerts`, 'rule-\\d'],
  ['Experiments', `${SERVICE}/experiments`, 'experiment'],
  ['Drills', `${SERVICE}/drills`, 'drill'],
  ['Explain and refusals', `${SERVICE}/explain`, '(user|past)-\\d'],
  ['History', `${SERVICE}/history`, 'rule-\\d'],
  ['Instances', `${SERVICE}/instances`, 'host-\\d'],
  ['Audit log', '/audit', 'rule-\\d'],
  ['Audit log, searched', '/audit?search=rule-17', 'rule-17'],
  ['Users', '/users', 'bench'],
  ['Tokens', '/tokens', 'fleet'],
  ['Webhooks', '/webhooks', 'ebhook'],
];
const LOADS = 3;
const GIVE_UP_MS = 10_000;
/** Past this, pages are loaded once, so that a server in trouble cannot drag the run out. */
const BUDGET_MS = 60_000;

export interface PageTime {
  name: string;
  /** Infinity if it gave up. */
  usableMs: number;
  /** CPU time of the page's main thread until then. */
  cpuMs: number;
}

/** Runs in the page: the time from navigation until its data is painted and no placeholder is left. */
const usable = (shows: string): string => `new Promise(function look(resolve) {
  const parts = [...document.querySelectorAll('main, [role=dialog]')];
  const shown = parts.some((part) => new RegExp(${JSON.stringify(shows)}).test(part.textContent));
  if (shown && !document.querySelector('.mantine-Skeleton-root')) {
    requestAnimationFrame(() => setTimeout(() => resolve(performance.now())));
  } else if (performance.now() > ${GIVE_UP_MS}) resolve(Infinity);
  else setTimeout(look, 15, resolve);
})`;

async function load(page: Page, path: string, shows: string): Promise<Omit<PageTime, 'name'>> {
  await page.goto('about:blank');
  const session = await page.context().newCDPSession(page);
  await session.send('Performance.enable', { timeDomain: 'threadTicks' });
  await page.goto(path, { waitUntil: 'commit' });
  const usableMs = await page.evaluate<number>(usable(shows));
  const { metrics } = await session.send('Performance.getMetrics');
  await session.detach();
  return { usableMs, cpuMs: 1_000 * metrics.find(({ name }) => name === 'TaskDuration')!.value };
}

/** Loads each page whole, as from a bookmark, in a browser that has the dashboard's files cached. */
export async function timePages(url: string, user: object): Promise<PageTime[]> {
  const browser = await chromium.launch({
    executablePath: findProgram('chromium'),
    args: ['--disable-gpu', '--disable-quic'],
  });
  try {
    const page = await browser.newPage({ baseURL: url, viewport: { width: 1440, height: 900 } });
    await page.request.post('/api/v1/session', {
      data: user,
      headers: { origin: url },
      failOnStatusCode: true,
    });
    await load(page, FLEET, 'service-\\d');
    const loads = PAGES.map((): Omit<PageTime, 'name'>[] => []);
    const endMs = performance.now() + BUDGET_MS;
    for (let round = 0; round < LOADS; round++) {
      for (const [index, [, path, shows]] of PAGES.entries()) {
        if (round === 0 || performance.now() < endMs) {
          loads[index]!.push(await load(page, path, shows));
        }
      }
    }
    return PAGES.map(([name], index) => ({
      name,
      usableMs: median(loads[index]!.map(({ usableMs }) => usableMs)),
      cpuMs: median(loads[index]!.map(({ cpuMs }) => cpuMs)),
    }));
  } finally {
    await browser.close();
  }
}
