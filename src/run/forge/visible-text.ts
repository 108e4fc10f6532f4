// Text from a forge without the parts that a person reading it there could not see.
import { stripVTControlCharacters } from 'node:util';
import { clip } from '../../loop/format.js';

const LONGEST_TEXT = 65_536;

const HIDDEN: [RegExp, string][] = [
  [/[^\P{C}\n\t]|\p{Default_Ignorable_Code_Point}/gu, ''],
  [/<!--[^]*?-->/g, ''],
  [/^ *<!--[^]*/m, ''],
  // An image's description, a link's title, and a definition that leads nowhere.
  [/!\[[^\]]+\]\(/g, '![]('],
  [/(\]\([^\s)]*)\s+(?:"[^"]*"|'[^']*')\)/g, '$1)'],
  [/^ *\[[^\]\n]+\]: *(?:#|<>).*$/gm, ''],
  [/(<[a-z][^<>]*?)\s(?:alt|title|placeholder|aria-[\w-]+|data-[\w-]+)=(?:"[^"]*"|'[^']*'|[^\s>]+)/gi, '$1'],
];

export function visibleText(text: string): string {
  let rest = clip(stripVTControlCharacters(text), LONGEST_TEXT);
  // Taking one thing out may put another together.
  for (let before = ''; rest !== before;) {
    before = rest;
    for (const [hidden, shown] of HIDDEN) rest = rest.replace(hidden, shown);
  }
  return rest.trim();
}
