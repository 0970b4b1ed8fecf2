import { Command, InvalidArgumentError } from 'commander';
import { version } from '../package.json';

const SERVE_SETTINGS = `
Environment:
  DATABASE_URL              Postgres to use instead of the embedded database
  REDIS_URL                 Redis, which more than one replica needs
  SPILLWAY_ADMIN_TOKEN      an admin credential for automation, 32 characters or more
  SPILLWAY_PUBLIC_URL       the address that browsers use, behind a proxy
  SPILLWAY_TRUSTED_PROXIES  addresses or ranges of those proxies, separated by commas
  SPILLWAY_LOG_LEVEL        debug, info, warn, error or silent
  SPILLWAY_PORT, SPILLWAY_HOST and SPILLWAY_DATA_DIR stand in for the options.`;

function parsePort(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError('A port is a whole number from 0 to 65535.');
}

/** An unset shell variable gives an empty argument, which as a host would mean every interface. */
function parseText(text: string): string {
  if (text.trim() !== '') return text;
  throw new InvalidArgumentError('It must not be empty.');
}

/** The `spillway` command. Each subcommand loads its code when it runs, so that help is instant. */
export function createProgram(): Command {
  const program = new Command('spillway')
    .description('Rate limits and circuit breakers for a fleet of services.')
    .version(version)
    .showHelpAfterError('Add --help for usage.');

  program
    .command('serve')
    .description('run the control plane: API, WebSockets and dashboard on one port')
    .option('--port <port>', 'port to listen on; 0 picks a free one (default: 7480)', parsePort)
    .option('--host <address>', 'address to listen on (default: 127.0.0.1)', parseText)
    .option('--data-dir <dir>', 'folder of the embedded database (default: .spillway)', parseText)
    .addHelpText('after', SERVE_SETTINGS)
    .action(async (options) => (await import('./serve')).serve(options));

  program
    .command('demo')
    .description('run the control plane with three instances of a small shop, under traffic')
    .option('--port <port>', 'port of the dashboard (default: 7480, or else a free one)', parsePort)
    .option('--data-dir <dir>', "folder of the demo's data", parseText, '.spillway-demo')
    .action(async (options) => (await import('./demo')).demo(options));

  return program;
}
