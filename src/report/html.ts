import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import type { Run } from '../record/schema.js';
import type { History } from './page/protocol.js';

const ICON =
  "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 16 16'%3E%3Crect width='16' height='16' rx='4' fill='%234f46e5'/%3E%3Cpath d='M4 8.5l2.7 2.7L12 5.5' fill='none' stroke='white' stroke-width='2'/%3E%3C/svg%3E";

/**
 * The page, whole in one file. With a run it is report.html; without, it asks `qa ui` for its data. The run is inert
 * JSON that the script turns into text nodes, and the policy lets no other script or style run.
 */
export function pageHtml(run?: Run, history?: History): string {
  const script = asset('main.js');
  const style = asset('style.css');
  const policy = [
    "default-src 'none'",
    `script-src '${digest(script)}'`,
    `style-src '${digest(style)}'`,
    run ? "img-src 'self' file: data:" : "img-src 'self' data:; connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "require-trusted-types-for 'script'",
  ].join('; ');
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<meta name="referrer" content="no-referrer">
<title>QA report</title>
<link rel="icon" href="${ICON}">
<style>${style}</style>
</head>
<body>
<p id="no-script">This report needs its script, which this viewer did not run. Download the run's folder and open report.html from there, or read the Markdown files in its reports folder.</p>
<script type="application/json" id="run">${inert(run)}</script>
<script type="application/json" id="history">${inert(history)}</script>
<script>${script}</script>
</body>
</html>
`;
}

function inert(data: object | undefined): string {
  return JSON.stringify(data ?? null).replaceAll('<', '\\u003c');
}

function asset(name: string): string {
  return readFileSync(new URL(`../../dist/report/bundle/${name}`, import.meta.url), 'utf8');
}

function digest(text: string): string {
  return `sha256-${createHash('sha256').update(text).digest('base64')}`;
}
