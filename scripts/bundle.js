// Joins the command's modules into a few files, as Node takes a second to find and link over five hundred small ones.
// The compiler's own files stay in dist/, for exported specs to copy.
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { build } from 'esbuild';

process.chdir(path.resolve(import.meta.dirname, '..'));

const OUT = 'dist/bundle';
const ENTRIES = { main: 'cli/main', supervisor: 'cli/commands/agent/supervisor' };
/** What most commands load. Any other package is loaded from node_modules, where it may have files of its own. */
const INLINED = [
  '@modelcontextprotocol/sdk',
  'commander',
  'env-ci',
  'execa',
  'fflate',
  'graphql',
  'handlebars',
  'log-update',
  'mdast-util-from-markdown',
  'mdast-util-gfm',
  'mdast-util-to-string',
  'micromark-extension-gfm',
  'otpauth',
  'p-limit',
  'picocolors',
  'picomatch',
  'smol-toml',
  'tinyglobby',
  'tldts',
  'xmlbuilder',
  'yaml',
  'zod',
];
const { dependencies } = JSON.parse(readFileSync('package.json', 'utf8'));

/** A module finds files from where the compiler put it, whichever chunk it ends up in. */
const keepOwnUrl = {
  name: 'keep-own-url',
  setup(bundler) {
    bundler.onLoad({ filter: /\.ts$/ }, ({ path: file }) => {
      const compiled = `../${path.relative('src', file).replace(/\.ts$/, '.js')}`;
      const url = `new URL(${JSON.stringify(compiled)}, import.meta.url).href`;
      return { contents: readFileSync(file, 'utf8').replaceAll('import.meta.url', url), loader: 'ts' };
    });
  },
};

function licenceOf(folder) {
  const { name, version, license } = JSON.parse(readFileSync(path.join(folder, 'package.json'), 'utf8'));
  const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
  const texts = files.map((file) => readFileSync(path.join(folder, file), 'utf8'));
  return [`${name} ${version} (${license})`, ...texts].join('\n\n');
}

rmSync(OUT, { recursive: true, force: true });
const { metafile } = await build({
  entryPoints: Object.entries(ENTRIES).map(([out, name]) => ({ out, in: `src/${name}.ts` })),
  outdir: OUT,
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  // Less to parse and to keep, here and in each page that a function is sent to. Names stay, for stack traces.
  minifyWhitespace: true,
  lineLimit: 160,
  external: Object.keys(dependencies).filter((name) => !INLINED.includes(name)),
  // For the CommonJS packages among them.
  banner: {
    js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
  },
  plugins: [keepOwnUrl],
  metafile: true,
  logLevel: 'warning',
});

for (const [out, name] of Object.entries(ENTRIES)) {
  const bundled = path.relative(path.dirname(`dist/${name}`), `${OUT}/${out}.js`);
  writeFileSync(`dist/${name}.js`, `#!/usr/bin/env node\nimport '${bundled}';\n`);
}
const packages = Object.keys(metafile.inputs).flatMap(
  (file) => /.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? [],
);
writeFileSync(`${OUT}/LICENSES.txt`, [...new Set(packages)].map(licenceOf).join('\n\n----\n\n'));
