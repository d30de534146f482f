import { expect, test } from 'vitest';
import type { Entry } from '../../src/proof/recording/entry.js';
import { forksIn } from '../../src/proof/recording/forks.js';

const target = [{ css: 'button' }];
const click = { step: { action: 'click', target } } as const;
const ENTRIES: Record<string, Entry> = {
  '|': { case: { criterion: 1 } },
  G: { step: { action: 'goto', url: '/' }, asked: true },
  g: { step: { action: 'goto', url: '/' } },
  '#': { step: { action: 'goto', url: '/#/list' }, asked: true },
  '.': click,
  A: { ...click, asked: true },
  S: { ...click, stored: true },
  W: { ...click, asked: true, wrote: true },
  X: { ...click, refused: true },
  L: { ...click, asked: true, learns: { total: { url: '/*' } } },
  B: { step: { action: 'back' } },
  Z: { step: { action: 'resize', width: 400, height: 400 } },
  U: { step: { action: 'role', role: 'clerk' } },
  R: { step: { action: 'read', name: 'total', target } },
  T: { step: { action: 'type', target, text: '{{total}} {{unique}}' } },
  '?': { check: { criterion: 1, kind: 'rule', expected: 'total > 0', remembers: ['total'] } },
};

test.each([
  ['|G..|G..|G', '2-4 6-8', 'cases that only look'],
  ['|G.A.|G', '4-5', 'after the last request'],
  ['|G.S.|G', '4-5', 'after the last thing stored'],
  ['|GW..|G', '3-5', 'after a write'],
  ['|G..|G.W', '', 'not before a write'],
  ['|G..|G.X', '', 'nor before a refused one'],
  ['|g..|g', '', 'not in a recording that does not say what asks a server'],
  ['|G..|..|G', '2-7', 'not a case that goes on from the last'],
  ['|G..|#', '', 'nor one that only changes the hash'],
  ['|G..|G..|G.B', '2-4', 'nor one that goes back'],
  ['|GR.|G.|G?', '', 'nor one that needs an earlier reading'],
  ['|GL.|GT', '', 'or an id'],
  ['|GR.|GR?', '2-4', 'unless it reads that again'],
  ['|G..|GZ.|G', '2-4', 'not once the window has been changed'],
  ['|G..|G.U', '', 'not with several users'],
])('%s forks at "%s": %s', (letters, expected) => {
  const forks = forksIn(letters.split('').map((letter) => ENTRIES[letter]!));
  expect(forks.map(({ at, from }) => `${at}-${from}`).join(' ')).toBe(expected);
});
