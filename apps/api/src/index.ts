export { startServer, type Server } from './server';
export type { ServerOptions } from './settings/settings';
export { NotEmptyError, verifyBackup } from './backup/restore';
export { Maintenance } from './maintenance';
