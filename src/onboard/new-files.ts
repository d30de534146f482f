import { mkdir, readFile, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { codeOf } from '../errors.js';

/** Paths from the project's root. */
export interface Written {
  created: string[];
  kept: string[];
}

/** Claude Code looks in the first folder, Codex in the second. */
const SKILL_FOLDERS = ['.claude/skills', '.agents/skills'];

/** Writes each file that is not there. One that is, even as a dangling link, stays as it is. */
export async function writeNew(root: string, files: Record<string, string>): Promise<Written> {
  const written: Written = { created: [], kept: [] };
  for (const [name, content] of Object.entries(files)) {
    const file = path.join(root, name);
    await mkdir(path.dirname(file), { recursive: true });
    try {
      await writeFile(file, content, { flag: 'wx' });
      written.created.push(name);
    } catch (error) {
      if (codeOf(error) !== 'EEXIST') throw error;
      written.kept.push(name);
    }
  }
  return written;
}

export async function skillFiles(): Promise<Record<string, string>> {
  const skill = await readFile(new URL('../../qa-templates/skill.md', import.meta.url), 'utf8');
  // Both tools want the folder to have the skill's name.
  const name = /^name: *([\w-]+)/m.exec(skill)![1]!;
  return Object.fromEntries(SKILL_FOLDERS.map((folder) => [`${folder}/${name}/SKILL.md`, skill]));
}
