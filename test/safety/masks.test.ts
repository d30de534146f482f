import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { useGateway } from '../gateway/setup.js';

const { sit, redactor } = useGateway();

/** Each way to show the password, in red. Nothing else on the page is red but the control. */
const SHOWN = {
  plain: 'Quokka-Zebra-77',
  'in capitals': '<span style="text-transform: uppercase">Quokka-Zebra-77</span>',
  highlighted: 'Quokka-<mark style="color: red">Zeb</mark>ra-77',
  both: '<span style="text-transform: uppercase">Your key: Quo<mark style="color: red">kka-Z</mark>ebra-77</span>',
  'in a field': '<input style="color: red; text-transform: uppercase" value="QUOKKA-ZEBRA-77">',
  'beyond its box': '<div style="width: 20px; white-space: nowrap">Quokka-<b>Zeb</b>ra-77</div>',
  control: 'Nothing to hide',
};

test('a screenshot covers a password however the page dresses it', async () => {
  redactor.add('Quokka-Zebra-77');
  const { gateway, call } = await sit({ '/': '<h1>Account</h1><p style="color: red; font: bold 40px sans-serif">' });
  const visible = [];
  for (const [name, html] of Object.entries(SHOWN)) {
    await gateway.page.locator('p').evaluate((element, inner) => void (element.innerHTML = inner), html);
    await call('browser_take_screenshot');
    const picture = readFileSync(gateway.evidence.screenshots.at(-1)!, 'base64');
    const red = await gateway.page.evaluate(async (data) => {
      const image = await createImageBitmap(new Blob([Uint8Array.from(atob(data), (one) => one.charCodeAt(0))]));
      const canvas = new OffscreenCanvas(image.width, image.height).getContext('2d')!;
      canvas.drawImage(image, 0, 0);
      const pixels = canvas.getImageData(0, 0, image.width, image.height).data;
      return pixels.some((value, at) => at % 4 === 0 && value > 180 && pixels[at + 1]! < 90);
    }, picture);
    if (red) visible.push(name);
  }
  expect(visible).toEqual(['control']);
});
