import { expect, it } from 'vitest';
import { useGateway } from '../gateway/setup.js';

const { sit } = useGateway();

it('names each violation with its element, and checks names and the focus', async () => {
  const { call, check } = await sit({
    '/': (_request, response) =>
      response.setHeader('content-security-policy', "script-src 'none'").end(`<!doctype html><html lang="en">
        <title>Form</title>
        <form id="good"><label>City <input></label> <button aria-label="Send now">Send</button></form>
        <form id="bad"><input id="zip"><p style="color:#ccc">Faint words</p></form>
        <iframe title="Preview" src="/frame"></iframe><div id="closed" hidden><input></div>`),
    '/frame': '<html lang="en"><title>Frame</title><img id="logo" src="data:," width="40" height="40">',
    '/gone': (_request, response) => response.writeHead(404).end('<html lang="en"><title>Gone</title><p>Gone'),
  });
  expect(await check('accessible', { target: '#good' })).toMatch(/^Check 1 held/);
  const whole = await check('accessible', {});
  for (const part of ['FAILED', '(label): <input id="zip">', '(color-contrast): <p', '(image-alt): <img id="logo"'])
    expect(whole).toContain(part);
  expect(await check('accessible', { target: '#closed' })).not.toContain('held');

  expect(await check('accessible', { target: '#good button', expected: 'Send now' })).toContain('held');
  expect(await check('accessible', { target: '#zip', expected: 'Zip' })).toMatch(/FAILED.*no name/);
  await call('browser_press_key', { key: 'Tab' });
  expect(await check('state', { target: '#good input', expected: 'focused' })).toContain('held');
  expect(await check('state', { target: '#zip', expected: 'focused' })).toContain('FAILED');

  await call('browser_navigate', { url: '/gone' });
  expect(await check('accessible', {})).toContain('This check shows nothing');
});
