import { expect, test } from 'vitest';
import { useGateway } from './setup.js';

const { sit } = useGateway();

test('a page that never answers ends the job, and takes no further call', async () => {
  // A synchronous request holds the page as an endless loop does, and needs no processor.
  const freeze = "const request = new XMLHttpRequest(); request.open('GET', '/never', false); request.send()";
  const { gateway, call } = await sit(
    { '/': '<h1>Shelf</h1>', '/never': () => {} },
    { timeouts: { actionMs: 5000, navigationMs: 1000, checkMs: 600 } },
  );
  gateway.page.evaluate(freeze).catch(() => {});
  expect(await call('qa_inspect', { target: 'h1' })).toContain('The page stopped responding.');
  expect(gateway.exhausted.reason).toBe('The page stopped responding.');
  expect(await call('browser_navigate', { url: '/' })).toContain('The page stopped responding.');
});
