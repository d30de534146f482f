import { expect, test, vi } from 'vitest';
import { selectorOf, targetOf } from '../../src/proof/locators/selector.js';
import { serve } from '../proof/bench.js';
import { useAgent } from './agent.js';

const { agentAt, again } = useAgent();
const setting = { checkMs: 4000 };
const SAY = '<p id="log"></p><script>const say = (words) => log.append(words + " ")</script>';

async function at(routes: Parameters<typeof serve>[0], more = {}) {
  const site = await serve(routes);
  const agent = await agentAt(site.url, { ...setting, ...more });
  const call = async (tool: string, args: object = {}) => {
    const reply = await agent.call(tool, args);
    expect(reply).not.toMatch(/^(Error|Internal error)/m);
    return reply;
  };
  const holds = async (check: object) => expect(await agent.check(check)).toMatch(/^Check \d+ held/m);
  const shows = (expected: string) => holds({ kind: 'text', expected });
  const replays = async () => {
    const { criteria, steps } = await again(site.url, agent.entries, { ...setting, ...more });
    expect(criteria.get(1), steps.join('\n')).toMatchObject({ outcome: 'pass' });
    return steps;
  };
  await call('browser_navigate', { url: '/' });
  return { site, agent, call, holds, shows, replays };
}

test('the pointer takes a position, drags, scrolls, and hits what never stands still', async () => {
  const { call, shows, replays } = await at(
    {
      '/': `<style>@keyframes pulse { to { transform: scale(1.2) } } #pulse { animation: pulse .5s linear infinite alternate }</style>
        ${SAY}<canvas width="300" height="50" onclick="say('seat' + Math.floor(event.offsetX / 100))"></canvas>
        <button id="pulse" onclick="say('pulsed')">Start</button>
        <button id="sway" style="position: relative; padding: 20px" onclick="say('swayed')">Catch</button>
        <div id="card" draggable="true">Card</div>
        <div id="list" style="height: 60px; overflow: auto" onscroll="if (scrollTop >= 200) this.onscroll = say('scrolled')"><p style="height: 900px">List</p></div>
        <div style="height: 1500px"></div><div id="bin" ondragover="event.preventDefault()" ondrop="say('dropped')">Bin</div>
        <script>let left = 0; (function move() { sway.style.left = (left = (left + 1) % 5) + 'px'; requestAnimationFrame(move) })()</script>`,
    },
    { actionMs: 4000 },
  );
  await call('browser_click', { target: 'canvas', position: { x: 230, y: 10 }, element: 'The last seat' });
  await call('browser_click', { target: '#pulse' });
  await call('browser_click', { target: '#sway' });
  await call('browser_mouse_wheel', { target: '#list', deltaY: 300 });
  await call('browser_drag', { startTarget: '#card', endTarget: '#bin' });
  await shows('seat2 pulsed swayed scrolled dropped');
  expect(await replays()).toEqual(expect.arrayContaining([expect.stringMatching(/^Scroll .* 300 px down$/)]));
});

test('each attempt has a clipboard of its own, which is copied to, pasted from and checked', async () => {
  const { site, call, holds, replays } = await at({
    '/': `<button id="api" onclick="navigator.clipboard.writeText('Link 1')">Copy link</button>
      <input id="code" value="Code 2"><button id="old" onclick="code.select(); document.execCommand('copy')">Copy code</button>
      <input id="into" onpaste="say('pasted')">${SAY}`,
  });
  const other = await agentAt(site.url, { checkMs: 50 });
  await other.call('browser_navigate', { url: '/' });
  await call('browser_click', { target: '#api' });
  await holds({ kind: 'clipboard', expected: 'Link 1' });
  expect(await other.check({ kind: 'clipboard', expected: 'Link 1' })).toMatch(/FAILED.*Found: nothing/);
  await call('browser_click', { target: '#old' });
  await other.call('browser_click', { target: '#api' });
  await call('browser_click', { target: '#into' });
  await call('browser_press_key', { key: 'ControlOrMeta+v' });
  await holds({ kind: 'value', target: '#into', expected: 'Code 2' });
  await call('browser_type', { target: '#into', text: 'From elsewhere', paste: true });
  await holds({ kind: 'value', target: '#into', expected: 'From elsewhere' });
  await holds({ kind: 'text', expected: 'pasted pasted' });
  await replays();
});

test('slow typing replaces the text, and outlasts the time limit of an action', async () => {
  const slow = 'const end = Date.now() + 100; while (Date.now() < end);';
  const { call, holds } = await at({ '/': `<input value="old" onkeydown="${slow}">` }, { actionMs: 3000 });
  const text = 'a'.repeat(35);
  await call('browser_type', { target: 'input', text, slowly: true });
  await holds({ kind: 'value', target: 'input', expected: text });
});

test('slow typing that has had its time puts the rest in at once', async () => {
  const { agent, call, holds } = await at({ '/': '<input onkeydown="pressed()"><script>let keys = 0</script>' });
  const [now, text] = [Date.now, 'abcdefghij'.repeat(4)];
  let keys = 0;
  await agent.session.page.exposeFunction('pressed', () => keys++);
  // Each key takes four seconds of our clock.
  const clock = vi.spyOn(Date, 'now').mockImplementation(() => now() + keys * 4000);
  await call('browser_type', { target: 'input', text, slowly: true }).finally(() => clock.mockRestore());
  await holds({ kind: 'value', target: 'input', expected: text });
  expect(keys).toBeLessThan(text.length);
});

test('a click whose navigation is slow is taken once, and a covered one says how to show that', async () => {
  let sent = 0;
  const { agent, call, shows, replays } = await at(
    {
      '/': '<form method="post" action="/slow"><button>Send</button></form>',
      '/slow': (_request, response) => {
        sent++;
        setTimeout(() => response.end('<h1>Sent</h1><button>Pay</button><i style="position:fixed;inset:0"></i>'), 3000);
      },
    },
    { actionMs: 2000 },
  );
  await call('browser_click', { target: 'button' });
  await shows('Sent');
  await replays();
  expect(sent).toBe(2);
  expect(await agent.call('browser_click', { target: 'button' })).toMatch(/covers it.*check state "clickable"/);
});

test('the style of what shows only on hover is read before and after', async () => {
  const { call, holds, replays } = await at({
    '/': `<style>li button { opacity: 0 } li:hover button { opacity: 1 }</style><h1>Files</h1><ul><li>Notes <button>Delete</button></ul>`,
  });
  const opacity = { target: "getByRole('button')", as: 'style:opacity' };
  expect(await call('qa_read', { name: 'before', ...opacity })).toBe('before = "0"');
  await call('browser_hover', { target: 'li' });
  await holds({ kind: 'rule', expected: 'before == "0" && after == "1"', values: { after: opacity } });
  await replays();
});

test('a rule asks which of two styles or attributes is more, by their numbers', async () => {
  const { agent, holds, replays } = await at({
    '/': '<h1 style="font-size: 10px" data-size="9 kB">Files</h1><p style="font-size: 9px" aria-level="9">Notes</p>',
  });
  const values = {
    heading: { target: 'h1', as: 'style:font-size' },
    body: { target: 'p', as: 'style:font-size' },
    level: { target: 'p', as: 'attribute:aria-level' },
    file: { target: 'h1', as: 'attribute:data-size' },
  };
  await holds({ kind: 'rule', expected: 'heading > body * 1.1 && level < 10', values });
  await replays();
  const check = (expected: string) => agent.call('qa_check', { criterion: 1, kind: 'rule', expected, values });
  expect(await check('heading < body')).toContain('not true: heading 10px < body 9px');
  expect(await check('file < 10')).toContain('file is text');
  for (const mixed of ['heading > body && !(level in ["9"])', 'heading > body && !(level in [file])'])
    expect(await check(mixed)).toContain('Make two rules');
});

test('a rule on the look of something hidden shows nothing', async () => {
  const { call } = await at({ '/': '<h1>Files</h1><p style="color: red" hidden>Too large</p>' });
  await call('qa_read', { name: 'colour', target: 'p', as: 'style:color' });
  expect(await call('qa_check', { criterion: 1, kind: 'rule', expected: 'colour == "rgb(255, 0, 0)"' })).toContain(
    'shows nothing: all that it measures was hidden',
  );
});

test('a step that takes effect and then throws is recorded', async () => {
  const { agent, call, holds, shows, replays } = await at({
    '/': `<input type="checkbox" id="late" onclick="setTimeout(() => (checked = true), 700); return false">
      <input type="checkbox" id="locked" onclick="say('Locked'); return false">
      <button onclick="window.open('/edit', 'edit', 'width=400,height=300')">Edit</button>${SAY}
      <script>onmessage = ({ data }) => say(data)</script>`,
    '/edit': `<button id="ask" onclick="if (confirm('Sure?')) { opener.postMessage('Discarded'); window.close() }">Discard</button>
      <button id="close" onmousedown="opener.postMessage('Closed'); window.close()">Close</button>`,
  });
  const tick = (target: string) => ({ fields: [{ name: 'A box', target, type: 'checkbox', value: 'true' }] });
  await call('browser_fill_form', tick('#late'));
  await holds({ kind: 'state', target: '#late', expected: 'checked' });
  expect(await agent.call('browser_fill_form', tick('#locked'))).toContain('It was clicked, and did not change.');
  for (const target of ['#ask', '#close']) {
    await call('browser_click', { target: 'text=Edit' });
    await call('browser_tabs', { action: 'select', index: 1 });
    await call('browser_click', { target });
    if (target === '#ask') await call('browser_handle_dialog', { accept: true });
  }
  await shows('Locked Discarded Closed');
  await replays();
});

test('an unknown argument is an error, and the agent is told of a denied permission', async () => {
  const { agent, call, shows } = await at({
    '/': `<button onclick="navigator.geolocation.getCurrentPosition(() => say('Near'), () => say('Nowhere'))">Find</button>${SAY}`,
  });
  expect(await agent.call('browser_click', { target: 'button', force: true })).toMatch(
    /no argument force\. There are: target, position/,
  );
  const fields = [{ target: 'input', type: 'textbox', value: '', slowly: true }];
  expect(await agent.call('browser_fill_form', { fields })).toContain('no argument fields.0.slowly');
  expect(agent.entries).toHaveLength(1);
  const replies = [
    await call('browser_click', { target: 'button' }),
    await call('browser_wait_for', { text: 'Nowhere' }),
  ];
  expect(replies.join()).toMatch(/permission for geolocation, which was denied.*ticket sets `geolocation`/);
  await shows('Nowhere');
});

test('selectors of different sorts can be chained', async () => {
  expect(targetOf("getByRole('row') >> nth=3")).toEqual([{ role: 'row', nth: 3 }]);
  expect(targetOf("ul >> getByText('a >> b', { exact: true })")).toEqual([{ css: 'ul' }, { text: 'a >> b' }]);
  expect(targetOf('*css=li >> text=Tea')).toEqual([{ selector: '*css=li >> text=Tea' }]);
  expect(() => selectorOf('getByRole( >> nth=1')).toThrow('not a valid target');

  const { call, holds, replays } = await at({
    '/': `<ul aria-label="Drinks"><li><button>Tea</button><li><button onclick="say('Coffee chosen')">Coffee</button></ul>${SAY}`,
  });
  const list = /list "Drinks" \[ref=(\w+)/.exec(await call('browser_snapshot'))![1]!;
  for (const target of ["getByRole('button') >> nth=1", `${list} >> li:has-text("Coffee") >> getByRole('button')`]) {
    for (const tool of ['browser_click', 'browser_take_screenshot']) await call(tool, { target });
    for (const tool of ['qa_inspect', 'browser_snapshot']) expect(await call(tool, { target })).toContain('Coffee');
    await holds({ kind: 'state', target, expected: 'enabled' });
  }
  await holds({ kind: 'count', target: `${list} >> li`, expected: 2 });
  await holds({ kind: 'text', expected: 'Coffee chosen Coffee chosen' });
  await replays();
});

test('a click outlasts a toast over its target, also one that stays while the pointer is on it', async () => {
  const site = await serve({
    '/': `<p id=sent></p><button style="margin-top: 2000px" onclick="sent.append('.'); toast.hidden = false; scrollTo(0, 0)">Send</button>
      <div id=toast role=status hidden style="position: fixed; inset: 100px 50% 0 0; background: #eee"
        onmouseleave="setTimeout(() => (this.hidden = true), 3500)">Try again</div>`,
  });
  const { call, entries } = await agentAt(site.url, { actionMs: 3000 });
  const steps = [
    ['navigate', '/'],
    ['click', 'button'],
    ['click', 'button'],
    ['text', '#sent', '..', { exact: true }],
  ];
  expect(await call('qa_case', { criterion: 1, title: 'Twice', steps })).toContain('Check 1 held');
  expect((await again(site.url, entries, { actionMs: 3000 })).outcomes).toEqual(['pass']);
});
