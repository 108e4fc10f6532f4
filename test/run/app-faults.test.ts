import { expect, test } from '@jest/globals';
import type { PathVisit, Visit } from '../../src/run/store/app.js';
import { newFaults, newOverflows } from '../../src/run/verify/app/compare.js';
import { ownFaultIn } from '../../src/run/verify/scenarios/own-fault.js';

const down = (start: Visit['start']): Visit => ({ start, ending: 'exit 1', log: '', paths: [], browserTrouble: null });
const up = (page: Partial<PathVisit> = {}): Visit => ({
  ...down('up'),
  ending: null,
  paths: [{ path: '/', status: 200, isPage: true, faults: [], console: [], overflows: [], content: '', ...page }],
});
const wide = (pixels: number, ...controls: string[]) => up({ overflows: [{ screen: 'phone', pixels, controls }] });

test.each([
  ['an app that is still not written', down('absent'), down('absent'), 0],
  ['a first server that never answers', down('absent'), down('silent'), 1],
  ['a server that is gone', up(), down('absent'), 1],
  ['another crash of one that crashed before', down('crashed'), down('crashed'), 0],
  ['a path that no task has written yet', null, up({ status: 404 }), 0],
  [
    'the same missing file under a new hash',
    up({ faults: ['GET /a-1f2.js answered 404'] }),
    up({ faults: ['GET /a-9c.js answered 404'] }),
    0,
  ],
  [
    'a worse answer to the same request',
    up({ faults: ['GET /a answered 404'] }),
    up({ faults: ['GET /a answered 500'] }),
    1,
  ],
  [
    'an error on a page that no browser opened before',
    { ...up(), browserTrouble: 'None' },
    up({ faults: ['Uncaught'] }),
    0,
  ],
])('%s', (_, before, now, count) => {
  expect(newFaults(before, now)).toHaveLength(count);
});

test('overflow is a flag where it is new, or clearly worse', () => {
  expect(newOverflows(wide(0), wide(40, 'Save'))).toEqual(['On a phone, / is 40 px too wide and cuts off "Save".']);
  expect(newOverflows(wide(40, 'Save'), wide(50, 'Save all'))).toEqual([]);
  expect(newOverflows(wide(40), wide(200))).toHaveLength(1);
});

// The texts are those of Python 3.11 and bash 5.2.
const python = (file: string, error: string) =>
  `Traceback (most recent call last):\n  File "${file}", line 2, in <module>\n    run()\n    ^^^\n${error}`;
test.each([
  [python('<scenarios>/a.py', "NameError: name 'run' is not defined"), true],
  [python('/project/app.py', "NameError: name 'run' is not defined"), false],
  [python('<scenarios>/a.py', "ModuleNotFoundError: No module named 'requests'"), true],
  [python('<scenarios>/a.py', "ModuleNotFoundError: No module named 'ledger'"), false],
  [python('<scenarios>/a.py', 'AssertionError'), false],
  ["<scenarios>/a.sh: line 2: syntax error near unexpected token `then'", true],
  ['<scenarios>/a.sh: line 2: ./total: No such file or directory', false],
])('whether %j is the fault of the scenario: %s', (output, isOwn) => {
  expect(ownFaultIn(output, 'Write the ledger module.') !== null).toBe(isOwn);
});
