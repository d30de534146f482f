import { expect, test } from 'vitest';
import { qa } from '../support/cli.js';
import { scratch } from '../support/scratch.js';

const HOSTILE = 'It \u001b[2Jclears \u009b31m\u202e';
const files = {
  '.qa/x': '',
  'A.md': `# Cart\u0007\n## Acceptance criteria\n- ${HOSTILE}\n`,
  'B.md': '---\nrol\u001b: a\n---\n# Empty',
};

test('qa tickets shows what it could read beside the problems, with no config and no control characters', async () => {
  const { stdout, stderr, exitCode } = await qa(['tickets', 'A.md', 'B.md'], { cwd: scratch(files) });
  expect(exitCode).toBe(1);
  expect(stdout).toContain('A  Cart\\u0007\n  A.md:1 · read-only\n  1. It \\u001b[2Jclears');
  expect(stderr).toContain('B.md:1: The ticket "B" has no criteria.');
  expect(stdout + stderr).not.toMatch(/[^\P{Cc}\n]|\u202e/u);
});

test('--json keeps the text exact', async () => {
  const { stdout, exitCode } = await qa(['tickets', 'A.md', '--json'], { cwd: scratch(files) });
  expect(exitCode).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject([{ id: 'A', criteria: [HOSTILE] }]);
  expect(stdout).not.toMatch(/[^\P{Cc}\n]/u);
});
