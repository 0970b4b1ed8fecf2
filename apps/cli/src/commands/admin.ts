import { Option, type Command } from 'commander';
import { documented, jsonOption, parseText } from '../usage';

function onDatabase(command: Command): Command {
  return command
    .option('--data-dir <dir>', 'open this embedded database; stop its server first', parseText)
    .addOption(
      new Option('--database', 'open the Postgres that DATABASE_URL names').conflicts('dataDir'),
    )
    .addOption(jsonOption());
}

function addTokenCommands(token: Command): void {
  documented(token.command('create'), {
    examples: ['spillway token create orders-pods --role sdk --service orders'],
    role: 'admin',
  })
    .description('make a token and print its secret, which is shown only once')
    .argument('<name>', 'what it is for; the audit log shows it')
    .addOption(
      new Option('--role <role>', 'what it may do')
        .choices(['sdk', 'viewer', 'operator', 'admin'])
        .makeOptionMandatory(),
    )
    .option('--environment <name>', 'limit it to one environment', parseText)
    .option('--service <name>', 'limit it to one service', parseText)
    .addOption(jsonOption())
    .action(async (name, options) => (await import('../tokens')).create(name, options));

  documented(token.command('list'), { examples: ['spillway token list'], role: 'admin' })
    .description('list the tokens, without their secrets')
    .addOption(jsonOption())
    .action(async (options) => (await import('../tokens')).list(options));

  documented(token.command('revoke'), {
    examples: ['spillway token revoke orders-pods'],
    role: 'admin',
  })
    .description('end a token and close its connections')
    .argument('<token>', 'its id, or a name that no other token has')
    .addOption(jsonOption())
    .action(async (name, options) => (await import('../tokens')).revoke(name, options));
}

export function addAdminCommands(program: Command): void {
  addTokenCommands(program.command('token').description('create, list and revoke tokens'));

  documented(onDatabase(program.command('backup')), {
    examples: [
      'spillway backup monday.spillway',
      'spillway backup move.spillway --data-dir .spillway',
    ],
    role: 'admin',
    exits: { conflict: 'the file exists' },
  })
    .description('write everything to one file, through the server or from its database')
    .argument('<file>', 'it holds secrets, and is made readable by you only')
    .option('--force', 'replace the file if it exists')
    .action(async (file, options) => (await import('../storage/backup')).backup(file, options));

  documented(onDatabase(program.command('restore')), {
    examples: [
      'spillway restore monday.spillway --force',
      'DATABASE_URL=postgres://… spillway restore move.spillway --database',
    ],
    role: 'admin',
    exits: {
      invalid: 'the file is cut off, damaged or from a newer release; nothing was changed',
      conflict: 'the database holds data; nothing was changed',
    },
  })
    .description('replace everything with a backup, through the server or in its database')
    .argument('<file>')
    .option('--force', 'throw away the data that is there')
    .action(async (file, options) => (await import('../storage/backup')).restore(file, options));

  documented(onDatabase(program.command('reset-password')), {
    examples: ['spillway reset-password ops --data-dir .spillway'],
  })
    .description('give a locked-out user a new password; needs the database, and no token')
    .argument('<username>')
    .action(async (username, options) =>
      (await import('../storage/maintenance')).resetPassword(username, options),
    );
}
