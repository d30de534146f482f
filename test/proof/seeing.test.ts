import { strToU8, zipSync } from 'fflate';
import { expect, test, vi } from 'vitest';
import { lookAt } from '../../src/onboard/markers.js';
import { bench, type Route, serve } from './bench.js';

const { live } = bench();

/** One tab, in which a test shows one page after another. */
async function tab(routes: Record<string, Route> = {}, checkMs = 30) {
  let html = '';
  const site = await serve({ '/': () => html, ...routes });
  const agent = await live(site.url, { checkMs });
  type Request = Parameters<typeof agent.check>[0];
  const result = async (request: Request) => (await agent.check(request)).result;
  return {
    ...agent,
    result,
    outcome: async (request: Request) => (await result(request)).outcome,
    show: (page: string) => ((html = page), agent.goto('/')),
  };
}

const X = '<span id="x">Winter sale</span>';
const TALL = '<div style="height:3000px"></div>';
const SHEET = 'position:fixed;inset:0';

const UNSEEN = {
  'another slide': `<div style="width:300px;overflow:hidden;display:flex"><p style="flex:0 0 300px">Summer<p style="flex:0 0 300px">${X}</div>`,
  'a slide gone by': `<div style="margin-left:400px;width:300px;overflow:hidden"><p style="translate:-300px">${X}</div>`,
  'above the page': `<p style="position:absolute;top:-1000em">${X}`,
  'beside the page': `<p style="position:absolute;left:9999px">${X}`,
  'moved off': `<p style="transform:translateX(-200vw)">${X}`,
  'below a page that does not scroll': `<style>html{overflow:hidden}</style><p style="position:absolute;top:200vh">${X}`,
  'under a splash screen': `${X}<div style="${SHEET};background:#fff"></div>`,
  'far down under one that lets clicks through': `<div style="${SHEET};pointer-events:none"><div style="height:100%;background:#fff"></div></div>${TALL}${X}`,
  'under a generated one': `<style>body::after{content:'';${SHEET};background:#000}</style>${X}`,
  'under a patch': `${TALL}<p style="position:relative">${X}<i style="position:absolute;inset:-2px;background:#000"></i>`,
  'under a footer at the very end': `${TALL}${X}<div style="position:fixed;inset:auto 0 0;height:99px;background:#000"></div>`,
  'behind a native modal': `${X}<dialog id="d">Sure?</dialog><script>d.showModal()</script>`,
  'behind a backdrop': `${X}<div style="${SHEET};background:#0008"></div><div style="position:fixed;top:50%">Sure?</div>`,
  'on the back of a card': `<p style="backface-visibility:hidden;transform:rotateY(180deg)">${X}`,
};

const SEEN = {
  'far down a scroller': `<div style="height:99px;overflow:auto">${TALL}${X}</div>`,
  'far up a chat': `<div style="height:99px;overflow:auto;display:flex;flex-direction:column-reverse"><div>${X}${TALL}</div></div>`,
  'far along a right-to-left scroller': `<div dir="rtl" style="overflow:auto"><p style="margin-right:3000px;width:200px">${X}</div>`,
  'in a scroller that a script drives': `<div id="s" style="height:99px;overflow:hidden">${TALL}${X}</div><script>s.addEventListener('wheel', () => {})</script>`,
  'out of a clipping box': `<div style="height:9px;overflow:hidden"><p style="position:absolute;top:200px">${X}</div>`,
  'scrolled under a header': `<div style="position:fixed;inset:0 0 auto;height:90px;background:#000"></div><p style="margin-top:200px">${X}${TALL}<script>scrollTo(0, 180)</script>`,
  'under a cookie banner': `<p style="margin-top:650px">${X}${TALL}<div role="dialog" aria-modal="true" style="position:fixed;inset:auto 0 0;height:200px;background:#000">OK</div>`,
  'scrolled under a sticky one': `<div style="position:sticky;top:0;height:90px"><i style="position:absolute;inset:0;background:#000"></i></div><p>${X}${TALL}<script>scrollTo(0, 150)</script>`,
  'under a clear layer': `${X}<div style="${SHEET}"></div>`,
  'over a background': `<div style="${SHEET};background:#eee;z-index:-1"></div>${X}`,
  'over an earlier layer': `<div style="${SHEET};background:#eee"></div><p style="position:relative">${X}`,
  'in a modal': `<div style="${SHEET};background:#0008;z-index:1"></div><p style="position:fixed;z-index:2;background:#fff">${X}`,
  'shortened by an ellipsis': `<p style="width:40px;overflow:hidden;white-space:nowrap;text-overflow:ellipsis">${X}`,
};

test('visible means that a user can see it, after scrolling if need be', async () => {
  const { show, session, outcome, result } = await tab();
  for (const [pages, wanted] of [[UNSEEN, false] as const, [SEEN, true] as const]) {
    for (const [name, page] of Object.entries(pages)) {
      await session.page.setContent(`<!doctype html><h1>Offers</h1>${page}`);
      const seen = await session.page.evaluate(() => [
        __qa.isSeen(document.getElementById('x')!),
        __qa.seenText(document.body).includes('Winter sale'),
      ]);
      expect.soft(seen, name).toEqual([wanted, wanted]);
    }
  }
  await show(UNSEEN['another slide']);
  expect(await result({ kind: 'visible', target: '#x' })).toMatchObject({ outcome: 'failed', found: 'cut off' });
  expect(await outcome({ kind: 'text', expected: 'Winter sale' })).toBe('failed');
  expect(await outcome({ kind: 'count', target: 'p', expected: 1 })).toBe('held');
  expect(await outcome({ kind: 'state', target: '#x', expected: 'inViewport' })).toBe('failed');
  await show(SEEN['far down a scroller']);
  expect((await result({ kind: 'visible', target: '#x' })).found).toMatch(/^span "Winter sale", \d+×\d+ px at 8,3008$/);
  expect(await outcome({ kind: 'state', target: '#x', expected: 'inViewport' })).toBe('failed');
  await show(
    `<p style="width:200px;line-height:20px;height:40px;overflow:hidden">Once ${'upon a time '.repeat(30)}the end`,
  );
  expect(await outcome({ kind: 'text', expected: 'Once upon' })).toBe('held');
  expect(await outcome({ kind: 'text', expected: 'the end' })).toBe('failed');
});

test('what is behind a modal is neither there nor gone', async () => {
  const { show, outcome } = await tab();
  await show(UNSEEN['behind a native modal']);
  expect(await outcome({ kind: 'text', expected: 'Winter sale' })).toBe('failed');
  expect(await outcome({ kind: 'text', expected: 'Winter sale', not: true })).toBe('unknown');
  expect(await outcome({ kind: 'visible', target: '#x', not: true })).toBe('unknown');
  expect(await outcome({ kind: 'count', target: '#x', expected: 0 })).toBe('unknown');
  expect(await outcome({ kind: 'text', target: 'dialog', expected: 'Winter sale', not: true })).toBe('held');
});

test('a value is what the control shows', async () => {
  const { show, outcome, click, session } = await tab();
  const select = (id: string, shown: string) =>
    `<div style="border:1px solid"><div>${shown}<div><input id="${id}" role="combobox" autocomplete="new-password" style="border:0"></div></div><b>×</b></div>`;
  await show(`${select('chosen', '<div>Norway</div>')}${select('none', '<div class="placeholder">Select…</div>')}
    <p>Town <input id="plain" role="combobox"></p>
    <div><button role="combobox">Large</button><input id="behind" value="small" style="opacity:0"></div>
    <p role="slider" aria-valuenow="2" aria-valuetext="Medium">o</p><button role="switch" aria-checked="true">Mail</button>
    <textarea>one\ntwo</textarea><form><input id="mail" required><button id="send">Send</button></form>`);
  const cases = [
    ['#chosen', 'Norway', ''],
    ['#none', '', 'Select…'],
    ['#plain', '', 'Town'],
    ['#behind', 'Large', 'small'],
    ['[role=slider]', 'Medium', 'Large'],
    ['[role=switch]', 'on', 'off'],
    ['textarea', 'one\ntwo', 'one two'],
  ];
  for (const [target, right, wrong] of cases) {
    expect.soft(await outcome({ kind: 'value', target, expected: right }), target).toBe('held');
    expect.soft(await outcome({ kind: 'value', target, expected: wrong }), target).toBe('failed');
  }
  expect(await outcome({ kind: 'state', target: '#chosen', expected: 'empty' })).toBe('failed');

  const message = await session.page.locator('#mail').evaluate((field: HTMLInputElement) => {
    field.focus();
    field.checkValidity();
    return field.validationMessage;
  });
  expect(await outcome({ kind: 'text', expected: message })).toBe('failed');
  await click('#send');
  await expect.poll(() => [...session.transients.values()].map(({ text }) => text)).toContain(message);
  expect(await session.news()).toEqual([expect.stringContaining(message)]);
  expect(await outcome({ kind: 'text', expected: message })).toBe('held');
  expect(await outcome({ kind: 'text', target: '#mail', expected: message })).toBe('held');
});

/** Ten seconds of silence. */
function wave(): Buffer {
  const file = Buffer.alloc(80_044, 128);
  file.write('RIFF\0\0\0\0WAVEfmt \x10\0\0\0\x01\0\x01\0\x40\x1f\0\0\x40\x1f\0\0\x01\0\x08\0data', 'latin1');
  file.writeUInt32LE(file.length - 8, 4);
  file.writeUInt32LE(file.length - 44, 40);
  return file;
}

test('players, canvases, colour families and sideways scrolling can be told', async () => {
  const { show, outcome, click, session } = await tab({
    '/tone.wav': (_request, response) => void response.setHeader('content-type', 'audio/wav').end(wave()),
  });
  await show(`<audio id="good" src="/tone.wav" loop></audio><audio id="bad" src="/none.wav"></audio><button onclick="good.play()">Play</button>
    <canvas id="chart"></canvas><canvas id="white"></canvas><p id="error" style="color:#dc2626;background:#f0fdf4">No</p>
    <script>chart.getContext('2d').fillRect(5, 5, 9, 9); const pen = white.getContext('2d'); pen.fillStyle = '#fff'; pen.fillRect(0, 0, 300, 150)</script>`);
  await session.page.waitForFunction('good.readyState > 0 && bad.error');
  const is = (target: string, expected: string) => outcome({ kind: 'state', target, expected });
  expect([await is('#good', 'playable'), await is('#bad', 'playable')]).toEqual(['held', 'failed']);
  expect(await is('#good', 'playing')).toBe('failed');
  await click('button');
  await session.page.waitForFunction('good.currentTime > 0');
  expect(await is('#good', 'playing')).toBe('held');
  expect([await is('#chart', 'painted'), await is('#white', 'painted')]).toEqual(['held', 'failed']);

  const has = (name: string, expected: string, exact?: boolean) =>
    outcome({ kind: 'style', target: '#error', name, expected, exact });
  expect([await has('color', 'red'), await has('background', 'green')]).toEqual(['held', 'held']);
  expect([await has('color', 'orange'), await has('color', 'red', true)]).toEqual(['failed', 'failed']);

  expect(await is('html', 'scrollsSideways')).toBe('failed');
  await show('<p style="width:2000px">Wide');
  expect(await is('html', 'scrollsSideways')).toBe('held');
});

test('order follows the screen', async () => {
  const { show, result, outcome } = await tab();
  const ascending = () => outcome({ kind: 'order', target: 'li', expected: 'ascending' });
  await show('<ul style="display:flex;flex-direction:column"><li>10<li>20<li style="order:-1">30</ul>');
  expect(await ascending()).toBe('failed');
  expect((await result({ kind: 'order', target: 'li', expected: ['30', '20'] })).found).toBe(
    '"30", "10", "20"; the list has 1 more than the 2 named',
  );
  for (const layout of ['columns:2', 'display:flex;direction:rtl', 'display:grid;grid:auto/1fr 1fr']) {
    await show(`<ul style="${layout}"><li>1<li>2<li>3<li>4</ul>`);
    expect(await ascending(), layout).toBe('held');
  }
});

test('a virtualised or endless list is not judged by its rendered rows', async () => {
  const { show, result, outcome, session } = await tab();
  await show(`<div id="box" style="height:300px;overflow:auto"><ul id="rows" style="position:relative;margin:0;height:1800px"></ul></div>
    <script>(box.onscroll = () => {
      const all = Array.from({ length: 60 }, (_, at) => '<li style="position:absolute;top:' + at * 30 + 'px">Part ' + (at === 50 ? 7 : at));
      const first = Math.floor(box.scrollTop / 30);
      rows.innerHTML = all.slice(first, first + 12).join('');
    })()</script>`);
  expect(await outcome({ kind: 'text', expected: 'Part 45', not: true })).toBe('failed');
  expect(await outcome({ kind: 'visible', target: "getByText('Part 59')" })).toBe('held');
  expect(await outcome({ kind: 'text', target: '#box', expected: 'Part 50', not: true })).toBe('held');
  expect((await result({ kind: 'count', target: 'li', expected: 12 })).found).toBe('60');
  expect(await outcome({ kind: 'order', target: 'li', expected: 'ascending' })).toBe('failed');
  expect(await session.page.evaluate('box.scrollTop')).toBe(0);

  const feed = (most: number) => `<ul id="rows"></ul><script>
    const more = () => { for (let n = 0; n < 8 && rows.children.length < ${most}; n++) rows.innerHTML += '<li style="height:100px">Post ' + rows.children.length };
    more(); onscroll = () => scrollY + innerHeight > document.body.scrollHeight - 50 && more()</script>`;
  await show(feed(30));
  expect(await outcome({ kind: 'count', target: 'li', expected: 30 })).toBe('held');
  await show(feed(Infinity));
  expect(await result({ kind: 'text', expected: 'Spam', not: true })).toMatchObject({
    outcome: 'unknown',
    found: expect.stringContaining('no end'),
  });
});

test('an absence needs evidence that the right page has loaded', async () => {
  const { show, result, click } = await tab({
    '/stream': () => undefined,
    '/silent': (_request, response) => response.setHeader('content-type', 'text/event-stream').flushHeaders(),
    '/rows': (_request, response) => response.setHeader('content-type', 'application/x-ndjson').flushHeaders(),
  });
  const absent = () => result({ kind: 'text', expected: 'Acme', not: true });
  const NAV = '<ol style="position:fixed"></ol><nav><ul><li>Shop<li><a href="/a">Orders</a></ul></nav>';
  const ROWS = '<table><tr><td>Lorry 1<td>Loading<tr><td>Lorry 2<td>Parked</table>';
  for (const heading of ['Something went wrong', 'Page introuvable', 'Sivua ei löytynyt', 'エラーが発生しました']) {
    await show(`${NAV}<h1>${heading}</h1><p>Yritä uudelleen.</p><button>OK</button><ul><li><a href="/a">Koti</a></ul>`);
    expect((await absent()).vacuous, heading).toBeDefined();
  }
  const STREAM = '<script>fetch("/stream")</script>';
  for (const page of [
    `<ul></ul>${STREAM}`,
    '<ul></ul><script>fetch("/rows")</script>',
    '<ul></ul><p>Ładowanie…</p>',
    '<ul></ul><p>Orders<div role="progressbar"><svg width="9" height="9"></svg></div>',
    '<table><tr><td>Loading</table>',
    '<ul></ul><script>new EventSource("/silent")</script>',
    `<ul></ul><div role="progressbar"><div id="bar" style="height:4px;background:green"></div></div>
      <script>let n = 0; setInterval(() => (bar.style.width = (++n % 100) + '%'), 300)</script>`,
  ]) {
    await show(`<h1>Orders</h1>${page}`);
    expect((await absent()).outcome, page).toBe('unknown');
  }
  const right = [
    ROWS,
    ROWS + STREAM,
    `${ROWS}<script>new EventSource('/silent')</script>`,
    '<ul></ul><p>None yet',
    '<ul></ul><p>None yet<div role="progressbar"><div style="height:4px;width:30%;background:green"></div></div>',
    '<div class="card">Bolt</div><div class="card">Nut</div>',
  ];
  for (const page of right) {
    await show(`${NAV}<h1>Orders</h1>${page}`);
    const { outcome, vacuous } = await absent();
    expect([outcome, vacuous], page).toEqual(['held', undefined]);
  }
  await show('<h1>Orders</h1><p id="name">Acme</p><button onclick="this.previousSibling.remove()">Delete</button>');
  await click('button');
  expect(await absent()).not.toHaveProperty('vacuous');
});

test('an absence waits for what an event stream brings', async () => {
  const events: Route = (_request, response) => {
    response.setHeader('content-type', 'text/event-stream').write('data: hello\n\n');
    setTimeout(() => response.write('event: row\ndata: Acme\n\n'), 1200);
  };
  const { show, outcome } = await tab({ '/events': events }, 4000);
  await show(`<h1>Orders</h1><ul id="rows"></ul>
    <script>new EventSource('/events').addEventListener('row', ({ data }) => (rows.innerHTML = '<li>' + data))</script>`);
  expect(await outcome({ kind: 'text', expected: 'Acme', not: true })).toBe('failed');
});

test('an absence does not hold if the thing comes between the look and the question whether the page is ready', async () => {
  const { show, outcome, session } = await tab({}, 4000);
  await show('<h1>Orders</h1><ul id="rows"><li>Globex</ul>');
  const evaluate = session.page.evaluate.bind(session.page) as (...given: unknown[]) => Promise<unknown>;
  vi.spyOn(session.page, 'evaluate').mockImplementation(async (...given) => {
    if (String(given[0]).includes('pageState')) await evaluate("rows.innerHTML = '<li>Globex<li>Acme'");
    return evaluate(...given);
  });
  expect(await outcome({ kind: 'text', expected: 'Acme', not: true })).toBe('failed');
});

test('a screen that thanks the user and moves on is not taken for absent; a row that is slow to go is', async () => {
  const { show, click, result, outcome } = await tab({}, 4000);
  await show(`<h1>Posts</h1><main id="out"></main><p id="row">Acme</p>
    <button id="send" onclick="out.innerHTML = '<h2>Post published</h2>'; setTimeout(() => (out.innerHTML = '<p>All posts</p>'), 1500)">Send</button>
    <button id="drop" onclick="row.className = 'going'; setTimeout(() => (row.outerHTML = '<p>Empty</p>'), 1500)">Drop</button>`);
  await click('#send');
  const absent = { kind: 'text', expected: 'Post published', not: true } as const;
  expect(await result(absent)).toMatchObject({
    outcome: 'unknown',
    found: expect.stringContaining('showed for a while'),
  });
  expect(await outcome({ kind: 'visible', target: 'h2', not: true })).toBe('unknown');
  expect(await outcome({ kind: 'count', target: 'h2', expected: 0 })).toBe('unknown');
  expect([await outcome({ ...absent, during: 'action' }), await outcome({ ...absent, during: 'now' })]).toEqual([
    'failed',
    'held',
  ]);
  await click('#drop');
  expect(await outcome({ kind: 'text', expected: 'Acme', not: true })).toBe('held');
});

test('a check that held says where, and a control can be checked to take a click', async () => {
  const { show, result, session } = await tab();
  await show(`<nav aria-label="Shop"><a href="/">Winter sale</a></nav>
    <table><caption>Orders</caption><tr><td>Acme<td><input value="3"></table>${TALL}<button id="far">Far</button>
    <p style="position:relative"><button id="pay">Pay</button><i class="veil" style="position:absolute;inset:0"></i>`);
  expect((await result({ kind: 'text', expected: 'Winter sale' })).where).toBe('a in nav "Shop", on /');
  expect((await result({ kind: 'value', target: 'input', expected: '3' })).where).toBe('input in table "Orders", on /');
  expect((await result({ kind: 'count', target: 'tr', expected: 1 })).where).toBe('tr in table "Orders", on /');
  expect(await result({ kind: 'state', target: '#far', expected: 'clickable' })).toMatchObject({ outcome: 'held' });
  expect(await result({ kind: 'state', target: '#pay', expected: 'clickable' })).toMatchObject({
    outcome: 'failed',
    found: 'not clickable: covered by i.veil',
  });
  expect(await session.page.evaluate('scrollY')).toBe(0);
});

test('a download is read as a workbook or a PDF', async () => {
  const parts = {
    'xl/workbook.xml': '<workbook xmlns:r="r"><sheets><sheet name="Orders" sheetId="1" r:id="a"/></sheets></workbook>',
    'xl/_rels/workbook.xml.rels': `<Relationships><Relationship Id="a" Target="worksheets/sheet1.xml"
      Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/worksheet"/></Relationships>`,
    'xl/worksheets/sheet1.xml':
      '<worksheet><sheetData><row r="1"><c r="A1" t="inlineStr"><is><t>Acme</t></is></c><c r="B1"><v>12</v></c></row></sheetData></worksheet>',
  };
  const files = {
    'a.xlsx': zipSync(Object.fromEntries(Object.entries(parts).map(([name, xml]) => [name, strToU8(xml)]))),
    'b.pdf': `%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj
3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 300 99]/Contents 4 0 R/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>endobj
4 0 obj<</Length 33>>stream\nBT /F 9 Tf 9 9 Td (Acme 12) Tj ET\nendstream endobj\ntrailer<</Root 1 0 R>>`,
    'c.pdf': 'Acme 12 could not be exported',
  };
  const { show, click, outcome } = await tab(
    {
      '*': (request, response) =>
        void response
          .setHeader('content-type', 'application/octet-stream')
          .end(files[request.url!.slice(1) as 'c.pdf']),
    },
    5000,
  );
  await show(
    Object.keys(files)
      .map((name) => `<a download href="/${name}">${name}</a> `)
      .join(''),
  );
  const outcomes = [];
  for (const name of Object.keys(files)) {
    await click(`text=${name}`);
    for (const expected of ['Acme 12', 'Acme 1']) outcomes.push(await outcome({ kind: 'download', name, expected }));
  }
  expect(outcomes).toEqual(['held', 'failed', 'held', 'failed', 'failed', 'failed']);
});

test('the example ticket quotes only what a user can see', async () => {
  const { show, session } = await tab();
  await show(
    '<h1>Dashboard</h1><p>Howdy, <b>admin</b></p><a href="#out" style="position:absolute;top:-1000em">Log Out</a>',
  );
  expect(await lookAt(session.page)).toMatchObject({ headings: ['Dashboard'], lines: ['Dashboard', 'Howdy, admin'] });
});
