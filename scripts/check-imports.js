// Fails when a folder of src/ imports one that the table below does not grant it, or when files import each other in a
// circle, even for types alone.
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';

const MAY_IMPORT = {
  codex: [],
  project: [],
  redact: [],
  mail: ['redact'],
  record: ['jobs'],
  jobs: ['codex', 'redact'],
  team: ['jobs', 'codex', 'project'],
  browser: ['redact'],
  auth: ['mail', 'project', 'browser', 'redact'],
  proof: ['mail', 'browser', 'redact'],
  verdict: ['proof', 'browser:types', 'record:types'],
  gateway: ['mail', 'browser', 'proof', 'verdict', 'redact'],
  agents: ['codex', 'jobs', 'project', 'auth', 'gateway', 'record', 'proof', 'verdict:types', 'redact:types'],
  report: ['record', 'project'],
  run: [
    'mail',
    'agents',
    'jobs',
    'project',
    'browser',
    'auth',
    'proof',
    'verdict',
    'gateway',
    'record',
    'report',
    'redact',
  ],
  review: ['run', 'report', 'record', 'project', 'proof', 'verdict', 'browser', 'redact'],
  export: ['mail', 'project', 'browser', 'auth', 'proof', 'verdict', 'record'],
  queue: ['run', 'record', 'project', 'proof', 'verdict:types'],
  publish: ['project', 'record', 'report'],
  onboard: ['codex', 'project', 'browser', 'auth', 'proof', 'redact'],
  // Arguments in, text out: it calls on the folders that do the work, and never drives a browser or judges.
  cli: 'agents auth codex export jobs onboard project publish queue record report review run team'.split(' '),
};

/** What no file of a folder may contain. */
const MAY_NOT_HAVE = {
  verdict: [/from '(node:(?!util')|playwright)|\basync |Date\.now|new Date\(\)|Math\.random/, 'is pure'],
  report: [/\b(writeRun|lockRun|withRunLock)\b/, "only reads a run's record"],
};

const folderOf = (file) => path.relative('src', file).split(path.sep)[0];
const isShared = (folder) => folder.endsWith('.ts');
const files = readdirSync('src', { recursive: true })
  .filter((name) => name.endsWith('.ts'))
  .map((name) => path.join('src', name));

const problems = [];
const imported = new Map();
for (const file of files) {
  const [from, source] = [folderOf(file), readFileSync(file, 'utf8')];
  const imports = [...source.matchAll(/(?:^(?:import|export)( type)? [^;']*?from |import ?\(?)'(\.[^']+)\.js'/gm)].map(
    ([, onlyTypes, name]) => ({ onlyTypes, target: path.join(path.dirname(file), `${name}.ts`) }),
  );
  imported.set(
    file,
    imports.map(({ target }) => target),
  );
  for (const { onlyTypes, target } of imports) {
    const [to, granted = []] = [folderOf(target), MAY_IMPORT[from]];
    const isGranted =
      to === from || isShared(to) || granted.includes(to) || (onlyTypes && granted.includes(`${to}:types`));
    if (!isGranted) problems.push(`${file} may not import ${target}`);
  }
  const [pattern, rule] = MAY_NOT_HAVE[from] ?? [];
  if (pattern?.test(source)) problems.push(`${file} has "${pattern.exec(source)[0]}", but src/${from} ${rule}`);
}

const cleared = new Set();
function follow(file, trail) {
  if (trail.includes(file)) problems.push(`A circle: ${[...trail.slice(trail.indexOf(file)), file].join(' > ')}`);
  else if (!cleared.has(file)) for (const next of imported.get(file) ?? []) follow(next, [...trail, file]);
  cleared.add(file);
}
for (const file of files) follow(file, []);

for (const problem of problems) console.error(problem);
process.exitCode = problems.length > 0 ? 1 : 0;
