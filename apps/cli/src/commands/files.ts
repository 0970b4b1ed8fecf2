import { Option, type Command } from 'commander';
import { documented, environmentOption, jsonOption, parseText } from '../usage';

const PATHS = 'policy files, folders of them, or - for standard input';

function comparing(command: Command): Command {
  return command
    .argument('[sources...]', `${PATHS}; with --from, services (default: all)`)
    .option('--from <environment>', 'take the policies from this environment', parseText)
    .addOption(
      new Option('--service <name>', 'the service of a file that names none')
        .argParser(parseText)
        .conflicts('from'),
    )
    .addOption(environmentOption())
    .addOption(jsonOption());
}

export function addFileCommands(program: Command): void {
  documented(program.command('validate'), {
    examples: ['spillway validate policies/'],
    exits: { done: 'every file is valid', invalid: 'some file is not' },
  })
    .description('check policy files, without a server')
    .argument('<paths...>', PATHS)
    .option('--standalone', 'check them for an SDK without a server')
    .addOption(jsonOption())
    .action(async (paths, options) => (await import('../files/validate')).validate(paths, options));

  documented(comparing(program.command('diff')), {
    examples: ['spillway diff policies/', 'spillway diff --from staging --environment production'],
    role: 'viewer',
    exits: { done: 'nothing differs', found: 'something differs' },
  })
    .description('show what apply would change')
    .action(async (sources, options) => (await import('../files/apply')).diff(sources, options));

  documented(comparing(program.command('apply')), {
    examples: [
      "spillway apply policies/ --reason 'Sale on Friday'",
      'spillway apply orders --from staging --environment production --try 10m',
    ],
    role: 'operator',
    exits: { conflict: "it would undo someone's edit, or someone saved first" },
  })
    .description('save the policies that differ')
    .option('--reason <text>', 'why, for the history and the audit log', parseText)
    .option('--try <duration>', 'revert after this long, unless someone confirms', parseText)
    .option('--force', 'replace edits that were made outside the files, without asking')
    .option('--dry-run', 'print what would happen, and change nothing')
    .action(async (sources, options) => (await import('../files/apply')).apply(sources, options));

  documented(program.command('export'), {
    examples: ['spillway export orders > orders.yaml', 'spillway export --out policies/'],
    role: 'viewer',
    exits: { conflict: 'a file is there with another policy; nothing was written' },
  })
    .description('print a policy, or write each to a file')
    .argument('[services...]', 'the services to export (default: all that have a policy)')
    .option('--out <dir>', 'write SERVICE.yaml for each into this folder', parseText)
    .option('--force', 'replace files that differ')
    .addOption(environmentOption())
    .addOption(jsonOption('policies as JSON'))
    .action(async (services, options) =>
      (await import('../files/export')).exportPolicies(services, options),
    );

  documented(program.command('import'), {
    examples: [
      'spillway import --from envoy config.yaml > edge.yaml',
      'spillway import --from sentinel --service orders FlowRule.json DegradeRule.json',
    ],
    exits: {
      done: 'a policy was printed; standard error names what it leaves out',
      invalid: 'a file is invalid',
      found: 'with --strict: something was not translated',
    },
  })
    .description("print a policy made from another product's rules")
    .argument('<files...>', 'the files of one service, or - for standard input')
    .addOption(
      new Option('--from <product>', 'what the files are for')
        .choices(['envoy', 'sentinel', 'list'])
        .makeOptionMandatory(),
    )
    .option('--service <name>', 'the service that the policy is for', parseText)
    .option('--strict', 'fail if anything was not translated')
    .addOption(jsonOption('the policy as JSON'))
    .action(async (files, options) =>
      (await import('../files/import')).importFiles(files, options),
    );

  documented(program.command('schema'), { examples: ['spillway schema > policy.schema.json'] })
    .description('print the JSON Schema of a policy, for editors')
    .action(async () => (await import('../files/validate')).schema());
}
