import { pathToFileURL } from 'node:url';
import { beforeAll } from 'vitest';
import { describeProjects } from './install-suite.ts';
import { copyWorkingTree, run, temporaryFolder } from './support.ts';

const repository = temporaryFolder();

beforeAll(async () => {
  copyWorkingTree(repository);
  const settings = ['user.name=savekit', 'user.email=savekit@example.invalid', 'commit.gpgsign=false'];
  const git = (...args: string[]) =>
    run('git', [...settings.flatMap((setting) => ['-c', setting]), ...args], repository);
  await git('init');
  await git('add', '.');
  await git('commit', '--message', 'Copy the working tree');
});

// The repository has no build: for each project, npm clones it, installs its tools and runs `prepare`.
describeProjects(() => `git+${pathToFileURL(repository).href}`);
