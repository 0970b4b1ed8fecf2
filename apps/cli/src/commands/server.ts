import { InvalidArgumentError, type Command } from 'commander';
import { parseText } from '../usage';

const SERVE_SETTINGS = `
Environment:
  DATABASE_URL              Postgres to use instead of the embedded database
  REDIS_URL                 Redis, which more than one replica needs
  SPILLWAY_ADMIN_TOKEN      an admin credential for automation, 32 characters or more
  SPILLWAY_PUBLIC_URL       the address that browsers use, behind a proxy
  SPILLWAY_TRUSTED_PROXIES  addresses or ranges of those proxies, separated by commas
  SPILLWAY_LOG_LEVEL        debug, info, warn, error or silent
  SPILLWAY_PORT, SPILLWAY_GRPC_PORT, SPILLWAY_HOST and SPILLWAY_DATA_DIR stand in
  for the options.`;

function parsePort(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError('A port is a whole number from 0 to 65535.');
}

export function addServerCommands(program: Command): void {
  program
    .command('serve')
    .description('run the control plane: API, WebSockets and dashboard on one port')
    .option('--port <port>', 'port to listen on; 0 picks a free one (default: 7480)', parsePort)
    .option('--grpc-port <port>', "also serve Envoy's rate limit protocol there", parsePort)
    .option('--host <address>', 'address to listen on (default: 127.0.0.1)', parseText)
    .option('--data-dir <dir>', 'folder of the embedded database (default: .spillway)', parseText)
    .addHelpText('after', SERVE_SETTINGS)
    .action(async (options) => (await import('../serve')).serve(options));

  program
    .command('demo')
    .description('run the control plane with three instances of a small shop, under traffic')
    .option('--port <port>', 'port of the dashboard (default: 7480, or else a free one)', parsePort)
    .option('--data-dir <dir>', "folder of the demo's data", parseText, '.spillway-demo')
    .action(async (options) => (await import('../demo')).demo(options));
}
