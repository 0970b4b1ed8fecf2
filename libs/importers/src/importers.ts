import { importEnvoy } from './envoy/import-envoy';
import { importList } from './list/import-list';
import type { Importer } from './result';
import { importSentinel } from './sentinel/import-sentinel';

export const IMPORTERS = {
  envoy: importEnvoy,
  sentinel: importSentinel,
  list: importList,
} satisfies Record<string, Importer>;
