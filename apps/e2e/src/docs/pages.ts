import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { workspaceRoot } from '@spillway/testbed';

export interface Block {
  page: string;
  /** The nearest heading above it. */
  heading: string;
  language: string;
  code: string;
}

export interface Page {
  /** From the root of the repository. */
  path: string;
  /** Everything outside the code blocks. */
  prose: string;
  blocks: Block[];
}

const FENCE = /^```(\w*)\n(.*?)^```$/gms;

export const headingsOf = (prose: string): string[] => prose.match(/(?<=^#+ ).+/gm) ?? [];

function readPage(path: string): Page {
  const text = readFileSync(join(workspaceRoot(), path), 'utf8');
  const blocks = [...text.matchAll(FENCE)].map(({ 1: language, 2: code, index }) => ({
    page: path,
    heading: headingsOf(text.slice(0, index).replace(FENCE, '')).at(-1)!,
    language: language!,
    code: code!,
  }));
  return { path, prose: text.replace(FENCE, ''), blocks };
}

const manual = readdirSync(join(workspaceRoot(), 'docs')).filter((name) => name.endsWith('.md'));

export const pages: Page[] = [
  'README.md',
  'libs/sdk/README.md',
  ...manual.map((name) => `docs/${name}`),
].map(readPage);

export function blocksIn(...languages: string[]): Block[] {
  return pages
    .flatMap(({ blocks }) => blocks)
    .filter(({ language }) => languages.includes(language));
}
