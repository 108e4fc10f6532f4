import type { Git } from '../../host/git/git.js';

const NAME = 'ralph-client';
const EMAIL = 'ralph-client@localhost';
export const OUR_IDENTITY = {
  GIT_AUTHOR_NAME: NAME,
  GIT_AUTHOR_EMAIL: EMAIL,
  GIT_COMMITTER_NAME: NAME,
  GIT_COMMITTER_EMAIL: EMAIL,
};

/** Variables that give git an identity, where the user has none. */
export async function identityFor(git: Git): Promise<Record<string, string>> {
  const known = await Promise.all(['AUTHOR', 'COMMITTER'].map((role) => git.attempt(['var', `GIT_${role}_IDENT`])));
  return known.every(({ ok }) => ok) ? {} : OUR_IDENTITY;
}
