// Test data for tickets that change orders.
//   node .qa/seed.js create <label>   makes a draft order and prints its variables
//   node .qa/seed.js remove <label>   deletes every draft order whose name starts with the label
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';

const [action, label] = process.argv.slice(2);
if (!['create', 'remove'].includes(action) || !label) throw new Error('Usage: seed.js create|remove <label>');

const state = readFileSync(process.env.QA_STORAGE_STATE, 'utf8');
const cookie = JSON.parse(state)
  .cookies.map(({ name, value }) => `${name}=${value}`)
  .join('; ');
// The shop can also keep its login in the page's storage, where cookies alone would not do.
const [token] = /shop_at_\w+/.exec(state) ?? [];

async function api(method, path, body) {
  const response = await fetch(new URL(path, process.env.QA_BASE_URL), {
    method,
    headers: { cookie, 'content-type': 'application/json', ...(token && { 'x-script-token': token }) },
    ...(body && { body: JSON.stringify(body) }),
  });
  if (!response.ok) throw new Error(`${method} ${path} answered ${response.status}`);
  return response.json();
}

if (action === 'create') {
  const order = await api('POST', '/api/orders', { name: `${label} ${randomUUID().slice(0, 8)}` });
  console.log(JSON.stringify({ orderId: String(order.id), orderName: order.name }));
} else {
  const drafts = await api('GET', '/api/orders?status=Draft');
  for (const { id, name } of drafts) if (name.startsWith(`${label} `)) await api('DELETE', `/api/orders/${id}`);
}
