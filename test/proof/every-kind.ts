import type { bench, Route } from './bench.js';

/** One page with something for every kind of check. With `broken`, each of those things is wrong. */
export function everyKind(broken: boolean): Record<string, Route> {
  const either = <T>(right: T, wrong: T) => (broken ? wrong : right);
  const rows = [
    ['Ada', '9,50 €', 'Open'],
    ['Grace', either('19,90 €', '119,90 €'), either('Paid', 'Open')],
    ['Linus', '100,00 €', 'Open'],
    ...either([], [['Ken', '200,00 €', 'Open']]),
  ];
  return {
    '/': `<title>${either('Orders', 'Untitled')}</title>
      <h1>Orders</h1><p id="sum">${either(3, 13)} items</p>
      <button ${either('', 'hidden')}>Rename</button> <button ${either('disabled', '')}>Archive</button>
      <a href="${either('/help', '/helpdesk')}" style="color: ${either('#c00', '#0c0')}">Help</a>
      <button id="close" aria-label="${either('Close', 'Cross')}">×</button>
      <label>City <input value="${either('Oslo', 'Osl')}"></label>
      <div id="first" style="width: ${either(120, 124)}px">A</div><div id="second" style="margin-left: ${either(0, 3)}px">B</div>
      <table><thead><tr><th>Name<th>Total<th>Status</thead>${rows.map((row) => `<tr><td>${row.join('<td>')}`).join('')}</table>
      <iframe title="Preview" srcdoc="<p class=state>${either('Draft', 'Sent')}</p>"></iframe>
      <button onclick="save()">Save</button> <a href="/file" download>Export</a>
      <button onclick="navigator.clipboard.writeText('${either('Order 7', 'undefined')}')">Copy</button>
      <button onclick="${either('print()', '')}">Print</button>
      <aside style="position: fixed; right: 0; top: 0">New look <button onclick="parentNode.remove()">Got it</button></aside>
      <button onclick="confirm('${either('Really delete?', 'Sure?')}')">Delete</button>
      <script>
        ${either('', 'console.error("boom");')}
        async function save() {
          const { ok } = await fetch('/api/save');
          history.pushState(0, '', ok ? '/?saved=yes' : '/?saved=no');
          const toast = Object.assign(document.createElement('div'), { role: ok ? 'status' : 'alert' });
          toast.textContent = ok ? 'Order saved' : 'It went wrong';
          document.body.append(toast);
          setTimeout(() => toast.remove(), 300);
        }
      </script>`,
    '/api/save': (_request, response) => void response.writeHead(either(200, 409)).end(),
    '/file': (_request, response) => {
      response.setHeader('content-disposition', 'attachment; filename=orders.csv');
      response.end(`name,count,total\nGrace,2,${either('19.90', '119.90')}\n`);
    },
  };
}

/** Checks each of them as an agent would, one criterion for each check, and gives the results. */
export async function checkEveryKind(agent: Awaited<ReturnType<ReturnType<typeof bench>['live']>>) {
  const results: Awaited<ReturnType<typeof agent.check>>[] = [];
  const check = async (request: Parameters<typeof agent.check>[0]) =>
    results.push(await agent.check({ ...request, criterion: results.length + 1 }));
  await agent.goto('/');
  await check({ kind: 'console' });
  await check({ kind: 'title', expected: 'Orders' });
  await check({ kind: 'visible', target: "getByRole('button', { name: 'Rename' })" });
  await check({ kind: 'text', expected: '3 items' });
  await check({ kind: 'text', target: 'tr:nth-child(2) td:nth-child(3)', expected: 'Paid' });
  await check({ kind: 'text', target: "frameLocator('iframe').locator('p')", expected: 'Draft' });
  await check({ kind: 'value', target: await agent.ref('textbox "City"'), expected: 'Oslo' });
  await check({ kind: 'count', target: await agent.ref('table'), expected: 3 });
  await check({ kind: 'state', target: await agent.ref('"Archive"'), expected: 'disabled' });
  await check({ kind: 'attribute', target: await agent.ref('"Help"'), name: 'href', expected: '/help' });
  await check({ kind: 'style', target: await agent.ref('"Help"'), name: 'color', expected: 'hsl(0 100% 40%)' });
  await check({ kind: 'accessible', target: '#close', expected: 'Close' });
  await check({ kind: 'size', target: '#first', name: 'width', expected: 120 });
  await check({ kind: 'aligned', target: '#first', other: '#second', expected: 'left' });
  await check({ kind: 'order', target: await agent.ref('table'), name: 'Total', expected: 'ascending' });
  await check({ kind: 'control', expected: ['Retitle', 'rename'] });
  await agent.step({ action: 'read', name: 'said', target: [{ css: '#sum' }], as: 'number' });
  const totals = { target: 'table', column: 'Total', as: 'number', all: true };
  await check({ kind: 'rule', expected: 'said == size(totals) && sum(totals) == 129.40', values: { totals } });
  await agent.click('text=Got it');
  await agent.step({ action: 'scroll', y: 100 });
  await agent.click('text=Copy');
  await check({ kind: 'clipboard', expected: 'Order 7' });
  await agent.click('text=Print');
  await check({ kind: 'print' });
  await agent.click('text=Save');
  await check({ kind: 'request', name: 'GET /api/save', expected: '2xx' });
  await check({ kind: 'url', expected: '/?saved=yes' });
  await check({ kind: 'visible', target: "getByRole('alert')", not: true });
  await check({ kind: 'text', target: "getByRole('status')", expected: 'Order saved' });
  await agent.click('text=Export');
  await check({ kind: 'download', name: '*.csv', expected: '19.90' });
  await agent.click('text=Delete');
  await check({ kind: 'dialog', expected: 'Really delete?' });
  await agent.step({ action: 'dialog', accept: false });
  return results;
}
