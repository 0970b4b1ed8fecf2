/** `{id}`, `{id:[0-9]+}`, `<id>`, `<int:id>`, `:id` and `:id(\d+)`, each as a whole segment. */
const PARAMETER =
  /^(?:\{(?<name>[\w-]+)(?<only>:.+)?\}|<(?<kind>\w+:)?(?<inAngles>\w+)>|:(?<afterColon>[\w-]+)(?<more>.*))$/;
/** The ways in which routers say "and all below". */
const REST = /^(?:\*\*|\.[*+]|\{\*\w*\}|\{\w+(?:\.\.\.|:\.[*+]|:path)\}|<path:\w+>)$/;
const INNER_PARAMETER = /\{[\w-]+\}/g;
/** What another router would read as a pattern. */
const FOREIGN = /[()[\]{}<>^$|\\]|\.\*|\*\*|^\*\w+$/;

/** Another router's path template as one of ours. What it cannot say alike, it passes to `note`. */
export function pathTemplate(path: string, note: (message: string) => void): string {
  const translate = (segment: string, index: number, all: string[]): string => {
    if (index === all.length - 1 && REST.test(segment)) return '*';
    const { name, inAngles, afterColon, only, kind, more } = PARAMETER.exec(segment)?.groups ?? {};
    const parameter = name ?? inAngles ?? afterColon;
    if (parameter) {
      if (only ?? kind ?? more) note(`"${segment}" now takes any one segment`);
      return `:${parameter}`;
    }
    const glob = segment.replace(INNER_PARAMETER, '*');
    if (FOREIGN.test(glob)) {
      note(`"${segment}" may never match: only ":name" and "*" are patterns in a path`);
    } else if (glob !== segment && index === all.length - 1 && glob.endsWith('*')) {
      note(`"${segment}" now also covers the paths below it`);
    }
    return glob;
  };
  return path.split('/').map(translate).join('/');
}
