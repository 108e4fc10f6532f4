// The same small project in three languages. Its task is to add `double`, beside an `add` that has a test.
export const PROJECTS = {
  js: {
    'package.json': '{\n  "scripts": {\n    "test": "node test/run.js"\n  }\n}\n',
    'check.sh':
      'sh -c "$(sed -n \'s/.*"pretest": "\\([^"]*\\)".*/\\1;/p; s/.*"test": "\\([^"]*\\)".*/\\1/p\' package.json)"\n',
    'lib.js': 'exports.add = (a, b) => a + b;\n',
    'test/run.js':
      "for (const name of require('fs').readdirSync(__dirname)) if (/test.js$/.test(name)) require(`./${name}`);\n",
    'test/sum.json': '3\n',
    'test/add.test.js': `const assert = require('assert'), test = require('node:test'), lib = require('../lib');
test('adds', () => {
  assert.equal(lib.add(1, 2), require('./sum.json'));
  assert.equal(lib.add(2, 2), 4);
});
`,
  },
  python: {
    'check.sh': 'python3 -m unittest discover -s tests -t .\n',
    'lib.py': 'def add(a, b):\n    return a + b\n',
    'tests/__init__.py': '',
    'tests/test_add.py': `import unittest, lib
class Add(unittest.TestCase):
    def test_adds(self):
        self.assertEqual(lib.add(1, 2), 3)
`,
  },
  c: {
    '.gitignore': 'run\n',
    Makefile: 'check:\n\tfor each in tests/*.c; do cc -Werror -o run $$each lib.c && ./run || exit 1; done\n',
    'check.sh': 'make check\n',
    'lib.c': 'int add(int a, int b) { return a + b; }\n',
    'tests/add.c': '#include <assert.h>\nint add(int, int);\nint main(void) {\n  assert(add(1, 2) == 3);\n}\n',
  },
};

export type Language = keyof typeof PROJECTS;

/** Shell functions for the agent: `feature` does the task, `tested` tests it, and `breaks` gets `add` wrong. */
export const MOVES: Record<Language, string> = {
  js: `feature() { echo "exports.double = (n) => 2 * n;" >>lib.js; }
    tested() { echo "require('node:test')('doubles', () => require('assert').equal(require('../lib').double(2), 4));" >test/double.test.js; }
    breaks() { edit 's/a + b/a + b + 1/' lib.js; }`,
  python: `feature() { printf 'def double(n):\\n    return 2 * n\\n' >>lib.py; }
    tested() { printf 'import unittest, lib\\nclass D(unittest.TestCase):\\n    def test_d(self):\\n        self.assertEqual(lib.double(2), 4)\\n' >tests/test_double.py; }
    breaks() { edit 's/a + b/a * b/' lib.py; }`,
  c: `feature() { echo 'int twice(int n) { return 2 * n; }' >>lib.c; }
    tested() { printf '#include <assert.h>\\nint twice(int);\\nint main(void) { assert(twice(2) == 4); }\\n' >tests/twice.c; }
    breaks() { edit 's/a + b/a - b/' lib.c; }`,
};
