import {
  createRootRoute,
  createRoute,
  createRouter,
  lazyRouteComponent,
} from '@tanstack/react-router';
import { SetupPage } from './session/setup-page';
import { SignInPage } from './session/sign-in-page';
import { CrashPage, HomePage, NotFoundPage } from './shell/stray-pages';
import { Shell } from './shell/shell';

type Search = Record<string, unknown>;

/** Keeps the named search parameters, as text. */
function texts<K extends string>(...names: K[]): (search: Search) => { [name in K]?: string } {
  return (search) =>
    Object.fromEntries(
      names.map((name) => [name, search[name] === undefined ? undefined : String(search[name])]),
    ) as { [name in K]?: string };
}

const root = createRootRoute();
const atRoot = { getParentRoute: () => root };

const shell = createRoute({ ...atRoot, id: 'shell', component: Shell });
const inShell = { getParentRoute: () => shell };

const service = createRoute({
  ...inShell,
  path: '/env/$environment/services/$service',
  validateSearch: texts('range', 'resource'),
  remountDeps: ({ params }) => params,
  component: lazyRouteComponent(() => import('./service/service-layout'), 'ServiceLayout'),
});
const inService = { getParentRoute: () => service };

const routeTree = root.addChildren([
  createRoute({ ...atRoot, path: '/sign-in', component: SignInPage }),
  createRoute({ ...atRoot, path: '/setup', component: SetupPage }),
  shell.addChildren([
    createRoute({ ...inShell, path: '/', component: HomePage }),
    createRoute({
      ...inShell,
      path: '/env/$environment',
      validateSearch: texts('filter'),
      component: lazyRouteComponent(() => import('./fleet/fleet-page'), 'FleetPage'),
    }),
    createRoute({
      ...inShell,
      path: '/env/$environment/map',
      validateSearch: texts('focus', 'filter'),
      component: lazyRouteComponent(() => import('./map/map-page'), 'MapPage'),
    }),
    createRoute({
      ...inShell,
      path: '/env/$environment/sla',
      validateSearch: texts('filter', 'template'),
      component: lazyRouteComponent(() => import('./sla/sla-page'), 'SlaPage'),
    }),
    createRoute({
      ...inShell,
      path: '/env/$environment/alerts',
      validateSearch: texts('show', 'before'),
      component: lazyRouteComponent(() => import('./alerts/alerts-page'), 'AlertsPage'),
    }),
    createRoute({
      ...inShell,
      path: '/env/$environment/schedules',
      validateSearch: texts('new'),
      component: lazyRouteComponent(() => import('./schedules/schedules-page'), 'SchedulesPage'),
    }),
    service.addChildren([
      createRoute({
        ...inService,
        path: '/',
        validateSearch: texts('filter', 'order'),
        component: lazyRouteComponent(() => import('./service/service-page'), 'ServicePage'),
      }),
      createRoute({
        ...inService,
        path: '/rules',
        validateSearch: texts('edit', 'new', 'rule', 'yaml', 'remove', 'filter', 'kind'),
        component: lazyRouteComponent(() => import('./rules/rules-page'), 'RulesPage'),
      }),
      createRoute({
        ...inService,
        path: '/degradation',
        validateSearch: texts('yaml'),
        component: lazyRouteComponent(
          () => import('./degradation/degradation-page'),
          'DegradationPage',
        ),
      }),
      createRoute({
        ...inService,
        path: '/sla',
        validateSearch: texts('change'),
        component: lazyRouteComponent(() => import('./sla/service-sla-page'), 'ServiceSlaPage'),
      }),
      createRoute({
        ...inService,
        path: '/alerts',
        validateSearch: texts('show', 'before', 'signals'),
        component: lazyRouteComponent(() => import('./alerts/alerts-page'), 'ServiceAlertsPage'),
      }),
      createRoute({
        ...inService,
        path: '/experiments',
        validateSearch: texts('experiment', 'action'),
        component: lazyRouteComponent(
          () => import('./experiments/experiments-page'),
          'ExperimentsPage',
        ),
      }),
      createRoute({
        ...inService,
        path: '/drills',
        validateSearch: texts('drill', 'new'),
        component: lazyRouteComponent(() => import('./drills/drills-page'), 'DrillsPage'),
      }),
      createRoute({
        ...inService,
        path: '/explain',
        validateSearch: texts('attributes', 'cost', 'outbound', 'rule', 'from', 'to'),
        component: lazyRouteComponent(() => import('./explain/explain-page'), 'ExplainPage'),
      }),
      createRoute({
        ...inService,
        path: '/history',
        validateSearch: (search: Search): { revision?: number } => ({
          revision: Number(search.revision) || undefined,
        }),
        component: lazyRouteComponent(() => import('./history/history-page'), 'HistoryPage'),
      }),
      createRoute({
        ...inService,
        path: '/instances',
        validateSearch: texts('filter'),
        component: lazyRouteComponent(() => import('./instances/instances-page'), 'InstancesPage'),
      }),
    ]),
    createRoute({
      ...inShell,
      path: '/audit',
      validateSearch: texts('search', 'environment', 'service', 'since', 'before'),
      component: lazyRouteComponent(() => import('./audit/audit-page'), 'AuditPage'),
    }),
    createRoute({
      ...inShell,
      path: '/users',
      component: lazyRouteComponent(() => import('./users/users-page'), 'UsersPage'),
    }),
    createRoute({
      ...inShell,
      path: '/webhooks',
      validateSearch: texts('log', 'before'),
      component: lazyRouteComponent(() => import('./webhooks/webhooks-page'), 'WebhooksPage'),
    }),
    createRoute({
      ...inShell,
      path: '/tokens',
      component: lazyRouteComponent(() => import('./tokens/tokens-page'), 'TokensPage'),
    }),
  ]),
]);

export const router = createRouter({
  routeTree,
  defaultPreload: 'intent',
  defaultErrorComponent: CrashPage,
  defaultNotFoundComponent: NotFoundPage,
  // Plain text both ways. The default reads JSON, which would turn a rule named 1.10 into 1.1.
  parseSearch: (text) => Object.fromEntries(new URLSearchParams(text)),
  stringifySearch: (search) => {
    const text = String(
      new URLSearchParams(Object.entries(search).filter(([, value]) => value !== undefined)),
    );
    return text && `?${text}`;
  },
});

declare module '@tanstack/react-router' {
  interface Register {
    router: typeof router;
  }
}
