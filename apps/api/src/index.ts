export { startServer, type Server } from './server';
export type { ServerOptions } from './settings/settings';
