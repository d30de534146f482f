import path from 'node:path';
import xmlbuilder from 'xmlbuilder';
import type { Run, TicketResult } from '../record/schema.js';
import { decisiveCheck, evidenceLines, findingLines, gist, leadingOpinion, limitsOf } from './evidence.js';
import { entriesOf, troublesOf, type TicketRow } from './triage.js';
import { oneLine, printable, shorten } from './words.js';

interface Case {
  name: string;
  problem?: { tag: 'failure' | 'error' | 'skipped'; type: string; message: string; body: string };
  /** Made safe already: what limits a pass, or the screenshot of a problem. */
  output?: string | undefined;
}

interface Suite {
  id: string;
  name: string;
  file?: string | undefined;
  seconds: number;
  cases: Case[];
  warnings: string[];
  /** They are no test cases, since they must not fail a build. */
  findings?: string[];
}

/** A suite for each ticket and a case for each criterion. Whatever was not tested is an error, and only a quarantined criterion is a skip. */
export function junitXml(run: Run, project = ''): string {
  const suites = [...runSuite(run), ...entriesOf(run).map((entry) => ticketSuite(entry, project))];
  const seconds = suites.reduce((sum, suite) => sum + suite.seconds, 0);
  const all = suites.flatMap((suite) => suite.cases);
  const top = xmlbuilder.create('testsuites', { version: '1.0', encoding: 'UTF-8' }).att({
    name: attribute(`qa ${run.command}`),
    ...totals(all, seconds),
  });
  for (const suite of suites) {
    const parent = top.ele('testsuite', {
      name: attribute(suite.name),
      ...totals(suite.cases, suite.seconds),
      skipped: suite.cases.filter(({ problem }) => problem?.tag === 'skipped').length,
      timestamp: attribute(run.startedAt.slice(0, 19)),
    });
    for (const { name, problem, output } of suite.cases) {
      const element = parent.ele('testcase', {
        classname: attribute(suite.id),
        name: attribute(name),
        time: (suite.seconds / suite.cases.length).toFixed(3),
        ...(suite.file && { file: attribute(suite.file) }),
      });
      if (problem) {
        const { tag, type, message, body } = problem;
        // JUnit's schema gives a skip no type.
        element
          .ele(tag, { ...(tag !== 'skipped' && { type }), message: attribute(shorten(message, 500)) })
          .txt(text(body));
      }
      if (output) element.ele('system-out').txt(output);
    }
    if (suite.findings?.length) parent.ele('system-out').txt(text(suite.findings.join('\n')));
    if (suite.warnings.length > 0) parent.ele('system-err').txt(text(suite.warnings.join('\n')));
  }
  return `${top.end({ pretty: true })}\n`;
}

/** The project's path from the top of the checkout, which is where GitLab looks for attachments. */
export function projectInCheckout(root: string, checkout = process.env.CI_PROJECT_DIR): string {
  const inner = checkout ? path.relative(checkout, root) : '';
  return inner.split(path.sep)[0] === '..' ? '' : inner;
}

function runSuite(run: Run): Suite[] {
  if (run.state === 'finished') return [];
  const message = troublesOf(run).join(' ') || 'The run had not ended when this file was written.';
  const cases = [errorCase('The run finishes', run.state, message)];
  return [{ id: 'run', name: `Run ${run.runId}`, seconds: 0, cases, warnings: run.warnings }];
}

function ticketSuite({ id, title, ticket, probe, status }: TicketRow, project: string): Suite {
  const cases = ticket?.criteria.length
    ? criterionCases(ticket, probe, project)
    : [errorCase(title, status, 'The ticket has no result in this run.')];
  const { file, seconds = 0, criteria = [], findings = [] } = ticket ?? {};
  const mended = criteria.flatMap(({ quarantine, verdict }, index) =>
    quarantine !== undefined && verdict === 'pass'
      ? `Criterion ${index + 1} passes now, and is still quarantined.`
      : [],
  );
  const warnings = [...(ticket?.warnings ?? []), ...mended];
  return { id, name: `${id}: ${title}`, file, seconds, cases, warnings, findings: findings.flatMap(findingLines) };
}

function criterionCases(ticket: TicketResult, probe: boolean, project: string): Case[] {
  return ticket.criteria.map((criterion, index) => {
    const name = `${index + 1}. ${criterion.text}`;
    if (criterion.verdict === 'pass') return { name, output: text(limitsOf(criterion).join('\n')) };
    const [type, evidence] = [criterion.verdict, evidenceLines(criterion)];
    if (criterion.quarantine !== undefined) {
      const message = `Quarantined: ${criterion.quarantine}. ${gist(criterion)}`;
      return { name, problem: { tag: 'skipped', type, message, body: evidence.join('\n') } };
    }
    const opinion = leadingOpinion(criterion);
    const screenshot = opinion && (decisiveCheck(opinion)?.screenshot ?? opinion.judged?.screenshot);
    const output = screenshot && `[[ATTACHMENT|${attribute(path.posix.join(project, screenshot))}]]`;
    // A failed probe is a fault of the environment, and says nothing of the app's behaviour.
    const tag = criterion.verdict === 'fail' && !probe ? 'failure' : 'error';
    const body = [...evidence, `Report: ${ticket.report}`].join('\n');
    return { name, output, problem: { tag, type, message: gist(criterion), body } };
  });
}

function errorCase(name: string, type: string, message: string): Case {
  return { name, problem: { tag: 'error', type, message, body: message } };
}

function totals(cases: Case[], seconds: number): object {
  const tagged = (tag: string): number => cases.filter(({ problem }) => problem?.tag === tag).length;
  return { tests: cases.length, failures: tagged('failure'), errors: tagged('error'), time: seconds.toFixed(3) };
}

function text(value: string): string {
  // Jenkins and GitLab publish any file that is named in this way.
  return printable(value).replaceAll('[[ATTACHMENT|', '[[ATTACHMENT |');
}

function attribute(value: string): string {
  return text(oneLine(value));
}
