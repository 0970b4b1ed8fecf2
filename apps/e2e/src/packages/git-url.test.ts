import { pathToFileURL } from 'node:url';
import { findProgram, tempDir, workspaceRoot } from '@spillway/testbed';
import { test } from 'vitest';
import { expectWorkingCommand, projectWith } from '../../test/project';
import { run } from '../../test/run';

test('spillway installs from a git URL, and runs', async () => {
  // A repository of the working tree as it is now, committed or not.
  const repository = tempDir();
  const git = (...args: string[]) =>
    run(findProgram('git'), ['--git-dir', repository, ...args], workspaceRoot());
  await git('init', '--bare');
  await git('--work-tree=.', 'add', '--all');
  const author = ['-c', 'user.name=test', '-c', 'user.email=test@example.com'];
  await git(...author, '--work-tree=.', 'commit', '--no-gpg-sign', '--message=Snapshot');

  await expectWorkingCommand(await projectWith(`git+${pathToFileURL(repository)}`));
});
