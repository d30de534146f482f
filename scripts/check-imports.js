// Fails when a folder of src/ imports one that the table below does not grant it.
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';

const MAY_IMPORT = {
  codex: [],
  project: [],
  redact: [],
  jobs: ['codex', 'redact'],
  team: ['jobs', 'codex', 'project'],
  browser: ['redact'],
  auth: ['project', 'browser', 'redact'],
  proof: ['browser', 'redact'],
  gateway: ['browser', 'proof', 'redact'],
  record: ['proof'],
  report: ['record', 'project'],
  run: ['codex', 'jobs', 'project', 'browser', 'auth', 'proof', 'gateway', 'record', 'redact'],
  queue: ['run', 'record', 'project', 'proof'],
  onboard: ['codex', 'project', 'browser', 'auth', 'redact'],
};

const folderOf = (file) => path.relative('src', file).split(path.sep)[0];
const isShared = (folder) => /^(errors|replace-file)\.[jt]s$/.test(folder);
const files = readdirSync('src', { recursive: true }).filter((name) => name.endsWith('.ts'));

const problems = files.flatMap((name) => {
  const file = path.join('src', name);
  const from = folderOf(file);
  const imports = [...readFileSync(file, 'utf8').matchAll(/(?:from |import ?\(?)'(\.[^']+)'/g)];
  return imports.flatMap(([, specifier]) => {
    const to = folderOf(path.join(path.dirname(file), specifier));
    const granted = to === from || isShared(to) || from === 'cli' || MAY_IMPORT[from]?.includes(to);
    return granted && to !== '..' ? [] : [`${file} may not import ${specifier}`];
  });
});

for (const problem of problems) console.error(problem);
process.exitCode = problems.length > 0 ? 1 : 0;
