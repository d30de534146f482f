import { type Kind, quoted, withoutEmpty } from '../kind.js';
import { matchIn, wordsExpected } from '../matching.js';

export const clipboard: Kind = {
  guide: 'expected: text that was copied',
  target: 'none',
  needs: [],
  readsEvents: true,
  interpret: withoutEmpty,
  subject: () => 'clipboard',
  expectation: (check) => (check.expected === undefined ? 'something copied' : wordsExpected(check)),
  look(session, check) {
    const { copied } = session.clipboard;
    const text = copied['text/plain'] ?? copied['text/html'];
    const others = Object.keys(copied).filter((type) => !type.startsWith('text/'));
    const matches =
      check.expected === undefined ? Boolean(text) || others.length > 0 : matchIn(text ?? '', check) !== undefined;
    return Promise.resolve({ matches, found: text ? quoted(session, text) : others.join(', ') || 'nothing' });
  },
};
