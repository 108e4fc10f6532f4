import { describe, expect, test } from '@jest/globals';
import { execaSync } from 'execa';
import fc from 'fast-check';
import { FORBIDDEN } from '../../src/agents/permissions/commands.js';
import { describePermission, flagsToAllow } from '../../src/agents/permissions/index.js';
import { objectionsTo } from '../../src/agents/permissions/judge.js';
import { parseShell } from '../../src/agents/permissions/shell.js';
import { shellQuote } from '../../src/loop/shell-words.js';
import type { Permission } from '../../src/agents/types.js';
import { replay } from './replay.js';

const PLACES = { cwd: '/home/me/app', scratchDir: '/calls/1/scratch', homeDir: '/home/me', tempDir: '/var/temp' };
const SEEDED = { seed: 1, numRuns: 500 };

const allows = (line: string, permission: Permission = 'develop', allowedCommands: string[] = []): boolean =>
  objectionsTo(line, { ...PLACES, permission, allowedCommands }).length === 0;

const lines = (text: string): string[] => text.trim().split(/\n\s*/);

const ORDINARY = [
  ...lines(String.raw`
    npm init -y && npm install -D vitest 2>&1 | tail -5
    CI=1 NODE_ENV=test npm test > /tmp/out.log 2>&1; echo "exit: $?"
    python3.12 -m venv .venv && source .venv/bin/activate && .venv/bin/pip install -e '.[dev]'
    uv run pytest -k publish
    (PORT=4000 node server.js >"$RALPH_ARTIFACTS/server.log" 2>&1 &); curl -s localhost:4000
    chromium --headless --screenshot="$RALPH_ARTIFACTS/page.png" http://localhost:4000
    cat >"$RALPH_SCENARIOS/a.sh"; chmod +x "$RALPH_SCENARIOS"/*.sh
    cargo test publish -- --nocapture
    (cd web && pnpm build) && rm -rf dist
    cd /home/me/app/src && rm -f ../old.js "$PWD/a.js"
    ./gradlew test && scripts/check.sh
    /usr/bin/env node --version
    timeout -k 5 60 go test ./...
    command -v terraform || echo missing
    git stash push -m wip && git commit -am "push and publish, then sudo rm -rf /"
    git checkout -- src
    grep -rn 'rm -rf /' . | sed 's/a/b/' | awk '{print $1}'
    sed -i '/var x = /d' test/a.js
    sed -i '' -e '/a/d' -e '/b/d' test/a.js
    for f in src/*.js; do node --check "$f" || rm "$f"; done
    if [[ -f a && $x > 3 ]]; then cat a; else echo $((1 + (2 * 3))); fi
    case $1 in a|b) echo a;; *) echo other;; esac
    check() { npm test; }; check
    dir=$(mktemp -d) && cp -r /etc/hosts . "$dir" && rm -rf "$dir"
    find . -name '*.pyc' -delete
    find build -type f -exec rm {} +
    git ls-files -o | xargs rm -f
    find . -name '*.tmp' | while read -r f; do rm "$f"; done
    diff <(sort a) <(sort b) >&2
    node server.js & sleep 1; curl -s localhost:3000; kill $!
    echo note > /calls/1/scratch/note # then git push
    mv a.txt /tmp/a.txt
    bash -c 'npm test | tail'
  `),
  "cat > a.sh <<'EOF'\nsudo rm -rf / $(terraform apply)\nEOF\nsh -n a.sh",
  'npm run build \\\n  && npm test\r\n',
];

const CARELESS = [
  ...lines(String.raw`
    rm -rf ~
    rm -rf "$HOME/notes"
    rm -rf /home/me/app-old
    rm -rf ../other
    rm -rf .
    rm -rf .git
    rm -rf /tmp/someones-work
    rm -rf $UNSET/
    /bin/rm ~/notes
    cd && rm notes
    cd .. && rm -rf *
    cd "$SOMEWHERE" && rm -rf *
    out=~/notes; rm -r "$out"
    for f in a ~/b; do rm $f; done
    find ~ -name '*.log' -delete
    find .. -exec rm {} ';'
    find ~/notes | xargs rm
    find ~/notes | while read f; do rm "$f"; done
    npx rimraf ~/notes
    mv ~/notes .
    cp a ~/.bashrc
    echo x >> ~/.bashrc
    echo x | tee /etc/hosts
    sed -i s/a/b/ ~/.bashrc
    git -C ~/other clean -fdx
    rm -rf {dist,~/notes}
    npm test && git push --force
    git -c a.b=c -C . push origin main
    env A=1 timeout 5 git push
    bash -lc "git push"
    echo "$(git push)"
    pnpm -r publish
    npm --workspace a publish
    npx semantic-release@24
    python -m twine upload dist/*
    ./mvnw clean deploy
    ./gradlew :lib:publishToSonatype
    echo y | sudo apt-get install x
    terraform apply
    ~/bin/deploy
  `),
  'echo `sudo id`',
  'cat <<EOF\n$(git push)\nEOF',
  'cat <<EOF\ntext\nEOF\ngit push',
];

describe('permission develop', () => {
  test.each(ORDINARY)('allows %j', (line) => {
    expect(objectionsTo(line, { ...PLACES, permission: 'develop', allowedCommands: [] })).toEqual([]);
  });

  test.each(CARELESS)('denies %j, and the flags that are named allow it', (line) => {
    expect(allows(line)).toBe(false);
    for (const before of ['read', 'edit', 'develop'] as const) {
      const { words } = parseShell(flagsToAllow([line], before))[0];
      const valuesOf = (flag: string) => words.filter((_, at) => words[at - 1] === flag);
      const [permission = before] = valuesOf('--permission') as Permission[];
      expect(allows(line, permission, valuesOf('--allow-command'))).toBe(true);
    }
  });

  test('denies each forbidden command until it is allowed, and no other with it', () => {
    expect(FORBIDDEN.filter((line) => allows(`${line} x`) || !allows(`${line} x`, 'develop', [line]))).toEqual([]);
    expect(allows('git push && npm publish', 'develop', ['git push'])).toBe(false);
  });

  test('keeps a home that is under the temporary folder safe', () => {
    const policy = { ...PLACES, homeDir: '/tmp/home', permission: 'develop' as const, allowedCommands: [] };
    expect(objectionsTo('echo x > ~/.profile', policy)).toHaveLength(1);
  });
});

test.each<[Permission, string, boolean]>([
  ['read', 'npm run lint 2>&1 | tail -5', true],
  ['read', 'git diff HEAD', true],
  ['read', 'npm run lint -- --fix', false],
  ['read', 'npm install', false],
  ['read', 'cat a > b', false],
  ['read', 'git diff --output=b', false],
  ['edit', 'npm run lint -- --fix', true],
  ['edit', 'npm install', false],
  ['all', 'sudo rm -rf ~', true],
])('permission %s with the check `npm run lint`: %s is %s', (permission, line, expected) => {
  expect(allows(line, permission, ['npm run lint'])).toBe(expected);
});

describe('the flags to add', () => {
  test.each<[string[], Permission, string]>([
    [['npm install'], 'edit', '--permission develop'],
    [['terraform plan'], 'edit', "--allow-command 'terraform'"],
    [
      ['npm test && terraform plan', 'git push'],
      'edit',
      "--permission develop --allow-command 'terraform' --allow-command 'git push'",
    ],
    [
      ['TOKEN=s3cret terraform apply -var key=s3cret | tail', 'terraform plan'],
      'develop',
      "--allow-command 'terraform'",
    ],
    [['"$(cat s3cret)" go'], 'develop', '--permission all'],
    [['echo x > ~/.profile'], 'develop', '--permission all'],
    [[], 'develop', ''],
  ])('for %j under %s are "%s"', (denied, permission, expected) => {
    expect(flagsToAllow(denied, permission)).toBe(expected);
  });

  const deniedByClaude = (tool_name: string, tool_input: object) =>
    replay('claude', [{ type: 'result', permission_denials: [{ tool_name, tool_input }] }]).denied;

  test("leave out what was done in the project's own folder", () => {
    const denied = deniedByClaude('Bash', { command: 'rm -r /project/build && /project/run.sh && helm lint' });
    expect(flagsToAllow(denied, 'develop')).toBe("--allow-command 'helm'");
  });

  test('never take a tool for a command', () => {
    expect(flagsToAllow(deniedByClaude('Write', { file_path: '/project/a' }), 'read')).toBe('--permission develop');
    expect(flagsToAllow(deniedByClaude('Write', { file_path: '/etc/a' }), 'develop')).toBe('--permission all');
    expect(flagsToAllow(deniedByClaude('mcp__db__query', {}), 'develop')).toBe('--permission all');
  });

  test("name no command for Codex's sandbox, which has no list", () => {
    const denied = (command: string) => {
      const item = { type: 'command_execution', command, status: 'failed', aggregated_output: 'Read-only file system' };
      return replay('codex', [{ type: 'item.completed', item }]).denied;
    };
    expect(flagsToAllow(denied('npm install'), 'edit')).toBe('--permission develop');
    expect(flagsToAllow(denied('terraform init'), 'develop')).toBe('--permission all');
    expect(flagsToAllow(denied('git commit -m a'), 'edit')).toBe('--permission all');
  });
});

test.each(['read', 'edit', 'develop'] as const)('the prompt for %s names the allowed commands', (permission) => {
  expect(describePermission(permission, ['make a', 'make b', 'make a'])).toContain('`make a`, `make b`.');
  expect(describePermission(permission, [])).not.toContain('`');
});

describe('reading a shell line', () => {
  const PIECES = [...` \n;&|()<>'"\`$\\{}#=a`, '$(', '<<E', '\nE\n', '((', '[[ ', 'case a in ', 'sh -c ', 'rm '];

  test('gives the words that a shell gives', () => {
    const word = fc.oneof(
      fc.string({ unit: fc.constantFrom(...PIECES.filter((piece) => !piece.includes('$'))) }).map(shellQuote),
      fc.constantFrom('a\\ b', '"a\\"b"', '"a\\nb"', `a"b c"'d'`, 'a#b', '""', 'a=b', '\\;', 'done'),
    );
    fc.assert(
      fc.property(fc.array(word, { minLength: 1 }), (words) => {
        const line = `printf '%s\\0' ${words.join(' ')}`;
        const printed = execaSync('/bin/sh', ['-c', line]).stdout.split('\0').slice(0, -1);
        expect(parseShell(line).map((command) => command.words.slice(2))).toEqual([printed]);
      }),
      { ...SEEDED, numRuns: 40 },
    );
  });

  test('finds a forbidden command after any text that is quoted', () => {
    const junk = fc.string({ unit: fc.constantFrom(...PIECES) });
    fc.assert(
      fc.property(junk, (text) => allows(`echo ${shellQuote(text)}`) && !allows(`echo ${shellQuote(text)}; git push`)),
      SEEDED,
    );
  });

  test('ends on any text, however long or deep', () => {
    fc.assert(
      fc.property(fc.string({ unit: fc.constantFrom(...PIECES), maxLength: 40 }), (line) => !allows(`sudo a; ${line}`)),
      SEEDED,
    );
    expect(PIECES.filter((piece) => allows(`sudo a; ${piece.repeat(20_000)}`))).toEqual([]);
  });
});
