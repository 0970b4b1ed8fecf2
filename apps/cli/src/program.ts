import { Command, InvalidArgumentError, Option } from 'commander';
import { version } from '../package.json';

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

const CLIENT_SETTINGS = `
Environment:
  SPILLWAY_URL    the server's address
  SPILLWAY_TOKEN  a token with the operator role

Exit codes:
  0  done
  1  invalid; nothing was changed
  2  the token is unknown, too weak or for another scope
  3  the server is unreachable or failing`;

const SLA_CHECK_SETTINGS = `
Environment:
  SPILLWAY_URL    the server's address
  SPILLWAY_TOKEN  a token with the viewer role

Exit codes:
  0  every service has declared an SLA
  1  some have not, or the environment has no services
  2  the token is unknown, too weak or for another scope
  3  the server is unreachable or failing`;

const EXPLAIN_SETTINGS = `
Example:
  spillway explain shop 'POST /orders' user=ada tier=vip

Environment:
  SPILLWAY_URL    the server's address
  SPILLWAY_TOKEN  a token with the viewer role

Exit codes:
  0  explained, whatever the decision
  1  invalid, or the service has no policy
  2  the token is unknown, too weak or for another scope
  3  the server is unreachable or failing`;

function parsePort(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError('A port is a whole number from 0 to 65535.');
}

/** An unset shell variable gives an empty argument, which as a host would mean every interface. */
function parseText(text: string): string {
  if (text.trim() !== '') return text;
  throw new InvalidArgumentError('It must not be empty.');
}

function levelCommand(program: Command, name: string): Command {
  return program
    .command(name)
    .argument('<services...>', 'one service or many; all change, or none')
    .option('--reason <text>', 'why, for the banner and the audit log', parseText)
    .option('--environment <name>', 'environment of the services', parseText, 'default')
    .option('--dry-run', 'print what would happen, and change nothing')
    .option('--json', 'print one JSON object')
    .addHelpText('after', CLIENT_SETTINGS);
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
    .option('--grpc-port <port>', "also serve Envoy's rate limit protocol there", parsePort)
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

  levelCommand(program, 'degrade')
    .description('activate a degradation preset')
    .option('--preset <name>', 'the preset to activate', parseText)
    .addOption(
      new Option('--level <level>', "each service's highest preset at or below this level")
        .choices(['1', '2', '3'])
        .conflicts('preset'),
    )
    .option('--for <duration>', 'end by itself after this long, such as 15m', parseText)
    .action(async (services, options) =>
      (await import('./degradation/commands')).degrade(services, options),
    );

  levelCommand(program, 'recover')
    .description('return to level 0')
    .action(async (services, options) =>
      (await import('./degradation/commands')).recover(services, options),
    );

  program
    .command('sla')
    .description('work with SLAs')
    .command('check')
    .description('fail if a service has declared no SLA')
    .argument('[services...]', 'the services to check (default: all that the token reaches)')
    .option('--environment <name>', 'environment of the services', parseText, 'default')
    .option('--json', 'print one JSON object')
    .addHelpText('after', SLA_CHECK_SETTINGS)
    .action(async (services, options) => (await import('./sla/check')).check(services, options));

  program
    .command('explain')
    .description('show what each rule would make of a request, spending nothing')
    .argument('<service>')
    .argument('<resource>', "such as login, or 'GET /orders/42'")
    .argument('[attributes...]', 'each as name=value')
    .option('--cost <units>', 'what rate rules charge (default: 1)', parseText)
    .option('--outbound', 'a call that the service makes, rather than one that it receives')
    .option('--environment <name>', 'environment of the service', parseText, 'default')
    .option('--json', 'print one JSON object')
    .addHelpText('after', EXPLAIN_SETTINGS)
    .action(async (service, resource, attributes, options) =>
      (await import('./explain')).explain(service, resource, attributes, options),
    );

  return program;
}
