// `create` writes the page "scratch"; `remove` deletes it, which in DokuWiki is saving it empty.
import { readFileSync } from 'node:fs';

const { cookies } = JSON.parse(readFileSync(process.env.QA_STORAGE_STATE, 'utf8'));
const headers = { cookie: cookies.map(({ name, value }) => `${name}=${value}`).join('; ') };
const page = new URL('/doku.php?id=scratch', process.env.QA_BASE_URL);

const editor = await (await fetch(`${page.href}&do=edit`, { headers })).text();
const [, sectok] = /name="sectok" value="(\w+)"/.exec(editor) ?? [];
if (!sectok) throw new Error('DokuWiki did not open its editor: the login has ended.');

const wikitext = process.argv[2] === 'create' ? 'Nothing here yet.' : '';
const body = new URLSearchParams({ sectok, wikitext, 'do[save]': '1' });
const { status } = await fetch(page, { method: 'POST', headers, body, redirect: 'manual' });
if (status !== 302) throw new Error(`DokuWiki did not save the page: it answered ${status} and no redirect.`);
