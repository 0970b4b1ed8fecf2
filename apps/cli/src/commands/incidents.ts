import { Option, type Command } from 'commander';
import { documented, environmentOption, jsonOption, parseText } from '../usage';

function levelCommand(program: Command, name: string, examples: string[]): Command {
  const exits = { invalid: 'invalid; nothing was changed' };
  return documented(program.command(name), { examples, role: 'operator', exits })
    .argument('<services...>', 'one service or many; all change, or none')
    .option('--reason <text>', 'why, for the banner and the audit log', parseText)
    .addOption(environmentOption())
    .option('--dry-run', 'print what would happen, and change nothing')
    .addOption(jsonOption());
}

export function addIncidentCommands(program: Command): void {
  documented(program.command('status'), {
    examples: ['spillway status', 'spillway status orders --check'],
    role: 'viewer',
    exits: {
      invalid: 'there is no such service',
      found: 'with --check: something needs attention',
    },
  })
    .description('show traffic, and what is degraded, open or out of date')
    .argument('[services...]', 'the services to show (default: all that the token reaches)')
    .option('--check', 'fail if anything needs attention')
    .addOption(environmentOption())
    .addOption(jsonOption())
    .action(async (services, options) => (await import('../status')).status(services, options));

  levelCommand(program, 'degrade', [
    'spillway degrade orders --preset protect-core --dry-run',
    "spillway degrade orders cart --level 2 --reason 'Database failover' --for 30m",
  ])
    .description('activate a degradation preset')
    .option('--preset <name>', 'the preset to activate', parseText)
    .addOption(
      new Option('--level <level>', "each service's highest preset at or below this level")
        .choices(['1', '2', '3'])
        .conflicts('preset'),
    )
    .option('--for <duration>', 'end by itself after this long, such as 15m', parseText)
    .action(async (services, options) =>
      (await import('../degradation/commands')).degrade(services, options),
    );

  levelCommand(program, 'recover', ['spillway recover orders cart'])
    .description('return to level 0')
    .action(async (services, options) =>
      (await import('../degradation/commands')).recover(services, options),
    );

  documented(program.command('explain'), {
    examples: ["spillway explain shop 'POST /orders' user=ada tier=vip"],
    role: 'viewer',
    exits: {
      done: 'explained, whatever the decision',
      invalid: 'invalid, or the service has no policy',
    },
  })
    .description('show what each rule would make of a request, spending nothing')
    .argument('<service>')
    .argument('<resource>', "such as login, or 'GET /orders/42'")
    .argument('[attributes...]', 'each as name=value')
    .option('--cost <units>', 'what rate rules charge (default: 1)', parseText)
    .option('--outbound', 'a call that the service makes, rather than one that it receives')
    .addOption(environmentOption())
    .addOption(jsonOption())
    .action(async (service, resource, attributes, options) =>
      (await import('../explain')).explain(service, resource, attributes, options),
    );

  documented(program.command('sla').description('work with SLAs').command('check'), {
    examples: ['spillway sla check --environment production'],
    role: 'viewer',
    exits: {
      done: 'every service has declared an SLA',
      invalid: 'some have not, or the environment has no services',
    },
  })
    .description('fail if a service has declared no SLA')
    .argument('[services...]', 'the services to check (default: all that the token reaches)')
    .addOption(environmentOption())
    .addOption(jsonOption())
    .action(async (services, options) => (await import('../sla/check')).check(services, options));
}
