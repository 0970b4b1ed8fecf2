import { Command } from 'commander';
import { version } from '../package.json';
import { addAdminCommands } from './commands/admin';
import { addFileCommands } from './commands/files';
import { addIncidentCommands } from './commands/incidents';
import { addServerCommands } from './commands/server';

/** The `spillway` command. Each subcommand loads its code when it runs, so that help is instant. */
export function createProgram(): Command {
  const program = new Command('spillway')
    .description('Rate limits and circuit breakers for a fleet of services.')
    .version(version)
    .showHelpAfterError('Add --help for usage.')
    .configureHelp({ subcommandTerm: (command) => command.name() })
    .exitOverride();
  addServerCommands(program.commandsGroup('Run:'));
  addFileCommands(program.commandsGroup('Policies in files:'));
  addIncidentCommands(program.commandsGroup('On call:'));
  addAdminCommands(program.commandsGroup('Administer:'));
  return program.commandsGroup('Help:').helpCommand(true);
}
