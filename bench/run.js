// Runs the benchmarks and prints a Markdown table. Linux only. Usage: npm run bench [-- NAME... replay=FOLDER]
import { cpus, totalmem } from 'node:os';
import * as footprint from './footprint.js';
import * as lanes from './lanes.js';
import { morning } from './morning.js';
import { page } from './page.js';
import * as pool from './pool.js';
import * as recovery from './recovery.js';
import { replay } from './replay.js';
import { tearDown } from './rig.js';
import * as speed from './speed.js';

const MEASURES = { ...speed, ...lanes, ...pool, ...footprint, ...recovery, morning, page, replay };
const asked = new Map(process.argv.slice(2).map((word) => word.split(/=(.*)/)));
const names = asked.size > 0 ? [...asked.keys()] : Object.keys(MEASURES);

try {
  const unknown = names.find((name) => !(name in MEASURES));
  if (unknown) throw new Error(`There is no benchmark ${unknown}. Choose from ${Object.keys(MEASURES).join(', ')}.`);
  console.log(
    `${cpus().length} cores of ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GB, Node ${process.version}\n`,
  );
  console.log('| Name | Measure | Figure | Target |\n| --- | --- | --- | --- |');
  for (const name of names)
    for await (const row of MEASURES[name](asked.get(name))) console.log(`| ${[name, ...row].join(' | ')} |`);
} finally {
  await tearDown();
}
