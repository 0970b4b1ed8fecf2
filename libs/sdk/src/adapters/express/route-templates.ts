import type { Request } from 'express';
import { templatesOf } from '../../http/templates';

// Express tells a request its route, but not the patterns that its routers were mounted at. These
// are the parts of its routing tree from which to work them out.
interface Mount {
  path: string;
  params: Record<string, unknown>;
}
interface Layer extends Mount {
  name: string;
  route?: object;
  handle: Partial<App> & { stack?: Layer[] };
  /** Older routers answer true, and leave what they matched on the layer. */
  match(path: string): boolean | Mount;
}
interface App {
  parent?: App;
  handle: unknown;
  _router?: { stack: Layer[] };
  router: { stack: Layer[] };
}

function stackOf(app: App): Layer[] {
  return (app._router ?? app.router).stack;
}

/** `/shops/acme` with `{ shop: 'acme' }` gives `/shops/:shop`; undefined when that is in doubt. */
function mountTemplate({ path, params }: Mount): string | undefined {
  const segments = path.replace(/\/+$/, '').split('/');
  const decoded = segments.map(decodeURIComponent);
  const template = segments.map((segment) => segment.toLowerCase());
  const values = Object.entries(params).filter(([, value]) => value !== undefined);
  for (const [name, value] of values) {
    if (typeof value !== 'string') return undefined;
    const exact = decoded.includes(value);
    const places = decoded.flatMap((text, at) =>
      (exact ? text === value : text.includes(value)) ? [at] : [],
    );
    const namesakes = values.filter((other) => other[1] === value).map(([other]) => other);
    if (places.length !== namesakes.length) return undefined;
    template[places[namesakes.indexOf(name)]!] = `:${name}`;
  }
  return template.join('/');
}

/** The template of the mounts that lead from `stack` to `route`, through `subApps` in order. */
function findPrefix(
  stack: Layer[],
  path: string,
  route: object,
  subApps: App[],
): string | undefined {
  for (const layer of stack) {
    if (layer.route === route && layer.match(path)) return '';
    const subApp = layer.name === 'mounted_app' ? subApps[0] : undefined;
    const inner = subApp ? stackOf(subApp) : layer.handle.stack;
    const matched = inner && layer.match(path);
    if (!matched) continue;
    const mount = matched === true ? layer : matched;
    const prefix = mountTemplate(mount);
    if (prefix === undefined) continue;
    const rest = path.slice(mount.path.length).replace(/^\/?/, '/');
    const below = findPrefix(inner, rest, route, subApp ? subApps.slice(1) : subApps);
    if (below !== undefined) return prefix + below;
  }
  return undefined;
}

/** The full templates of the route that `request` reached; none when they cannot be known. */
export function routeTemplates(request: Request, path: string): string[] {
  try {
    const apps = [request.app as unknown as App];
    while (apps[0]!.parent) apps.unshift(apps[0]!.parent);
    const prefix = findPrefix(stackOf(apps[0]!), path, request.route, apps.slice(1));
    if (prefix === undefined) return [];
    return [request.route.path].flat(Infinity).flatMap((pattern) => templatesOf(pattern, prefix));
  } catch {
    // A path that cannot be decoded, or a router of another shape, only costs the route its name.
    return [];
  }
}
