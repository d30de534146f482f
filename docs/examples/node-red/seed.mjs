// `create` adds an empty flow and prints its id; `remove` deletes every flow whose name starts with "QA ".
import { readFileSync } from 'node:fs';

const { origins } = JSON.parse(readFileSync(process.env.QA_STORAGE_STATE, 'utf8'));
const stored = origins.flatMap(({ localStorage }) => localStorage).find(({ name }) => name === 'auth-tokens');
const headers = {
  authorization: `Bearer ${JSON.parse(stored.value).access_token}`,
  'content-type': 'application/json',
};

async function api(method, path, body) {
  const response = await fetch(new URL(path, process.env.QA_BASE_URL), {
    method,
    headers,
    ...(body && { body: JSON.stringify(body) }),
  });
  if (!response.ok) throw new Error(`${method} ${path} answered ${response.status}`);
  return response.status === 204 ? undefined : response.json();
}

if (process.argv[2] === 'create') {
  const { id } = await api('POST', '/flow', { label: 'QA draft', nodes: [] });
  console.log(JSON.stringify({ flowId: id }));
} else {
  for (const { id, type, label } of await api('GET', '/flows')) {
    if (type === 'tab' && label.startsWith('QA ')) await api('DELETE', `/flow/${id}`);
  }
}
