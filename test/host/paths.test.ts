import { expect, test } from '@jest/globals';
import { abbreviateHome } from '../../src/host/paths.js';

test.each([
  ['/home/ann', 'at /home/ann/app/a.js:3 and (/home/ann/b)', 'at ~/app/a.js:3 and (~/b)'],
  ['/home/ann/', 'Nothing is in /home/ann.', 'Nothing is in ~.'],
  ['/home/ann', '/home/anna /home/ann.lee /home/ann-2', '/home/anna /home/ann.lee /home/ann-2'],
  ['/root', 'file:///root/a.js https://example.com/root/a root', 'file://~/a.js https://example.com/root/a root'],
  ['/Users/Zoë (work)', '/Users/Zoë (work)/app', '~/app'],
  ['C:\\Users\\Ann', 'C:\\Users\\Ann\\app C:/Users/Ann/app', '~\\app ~/app'],
  ['/', '/etc/hosts', '/etc/hosts'],
])('with the home folder %j, %j is written %j', (home, text, written) => {
  expect(abbreviateHome(text, home)).toBe(written);
});
