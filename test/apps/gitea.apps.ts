import { test } from 'vitest';
import { needs } from '../support/apps.js';
import { expectBatchToPass } from './batch.js';

test('the Gitea example passes, replays with no model, and notices a regression', { timeout: 400_000 }, (context) => {
  needs('gitea', context);
  return expectBatchToPass('gitea', {
    writer: { id: 'GITEA-5', write: /POST.*sandbox\/issues\/\d+\/title/ },
    mayArrive: /^POST \/maintainer\/sandbox\/issues\/(new|\d+\/(title|delete)) /,
    broken: { defect: 'description', id: 'GITEA-1', verdicts: 'fail/replayed pass/replayed' },
  });
});
