import { createRequire } from 'node:module';
import { Command, CommanderError, InvalidArgumentError, Option } from 'commander';
import { errorData, type Outcome, print, printJson } from './output.ts';

const FOUND_FAULT = 1;
const COULD_NOT_RUN = 2;

function count(text: string): number {
  if (text === 'all') return Infinity;
  if (/^\d+$/.test(text)) return Number(text);
  throw new InvalidArgumentError('It must be a whole number.');
}

function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

function command(program: Command, usage: string, summary: string): Command {
  return program.command(usage).description(summary).option('--json', 'print JSON');
}

/** For the commands that read saves without the game. */
function reading(program: Command, usage: string, summary: string): Command {
  return command(program, usage, summary)
    .addOption(new Option('--password <text>', 'for encrypted saves').env('SAVEKIT_PASSWORD'))
    .option('--max-bytes <count>', 'the largest save to read, also once unpacked', count)
    .option('--max-nodes <count>', 'the most nodes to read', count);
}

/** Each command is imported when it runs, so that `--help` and the light ones start fast. */
function defineCommands(program: Command, finish: (outcome: Outcome) => void): void {
  reading(program, 'list [folder]', 'list the saves in a folder, newest first')
    .option('--project <id>', "use that game's folder in the user's data folder")
    .option('--backups', 'list the backups of the slots')
    .action(async (folder, options) => finish(await (await import('./list.ts')).list(folder, options)));

  reading(program, 'inspect <file>', 'show the header, the tree, and which classes and fields take the bytes')
    .option('--fields', 'show the globals and the fields of each node')
    .option('--node <path>', 'show only this branch of the tree')
    .option('--depth <count>', 'how many levels of children to show', count)
    .option('--limit <count>', 'the most nodes to show, or all', count, 200)
    .action(async (file, options) => finish(await (await import('./inspect.ts')).inspect(file, options)));

  reading(program, 'diff <a> <b>', 'compare two saves by node and field; exit with 1 if they differ')
    .option('--ignore <name>', 'a field, Class, Class.field or path; can be repeated', repeated)
    .option('--header', 'compare the dates, version, meta and thumbnail too')
    .option('--limit <count>', 'the most differences to show, or all', count, 200)
    .action(async (a, b, options) => finish(await (await import('./diff.ts')).diff(a, b, options)));

  reading(program, 'convert <in> <out>', 'write a save in another format')
    .addOption(
      new Option('--to <format>', 'by default json for .json and .json.gz, and else binary').choices([
        'json',
        'binary',
      ]),
    )
    .option('--gzip', 'compress it, as for an <out> that ends in .gz')
    .option('--encrypt', 'encrypt it with the password')
    .addOption(
      new Option('--new-password <text>', 'encrypt it with another password').env('SAVEKIT_NEW_PASSWORD'),
    )
    .option('--force', 'replace <out> if it exists')
    .action(async (from, to, options) =>
      finish(await (await import('./convert.ts')).convert(from, to, options)),
    );

  reading(program, 'verify <files...>', 'read saves in full; exit with 1 if one is damaged')
    .option('--strict', 'fail for a save that has been edited, too')
    .action(async (files, options) => finish(await (await import('./verify.ts')).verify(files, options)));

  command(
    program,
    'check <game>',
    'check that a build keeps the saves of earlier releases; exit with 1 if not',
  )
    .option('--release <file>', 'the record of a release; can be repeated', repeated)
    .option(
      '--saves <folder>',
      'archived saves, to load and to visit the levels of; can be repeated',
      repeated,
    )
    .option('--record <file>', 'record this build as a release, if it passes')
    .option(
      '--allow <name>',
      'accept one problem, by the name in its report, in which * stands for any text; can be repeated',
      repeated,
    )
    .option(
      '--export <name>',
      "the function in <game> that returns the game's SaveManager (default: default, makeGame or createGame)",
    )
    .option('--play <name>', 'a function in <game> that gives a new game its input, as for assertResumes')
    .option('--steps <count>', 'how many steps to play in a new game, and in each level of a save', count, 2)
    .action(async (game, options) => finish(await (await import('./check/check.ts')).check(game, options)));

  command(program, 'serve [folder]', 'run a sync server for development, on this machine only')
    .option('--port <number>', 'or 0 for any free one', count, 8787)
    .option('--origin <origin>', 'a further origin whose pages may call; can be repeated', repeated)
    .action(async (folder, options) =>
      (await import('./serve.ts')).serve(folder ?? '.savekit-server', options, finish),
    );
}

/** Runs the command line, and resolves to the exit code. */
export async function run(argv: readonly string[]): Promise<number> {
  const { version } = createRequire(import.meta.url)('savekit/package.json') as { version: string };
  const wantsJson = argv.includes('--json');
  const write = (stream: NodeJS.WritableStream) => (text: string) =>
    print(stream, text.trimEnd().split('\n'));
  const program = new Command('savekit')
    .description("Reads a game's saves, and checks that a new build keeps them.")
    .version(version)
    .addHelpText(
      'after',
      '\nExit codes: 0 if all is well, 1 for a difference or a fault, 2 if the command could not run.',
    )
    .configureOutput({ writeOut: write(process.stdout), writeErr: write(process.stderr) })
    .showHelpAfterError('Add --help for the usage.')
    .exitOverride();
  let exitCode = 0;
  defineCommands(program, ({ data, lines, failed }) => {
    if (wantsJson) printJson(data);
    else print(process.stdout, lines);
    if (failed) exitCode = FOUND_FAULT;
  });
  try {
    await program.parseAsync(argv);
    return exitCode;
  } catch (cause) {
    const isUsage = cause instanceof CommanderError;
    if (isUsage && cause.exitCode === 0) return 0;
    const error = isUsage ? { code: 'usage', message: cause.message } : errorData(cause);
    if (wantsJson) printJson({ error });
    if (!isUsage) print(process.stderr, [`savekit: ${error.message}`]);
    return COULD_NOT_RUN;
  }
}
