import type { Kind } from '../kind.js';

export const print: Kind = {
  guide: 'the page asked to print',
  target: 'none',
  needs: [],
  readsEvents: true,
  interpret: (draft) => ({ ...draft, not: draft.not ?? draft.expected === 'false', expected: undefined }),
  subject: () => 'printing',
  expectation: () => 'a request to print',
  look(session, check) {
    const events = session.events(check.during ?? 'action');
    const matches = events.some((one) => one.type === 'asked' && one.what === 'print');
    const since = check.during === 'load' ? 'the page loaded' : 'the last action';
    const found = matches ? 'the page opened the print dialog' : `no request to print since ${since}`;
    return Promise.resolve({ matches, final: matches, found });
  },
};
