import { test } from 'vitest';
import { needs } from '../support/apps.js';
import { expectBatchToPass } from './batch.js';

test('the Node-RED example passes, replays with no model, and notices a regression', (context) => {
  needs('node-red', context);
  return expectBatchToPass('node-red', {
    writer: { id: 'RED-4', write: /POST.*\/flows/ },
    mayArrive: /^(POST \/flows?|DELETE \/flow\/\w+) /,
    broken: { defect: 'missing-wire', id: 'RED-2', verdicts: 'pass/replayed fail/replayed' },
  });
});

test('the DokuWiki example passes, replays with no model, and notices a regression', (context) => {
  needs('dokuwiki', context);
  return expectBatchToPass('dokuwiki', {
    writer: { id: 'WIKI-5', write: /POST.*\/doku\.php/ },
    mayArrive: /^POST .*(call=qsearch|id=scratch)/,
    broken: { defect: 'return-days', id: 'WIKI-2', verdicts: 'fail/replayed pass/replayed pass/replayed' },
  });
});
