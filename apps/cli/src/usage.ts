// What all commands share: the options that mean the same everywhere, and the end of their help.
import { InvalidArgumentError, Option, type Command } from 'commander';
import { EXIT } from './exit-error';

/** An unset shell variable gives an empty argument, which as a host would mean every interface. */
export function parseText(text: string): string {
  if (text.trim() !== '') return text;
  throw new InvalidArgumentError('It must not be empty.');
}

export function environmentOption(): Option {
  return new Option('--environment <name>', 'environment of the services')
    .argParser(parseText)
    .default('default');
}

export function jsonOption(what = 'one JSON object'): Option {
  return new Option('--json', `print ${what}`);
}

interface Usage {
  examples: string[];
  /** The least role of its token. Without it, the command calls no server. */
  role?: 'viewer' | 'operator' | 'admin';
  /** What the codes mean, where this command has more to say. */
  exits?: Partial<Record<keyof typeof EXIT | 'done', string>>;
}

const SERVER_EXITS = {
  notAllowed: 'the token is unknown, too weak or for another scope',
  unavailable: 'the server is unreachable or failing',
};

export function documented(command: Command, { examples, role, exits }: Usage): Command {
  const section = (title: string, lines: string[]): string =>
    [`\n${title}:`, ...lines.map((line) => `  ${line}`)].join('\n');
  const meanings = { done: 'done', invalid: 'invalid', ...(role && SERVER_EXITS), ...exits };
  const codes = Object.entries({ done: 0, ...EXIT }).flatMap(([name, code]) =>
    name in meanings ? `${code}  ${meanings[name as keyof typeof meanings]}` : [],
  );
  const settings = [
    "SPILLWAY_URL    the server's address",
    `SPILLWAY_TOKEN  a token with the ${role} role`,
  ];
  const sections = [
    section('Examples', examples),
    ...(role ? [section('Environment', settings)] : []),
    section('Exit codes', codes),
  ];
  return command.addHelpText('after', sections.join('\n'));
}
