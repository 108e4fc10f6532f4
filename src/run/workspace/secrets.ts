import { lintSource } from '@secretlint/core';
import { secretLintProfiler } from '@secretlint/profiler';
import { creator } from '@secretlint/secretlint-rule-preset-recommend';

// Its profiler is always on, keeps every mark for ever, and throws on a file name with a line break.
secretLintProfiler.mark = (): void => {};

/** `postgres://user:password@localhost` is in half of all projects, and is no secret there. */
const NOISY_RULES = ['basicauth', 'database-connection-string'];

const CONFIG = {
  rules: [
    {
      id: creator.meta.id,
      rule: creator,
      rules: [
        ...NOISY_RULES.map((name) => ({ id: `@secretlint/secretlint-rule-${name}`, disabled: true })),
        { id: '@secretlint/secretlint-rule-aws', options: { enableIDScanRule: true } },
      ],
    },
  ],
};

/** The tokens and private keys that can be recognised in a file's text. */
export async function secretsIn(path: string, content: string): Promise<string[]> {
  if (content === '' || content.includes('\0')) return [];
  const source = { content, filePath: path, contentType: 'text' as const };
  const { messages } = await lintSource({ source, options: { config: CONFIG, noPhysicFilePath: true } });
  return messages.map(({ range }) => content.slice(...range));
}
