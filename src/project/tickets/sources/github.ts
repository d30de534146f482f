import { Octokit } from '@octokit/core';
import { paginateRest } from '@octokit/plugin-paginate-rest';
import { throttling } from '@octokit/plugin-throttling';
import { EnvironmentError, messageOf, QaError, UsageError } from '../../../errors.js';
import { REPOSITORY } from '../../config/trackers.js';
import { type Access, assertPrivate, type Comment, PATIENCE, REQUEST_MS, serviceError } from './service.js';
import type { Issue } from './source.js';

const Client = Octokit.plugin(paginateRest, throttling);
/** GitHub's search gives no more, however it is paged. */
const MOST_RESULTS = 1000;

export function repositoryOf({ trackers }: Pick<Access, 'trackers'>): string | undefined {
  const repository = trackers.github.repository ?? (process.env.GITHUB_REPOSITORY || undefined);
  if (repository === undefined || REPOSITORY.test(repository)) return repository;
  throw new UsageError('GITHUB_REPOSITORY names no repository.', 'Write owner/name.');
}

export const NO_REPOSITORY = new UsageError(
  'No GitHub repository is named.',
  'Set trackers.github.repository in .qa/config.yaml, or GITHUB_REPOSITORY, to owner/name.',
);

function place(key: string): { owner: string; repo: string; issue_number: number } {
  const [owner = '', repo = '', number] = key.split(/[/#]/);
  return { owner, repo, issue_number: Number(number) };
}

/** Issues and their comments. A key is `owner/name#12`, and may also name a pull request. */
export class GitHub {
  private login: Promise<string | undefined> | undefined;

  private constructor(
    private readonly client: InstanceType<typeof Client>,
    private readonly token: string,
    private readonly repository: string | undefined,
  ) {}

  static async connect(access: Access): Promise<GitHub> {
    const { apiUrl = process.env.GITHUB_API_URL || 'https://api.github.com', token: source } = access.trackers.github;
    assertPrivate(apiUrl, access);
    const token = (await access.read(source)).trim();
    const wait = (seconds: number, _request: unknown, _client: unknown, retries: number): boolean => {
      if (retries >= PATIENCE.retries || seconds > PATIENCE.seconds) return false;
      access.notice(`GitHub's rate limit is reached. Waiting ${seconds} s.`);
      return true;
    };
    const quiet = (): void => {};
    const client = new Client({
      auth: token,
      baseUrl: apiUrl.replace(/\/+$/, ''),
      userAgent: 'qa-fanout',
      log: { debug: quiet, info: quiet, warn: quiet, error: quiet },
      request: {
        fetch: (url: string, init: RequestInit) => fetch(url, { ...init, signal: AbortSignal.timeout(REQUEST_MS) }),
      },
      throttle: { onRateLimit: wait, onSecondaryRateLimit: wait },
    });
    return new GitHub(client, token, repositoryOf(access));
  }

  async search(query: string): Promise<Issue[]> {
    const isScoped = /(^|[\s(])(repo|org|user):/.test(query);
    if (!isScoped && !this.repository) throw NO_REPOSITORY;
    const hasKind = /(^|[\s(])(is|type):(issue|pr|pull-request)\b/.test(query);
    const q = [!isScoped && `repo:${this.repository}`, !hasKind && 'is:issue', query].filter(Boolean).join(' ');
    const issues: Issue[] = [];
    await this.asking(async () => {
      // Oldest first, so that an issue filed meanwhile shifts no page.
      const order = /\bsort:/.test(query) ? {} : ({ sort: 'created', order: 'asc' } as const);
      for await (const { data } of this.client.paginate.iterator('GET /search/issues', {
        q,
        per_page: 100,
        ...order,
      })) {
        if (data.total_count > MOST_RESULTS)
          throw new UsageError(
            `${data.total_count} issues match, and GitHub gives ${MOST_RESULTS} at most.`,
            'Narrow the query.',
          );
        if (data.incomplete_results)
          throw new EnvironmentError(
            "GitHub's search ran out of time, and gave only some issues.",
            'Try again, or narrow the query.',
          );
        for (const { number, title, body, labels, html_url: url, repository_url: home } of data) {
          const repository = home.split('/').slice(-2).join('/');
          const isOurs = repository.toLowerCase() === (this.repository ?? /repo:(\S+)/.exec(query)?.[1])?.toLowerCase();
          issues.push({
            id: isOurs ? String(number) : `${repository.replace('/', '-')}-${number}`,
            title,
            text: body ?? '',
            source: {
              tracker: 'github',
              key: `${repository}#${number}`,
              url,
              labels: labels.flatMap(({ name }) => name ?? []),
            },
          });
        }
      }
    });
    return issues;
  }

  /** Oldest first. */
  async comments(key: string): Promise<Comment[]> {
    const all = await this.asking(() =>
      this.client.paginate('GET /repos/{owner}/{repo}/issues/{issue_number}/comments', {
        ...place(key),
        per_page: 100,
      }),
    );
    const login = all.length > 0 ? await (this.login ??= this.ownLogin()) : undefined;
    return all.map(({ id, body = '', user }) => ({
      id: String(id),
      text: body,
      isOurs: login === undefined ? user?.type !== 'User' : user?.login === login,
    }));
  }

  /** Adds a comment, or replaces the one with that id. Gives its address. */
  async write(key: string, body: string, id?: string): Promise<string> {
    const { owner, repo, issue_number } = place(key);
    const { data } = await this.asking<{ data: { html_url: string } }>(() =>
      id === undefined
        ? this.client.request('POST /repos/{owner}/{repo}/issues/{issue_number}/comments', {
            owner,
            repo,
            issue_number,
            body,
          })
        : this.client.request('PATCH /repos/{owner}/{repo}/issues/comments/{comment_id}', {
            owner,
            repo,
            comment_id: Number(id),
            body,
          }),
    );
    return data.html_url;
  }

  /** The branch that a pull request is to be merged into. */
  async baseBranch(key: string): Promise<string> {
    const { owner, repo, issue_number: pull_number } = place(key);
    const { data } = await this.asking(() =>
      this.client.request('GET /repos/{owner}/{repo}/pulls/{pull_number}', { owner, repo, pull_number }),
    );
    return data.base.ref;
  }

  /** The token of an app, as in GitHub Actions, belongs to no user, and writes as a bot. */
  private ownLogin(): Promise<string | undefined> {
    return this.asking(async () => {
      try {
        return (await this.client.request('GET /user')).data.login;
      } catch (error) {
        if ([403, 404].includes((error as { status: number }).status) && !/rate limit/i.test(messageOf(error)))
          return undefined;
        throw error;
      }
    });
  }

  private async asking<T>(work: () => Promise<T>): Promise<T> {
    try {
      return await work();
    } catch (error) {
      if (error instanceof QaError) throw error;
      const { response } = error as { response?: { status: number } };
      throw serviceError('GitHub', response?.status, messageOf(error), this.token);
    }
  }
}
