import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from '@jest/globals';
import { packagePath } from '../../src/host/install.js';
import { filesIn, nodesOf, PAGES, read, textOf } from './pages.js';

/** As GitHub makes them. */
const anchorsOf = (markdown: string): string[] =>
  nodesOf(markdown, 'heading').map((heading) =>
    textOf(heading)
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  );

/** Links to other sites are left out, since CI has no network. */
const linksOf = (page: string, markdown = read(page)) =>
  nodesOf(markdown, 'link', 'image', 'definition')
    .filter(({ url }) => !/^https?:/.test(url!))
    .map((node) => {
      const [path, anchor] = node.url!.split('#');
      return { url: node.url, text: textOf(node), target: path ? join(dirname(page), path) : page, anchor };
    });

const brokenLinks = (page: string, markdown?: string) =>
  linksOf(page, markdown)
    .filter(
      ({ target, anchor }) => !existsSync(packagePath(target)) || (anchor && !anchorsOf(read(target)).includes(anchor)),
    )
    .map(({ url }) => url);

test.each(PAGES)('Every link in %s resolves', (page) => {
  expect(brokenLinks(page)).toEqual([]);
});

test('A link to a missing page, picture or heading is found', () => {
  const markdown = '[a](gone.md) ![b](docs/images/gone.png) [c](#gone) [d](docs/pools.md#money)';
  expect(brokenLinks('README.md', markdown)).toEqual(['gone.md', 'docs/images/gone.png', '#gone']);
});

test('The README links to every page of the manual, and some page shows every picture', () => {
  const targetsIn = (pages: string[]) => pages.flatMap((page) => linksOf(page).map(({ target }) => target));
  expect(targetsIn(['README.md'])).toEqual(expect.arrayContaining(filesIn('docs', /\.md$/)));
  expect(targetsIn(PAGES)).toEqual(expect.arrayContaining(filesIn('docs', /\.png$/)));
});

test('Each name that architecture.md links to a source file is exported by that file', () => {
  const links = linksOf('docs/architecture.md').filter(({ target }) => target.endsWith('.ts'));
  const isExported = ({ text, target }) =>
    new RegExp(`^export (async )?(function|const|class|interface) ${text}\\b`, 'm').test(read(target));
  expect(links.length).toBeGreaterThan(30);
  expect(links.filter((link) => !isExported(link))).toEqual([]);
});

test.each(['docs/architecture.md', 'CONTRIBUTING.md'])(
  'Every path into the source or the tests that %s names exists',
  (page) => {
    const isOwn = (path: string) => /^(src|test)\/[\w./-]+$/.test(path);
    const paths = nodesOf(read(page), 'inlineCode').map(textOf).filter(isOwn);
    expect(paths.filter((path) => !existsSync(packagePath(path)))).toEqual([]);
  },
);
