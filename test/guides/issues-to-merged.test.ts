import { existsSync } from 'node:fs';
import { expect } from '@jest/globals';
import { packagePath } from '../../src/host/install.js';
import { giteaWorld } from '../forge/services/gitea/world.js';
import { Reader } from '../support/guide.js';
import { testIf } from '../support/needs.js';
import { write } from '../support/scratch.js';

const withGitea = testIf(existsSync(packagePath('.cache/gitea')), 'Gitea, from scripts/install-forges.sh');

withGitea('The guide from an issue to a merge ends with the work on main, and the issue closed', async () => {
  const world = await giteaWorld();
  const { origin } = world.server;
  const reader = new Reader({
    own: { 'https://git.example.com/you/shop': `${origin}/acme/app1`, YOUR_TOKEN: world.env.GITEA_TOKEN },
    before: {
      'ralph-client issues': async () => {
        await world.label(
          await world.addIssue({ title: 'Charge for gift wrap', body: '2 euros for each gift.' }),
          'ralph',
        );
      },
    },
  });
  // The reader's git can log in to their forge already.
  const helper = `!echo username=runner; echo password=${world.env.GITEA_TOKEN}; true`;
  write(reader.home, { '.config/git/config': `[credential]\nhelper = "${helper}"\n` });

  expect(await reader.follow('issues-to-merged.md')).toEqual([]);
  expect(await world.read('main', 'packages/cart/gift-wrap.js')).toContain('giftWrap');
  expect(await world.issue('1')).toMatchObject({ state: 'done' });
});
