export {
  formatFinding,
  ImportError,
  type Finding,
  type Imported,
  type Importer,
  type SourceFile,
} from './result';
export { importEnvoy } from './envoy/import-envoy';
export { IMPORTERS } from './importers';
