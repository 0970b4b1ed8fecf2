export {
  formatFinding,
  ImportError,
  type Finding,
  type Imported,
  type Importer,
  type SourceFile,
} from './result';
