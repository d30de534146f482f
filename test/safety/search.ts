import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { gunzipSync, unzipSync } from 'fflate';

export type Source = [name: string, bytes: Buffer];

/** Every file in a folder. Links are not followed: what they lead to is either in the folder too, or not the run's. */
export function filesIn(dir: string): Source[] {
  return readdirSync(dir, { withFileTypes: true }).flatMap((entry): Source[] => {
    const file = path.join(dir, entry.name);
    if (entry.isDirectory()) return filesIn(file);
    return entry.isFile() ? [[file, readFileSync(file)]] : [];
  });
}

function unpacked([name, bytes]: Source): Source[] {
  const magic = bytes.subarray(0, 4).toString('hex');
  if (magic === '28b52ffd') throw new Error(`${name} is compressed with zstd, and cannot be searched.`);
  const inside =
    magic === '504b0304' ? unzipSync(bytes) : magic.startsWith('1f8b') ? { gunzipped: gunzipSync(bytes) } : {};
  return [
    [name, Buffer.concat([Buffer.from(name), bytes])],
    ...Object.entries(inside).flatMap(([entry, content]) => unpacked([`${name}!${entry}`, Buffer.from(content)])),
  ];
}

/** A canary has only letters and digits, so URL, JSON and HTML escaping leave it as it is. These do not. */
function spellings(canary: string): Buffer[] {
  if (!/^[a-z\d]{12,}$/i.test(canary)) throw new Error(`"${canary}" will not do as a canary.`);
  const base64 = ['', 'x', 'xx'].map((shift) => btoa(shift + canary).slice(4, -4));
  const texts = [canary, Buffer.from(canary).toString('hex'), ...base64];
  return [...texts.map((text) => Buffer.from(text)), Buffer.from(canary, 'utf16le')];
}

/** Where each canary occurs, in names and contents, archives unpacked. It shares no code with the product's redactor. */
export function search(sources: Source[], canaries: string[]): string[] {
  return sources.flatMap(unpacked).flatMap(([name, bytes]) =>
    canaries.flatMap((canary) => {
      const at = Math.max(...spellings(canary).map((spelling) => bytes.indexOf(spelling)));
      return at < 0 ? [] : `${name}: ${bytes.subarray(Math.max(at - 100, 0), at + 60).toString()}`;
    }),
  );
}
