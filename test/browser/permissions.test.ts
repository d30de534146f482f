import { expect, test } from 'vitest';
import { callOf } from '../../src/browser/chromium/target-session.js';
import { PAGE_BINDING } from '../../src/browser/page-script.js';
import { reportDenials } from '../../src/browser/permissions.js';
import { permissions } from '../../src/project/config/permissions.js';
import { serve, useBrowser } from '../support/browser.js';

const { open } = useBrowser();

const ASK = `Promise.all([
  Notification.requestPermission().then((answer) => [answer, Notification.permission]),
  navigator.mediaDevices.getUserMedia({ video: true, audio: true }).then((stream) => stream.getTracks().length, String),
])`;

test('every permission that a ticket may list can be granted, and none is unasked', async () => {
  const site = await serve({ '/': '<h1>Call</h1>' });
  const answers = async (granted?: string[]) => {
    const { page } = await open(site.url, { emulation: { permissions: granted } });
    await page.addInitScript(callOf(reportDenials, PAGE_BINDING));
    await page.goto('/');
    return page.evaluate(ASK);
  };
  expect(await answers(permissions.element.options)).toEqual([['granted', 'granted'], 2]);
  expect(await answers()).toEqual([
    [expect.not.stringMatching('granted'), 'denied'],
    'NotAllowedError: Permission denied',
  ]);
});
