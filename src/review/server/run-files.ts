import { createReadStream } from 'node:fs';
import { realpath, stat } from 'node:fs/promises';
import type { ServerResponse } from 'node:http';
import path from 'node:path';
import { pipeline } from 'node:stream/promises';
import { runDir, runsDir } from '../../record/store.js';

/** Anything else goes out as plain text, so that no file of a run can act as a page of this origin. */
const MEDIA_TYPES: Record<string, string> = {
  '.png': 'image/png',
  '.jpg': 'image/jpeg',
  '.jpeg': 'image/jpeg',
  '.webp': 'image/webp',
  '.zip': 'application/zip',
};

/** The real path of a file inside a run's folder. Nothing for one that is missing or leads out, by `..` or a link. */
export async function findRunAsset(root: string, runId: string, inner: string[]): Promise<string | undefined> {
  const file = await realpath(path.join(runDir(root, runId), ...inner)).catch(() => undefined);
  if (!file) return undefined;
  const home = path.join(await realpath(runsDir(root)), runId, path.sep);
  return file.startsWith(home) && (await stat(file)).isFile() ? file : undefined;
}

export async function sendRunAsset(response: ServerResponse, file: string): Promise<void> {
  response.writeHead(200, {
    'content-type': MEDIA_TYPES[path.extname(file).toLowerCase()] ?? 'text/plain; charset=utf-8',
    'content-security-policy': "default-src 'none'; sandbox allow-downloads",
  });
  await pipeline(createReadStream(file), response);
}
