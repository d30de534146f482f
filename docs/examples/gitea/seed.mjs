// `create` opens an issue in the sandbox repository and prints its path; `remove` deletes the open issues there.
// Gitea's API takes no session cookie, so this posts the forms that its pages do.
import { readFileSync } from 'node:fs';

const ISSUES = '/maintainer/sandbox/issues';
const { cookies } = JSON.parse(readFileSync(process.env.QA_STORAGE_STATE, 'utf8'));
const cookie = cookies.map(({ name, value }) => `${name}=${value}`).join('; ');

async function send(path, form) {
  const response = await fetch(new URL(path, process.env.QA_BASE_URL), {
    headers: { cookie },
    ...(form && { method: 'POST', body: new URLSearchParams(form) }),
  });
  if (!response.ok || response.url.includes('/user/login'))
    throw new Error(`${path} ended at ${response.url} with ${response.status}`);
  return response.text();
}

const list = await send(ISSUES);
const [, _csrf] = /csrfToken: '(.*?)'/.exec(list);

if (process.argv[2] === 'create') {
  const { redirect } = JSON.parse(await send(`${ISSUES}/new`, { _csrf, title: 'Untitled draft' }));
  console.log(JSON.stringify({ issuePath: redirect }));
} else {
  for (const path of new Set(list.match(new RegExp(`${ISSUES}/\\d+`, 'g')))) await send(`${path}/delete`, { _csrf });
}
