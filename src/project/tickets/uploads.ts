import { realpathSync, statSync, type Stats } from 'node:fs';
import path from 'node:path';
import { orUndefined } from '../../or-undefined.js';

export const statIfThere = (file: string): Stats | undefined => orUndefined(() => statSync(file));

/** An upload is named from the project's root, or else from its ticket's folder. */
export function locateUpload(name: string, root: string, ticketFile: string): string | undefined {
  return [root, path.dirname(ticketFile)]
    .map((folder) => path.resolve(folder, name.replaceAll('\\', '/')))
    .find((file) => statIfThere(file)?.isFile());
}

/** Why an agent may not upload this file. Links are followed first. */
export function uploadFault(file: string | undefined, root: string): { cause: string; remedy: string } | undefined {
  if (!file) {
    return { cause: 'is not a file.', remedy: "Give its path from the project's root or from the ticket's folder." };
  }
  const real = realpathSync(file);
  const isUnder = (folder: string) => real.toLowerCase().startsWith(path.join(folder, path.sep).toLowerCase());
  if (!real.startsWith(path.join(realpathSync(root), path.sep))) {
    return { cause: 'is outside the project.', remedy: 'Copy it into the project.' };
  }
  const auth = path.join(root, '.qa', 'auth');
  if (statSync(auth, { throwIfNoEntry: false }) && isUnder(realpathSync(auth))) {
    return { cause: 'is under .qa/auth, which holds logins.', remedy: 'Name another file.' };
  }
  return undefined;
}
