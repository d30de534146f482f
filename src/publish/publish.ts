import { QaError, UsageError } from '../errors.js';
import { GitHub, NO_REPOSITORY, repositoryOf } from '../project/tickets/sources/github.js';
import type { Jira } from '../project/tickets/sources/jira.js';
import type { Access } from '../project/tickets/sources/service.js';
import { isIssueKey } from '../project/tickets/sources/source.js';
import type { Run, TicketResult } from '../record/schema.js';
import { branchRuns, latestRunOn } from './base-run.js';
import { gitHubComment, jiraComment, wasTold } from './issue-comment.js';
import { pullRequestComment, pullRequestMarker } from './pull-request-comment.js';

export interface PublishOptions {
  base?: Run;
  artifactUrl?: string;
  /** Tells apart the comments of several jobs on one pull request. */
  name?: string;
  /** Makes no request, and so needs no token. */
  dryRun?: boolean;
}

export interface Published {
  target: string;
  outcome: 'added' | 'updated' | 'unchanged' | 'not sent' | 'failed';
  body: string;
  url?: string;
  error?: QaError;
}

/** Keeps one comment on a pull request up to date. */
export async function publishToPullRequest(
  root: string,
  run: Run,
  number: number,
  access: Access,
  options: PublishOptions,
): Promise<Published> {
  const repository = repositoryOf(access);
  if (!repository && !options.dryRun) throw NO_REPOSITORY;
  const target = `${repository ?? ''}#${number}`;
  const github = options.dryRun ? undefined : await GitHub.connect(access);
  let branch = run.revision?.baseBranch;
  if (!options.base && !branch && !branchRuns(root, run).next().done) {
    branch = await github?.baseBranch(target).catch((error: QaError) => {
      access.notice(`The comment compares with no run, as the base branch is not known. ${error.message}`);
      return undefined;
    });
  }
  const base = options.base ?? (branch ? latestRunOn(root, run, branch) : undefined);
  const body = pullRequestComment(run, { ...options, base });
  if (!github) return { target, outcome: 'not sent', body };
  const earlier = (await github.comments(target)).find(
    ({ isOurs, text }) => isOurs && text.startsWith(pullRequestMarker(options.name)),
  );
  if (earlier?.text.trim() === body.trim()) return { target, outcome: 'unchanged', body };
  return { target, outcome: earlier ? 'updated' : 'added', body, url: await github.write(target, body, earlier?.id) };
}

function assertReachable({ tracker, key, url }: NonNullable<TicketResult['source']>, { trackers }: Access): void {
  // A run's record may come from another machine.
  if (!isIssueKey(tracker, key))
    throw new UsageError('The run names this as an issue, and it is none.', 'Pull and test the ticket again.');
  if (tracker === 'jira' && trackers.jira && !url.startsWith(`${trackers.jira.url.replace(/\/+$/, '')}/`))
    throw new UsageError(`It was pulled from another site than ${trackers.jira.url}.`, 'Check trackers.jira.url.');
}

/** Tells each pulled ticket's issue its verdict, unless it knows. One issue that refuses holds up no other. */
export async function* publishToIssues(run: Run, access: Access, options: PublishOptions): AsyncGenerator<Published> {
  const services: { github?: GitHub; jira?: Jira } = {};
  for (const ticket of run.tickets) {
    if (!ticket.source) continue;
    const { tracker, key: target } = ticket.source;
    const body = (tracker === 'github' ? gitHubComment : jiraComment)(run, ticket, options.artifactUrl);
    if (options.dryRun) {
      yield { target, outcome: 'not sent', body };
      continue;
    }
    const service =
      tracker === 'github'
        ? (services.github ??= await GitHub.connect(access))
        : (services.jira ??= await (await import('../project/tickets/sources/jira.js')).Jira.connect(access));
    try {
      assertReachable(ticket.source, access);
      if (wasTold(await service.comments(target), run, ticket)) yield { target, outcome: 'unchanged', body };
      else yield { target, outcome: 'added', body, url: await service.write(target, body) };
    } catch (error) {
      // What is wrong with the service or the token is wrong for every issue.
      if (!(error instanceof QaError) || !(error instanceof UsageError || /answered (403|404|410)/.test(error.message)))
        throw error;
      yield { target, outcome: 'failed', body, error };
    }
  }
}
