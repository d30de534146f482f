import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { startApp } from '../../fixtures/apps/apps.js';
import { APP_PLAYBOOKS } from '../../fixtures/model/qa/app-playbooks.js';
import { SHOP_PLAYBOOK } from '../../fixtures/model/qa/shop-playbook.js';
import type { Plan } from '../../fixtures/model/qa/tester.js';
import { startShop } from '../../fixtures/shop/shop.js';

export const ROOT = path.resolve(import.meta.dirname, '../..');
export const QA = path.join(ROOT, 'dist/cli/main.js');

/** A running app with no defects, and a project that tests it. Both contenders get the same. */
export interface Site {
  dir: string;
  url: string;
  env: Record<string, string>;
  accounts: Record<string, { username: string; password: string }>;
  playbook: Record<string, Plan>;
}

export interface SitePlan {
  app: 'shop' | 'gitea';
  /** The example's tickets are copied in turn until there are this many. */
  tickets: number;
  without?: string[];
}

/** Codex refuses a home in the system's temporary folder. */
export async function inFolder<T>(use: (dir: string) => Promise<T>): Promise<T> {
  mkdirSync(path.join(ROOT, '.tmp'), { recursive: true });
  const dir = mkdtempSync(path.join(ROOT, '.tmp/speed-'));
  try {
    return await use(dir);
  } finally {
    rmSync(dir, { recursive: true, force: true, maxRetries: 3 });
  }
}

export function onSite<T>({ app, tickets, without = [] }: SitePlan, use: (site: Site) => Promise<T>): Promise<T> {
  return inFolder(async (dir) => {
    const running = app === 'shop' ? await startShop({ defects: [] }) : await startApp(app);
    try {
      const { url, accounts } = running;
      const example = path.join(ROOT, app === 'shop' ? '.qa' : `docs/examples/${app}`);
      const playbook = app === 'shop' ? SHOP_PLAYBOOK : APP_PLAYBOOKS[app];
      const read = (file: string): string => readFileSync(path.join(example, file), 'utf8');
      const seed = app === 'shop' ? 'seed.js' : 'seed.mjs';
      mkdirSync(path.join(dir, '.qa/tickets'), { recursive: true });
      cpSync(path.join(example, seed), path.join(dir, '.qa', seed));
      // Secrets come from the environment, so that the stand-in for 1Password is not what is timed.
      const config = read('config.yaml')
        .replace(/^baseUrl: .*/m, `baseUrl: ${url}`)
        .replace(/op:\/\/QA\/Shop (\w+)\/(\w+)/g, 'env:$1_$2');
      writeFileSync(path.join(dir, '.qa/config.yaml'), config);
      const env: Record<string, string> = 'env' in running ? { ...running.env } : {};
      for (const [role, { username, password }] of Object.entries(accounts))
        Object.assign(env, { [`${role}_username`]: username, [`${role}_password`]: password });

      const ids = Object.keys(playbook).filter((id) => !without.includes(id));
      for (let n = 0; n < tickets; n++) {
        const [id, round] = [ids[n % ids.length]!, Math.floor(n / ids.length)];
        const name = `${String(n).padStart(3, '0')}.md`;
        const text = read(`tickets/${id}.md`).replace(/^---\n/, `---\nid: ${round ? `${id}-copy${round}` : id}\n`);
        writeFileSync(path.join(dir, '.qa/tickets', name), text);
      }
      return await use({ dir, url, env, accounts, playbook });
    } finally {
      await running.close();
    }
  });
}
