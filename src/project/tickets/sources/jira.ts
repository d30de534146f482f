import { setTimeout as sleep } from 'node:timers/promises';
import { Version2Client } from 'jira.js/version2';
import { Version3Client } from 'jira.js/version3';
import { messageOf, UsageError } from '../../../errors.js';
import { LIMITS, TOO_MANY_TICKETS } from '../../input/limits.js';
import { quote } from '../../input/problem.js';
import { isMapping } from '../../input/shape.js';
import { suggest } from '../../input/suggest.js';
import { columnOf } from '../formats/columns.js';
import { isJiraMarkup, jiraToMarkdown } from '../formats/jira-markup.js';
import { type AdfNode, adfToMarkdown } from './adf.js';
import { type Access, assertPrivate, type Comment, PATIENCE, REQUEST_MS, serviceError } from './service.js';
import type { Issue } from './source.js';

interface Found {
  key: string;
  fields: Record<string, unknown>;
}

interface Failure {
  cause?: { response?: { status: number; headers: Record<string, string | undefined>; data?: unknown } };
}

/** A field's value as Markdown: rich text from Cloud, wiki markup from Data Center, or a checklist's items. */
function markdownOf(value: unknown, isCriteria = false): string {
  if (Array.isArray(value)) return value.map((item) => `- ${markdownOf(item)}`).join('\n');
  if (isMapping(value))
    return value.type === 'doc' ? adfToMarkdown(value as unknown as AdfNode) : markdownOf(value.name ?? value.value);
  if (typeof value !== 'string') return '';
  const lines = value.split(/\r\n?|\n/);
  const isWiki = isJiraMarkup(lines, isCriteria) || !lines.some((line) => /^(##+ |```)/.test(line));
  return (isWiki ? jiraToMarkdown(lines) : lines).join('\n');
}

/** Jira Cloud through version 3 of its API, or Data Center, which has only version 2. */
export class Jira {
  private account: Promise<string | undefined> | undefined;

  private constructor(
    private readonly client: Version2Client | Version3Client,
    private readonly url: string,
    private readonly token: string,
    private readonly access: Access,
  ) {}

  static async connect(access: Access): Promise<Jira> {
    const { jira } = access.trackers;
    if (!jira)
      throw new UsageError(
        'No Jira site is named.',
        'Set url, email and token under trackers.jira in .qa/config.yaml.',
      );
    if (jira.email === undefined && new URL(jira.url).hostname.endsWith('.atlassian.net'))
      throw new UsageError(
        "Jira Cloud needs the email of the token's account.",
        'Set trackers.jira.email in .qa/config.yaml.',
      );
    assertPrivate(jira.url, access);
    const host = jira.url.replace(/\/+$/, '');
    const token = (await access.read(jira.token)).trim();
    const common = { host, baseRequestConfig: { timeout: REQUEST_MS } };
    const client =
      jira.email === undefined
        ? new Version2Client({ ...common, authentication: { oauth2: { accessToken: token } } })
        : new Version3Client({
            ...common,
            authentication: { basic: { email: await access.read(jira.email), apiToken: token } },
          });
    return new Jira(client, host, token, access);
  }

  async search(jql: string): Promise<Issue[]> {
    // With a wrong token, Jira searches as a visitor and finds nothing.
    await this.ownAccount();
    const criteriaFields = await this.criteriaFields();
    const found = await this.allPages(jql, ['summary', 'description', 'labels', ...criteriaFields]);
    return found.map(({ key, fields }) => {
      const criteria = criteriaFields.map((id) => markdownOf(fields[id], true).trim()).filter(Boolean);
      // A field's own headings must stay below ours. An empty field is shown too: nothing may stand in for it.
      const nested = criteria.map((text) => text.replace(/^#{1,2}(?= )/gm, '###')).join('\n\n');
      const section = criteriaFields.length > 0 ? `## Acceptance criteria\n\n${nested}` : '';
      const labels = Array.isArray(fields.labels) ? fields.labels.map(String) : [];
      return {
        id: key,
        title: typeof fields.summary === 'string' ? fields.summary : key,
        text: [markdownOf(fields.description).trim(), section].filter(Boolean).join('\n\n'),
        source: { tracker: 'jira', key, url: `${this.url}/browse/${key}`, labels },
      };
    });
  }

  /** Oldest first. */
  async comments(key: string): Promise<Comment[]> {
    const account = await this.ownAccount();
    const all: Comment[] = [];
    for (;;) {
      const asked = { issueIdOrKey: key, startAt: all.length, maxResults: 100, orderBy: 'created' };
      const { client } = this;
      const { comments = [], total = 0 } = await this.asking(async () =>
        client instanceof Version3Client
          ? client.issueComments.getComments(asked)
          : client.issueComments.getComments(asked),
      );
      for (const comment of comments) {
        const {
          id = '',
          author,
          body,
        } = comment as { id?: string; author?: { accountId?: string; name?: string }; body?: unknown };
        all.push({ id, text: markdownOf(body), isOurs: (author?.accountId ?? author?.name) === account });
      }
      if (comments.length === 0 || all.length >= total) return all;
    }
  }

  /** Adds a comment in which nothing is markup or a mention. Gives its address. */
  async write(key: string, text: string): Promise<string> {
    const { client } = this;
    const document = { type: 'doc', version: 1, content: [{ type: 'codeBlock', content: [{ type: 'text', text }] }] };
    // Data Center finds [~name] even in a block without formatting.
    const wiki = `{noformat}\n${text.replace(/\{(?=noformat)/gi, '{ ').replaceAll('[~', '[ ~')}\n{noformat}`;
    const { id } = await this.asking<{ id?: string }>(
      () =>
        client instanceof Version3Client
          ? client.issueComments.addComment({ issueIdOrKey: key, comment: document })
          : client.issueComments.addComment({ issueIdOrKey: key, comment: wiki }),
      { repeatable: false },
    );
    return `${this.url}/browse/${key}?focusedCommentId=${id}`;
  }

  private ownAccount(): Promise<string | undefined> {
    const { client } = this;
    return (this.account ??= this.asking<{ accountId?: string; name?: string }>(() =>
      client instanceof Version3Client ? client.myself.getCurrentUser() : client.myself.getCurrentUser(),
    ).then(({ accountId, name }) => accountId ?? name));
  }

  private async criteriaFields(): Promise<string[]> {
    const { client } = this;
    const all = await this.asking<{ id?: string; name?: string; schema?: { type?: string } }[]>(() =>
      client instanceof Version3Client ? client.issueFields.getFields() : client.issueFields.getFields(),
    );
    const wanted = this.access.trackers.jira?.criteriaField;
    const matching = all.filter(({ id, name = '', schema }) =>
      wanted
        ? id === wanted || name.toLowerCase() === wanted.toLowerCase()
        : ['criteria', 'expected'].includes(columnOf(name)) && !/^(date|number|user|option)/.test(schema?.type ?? ''),
    );
    if (wanted && matching.length === 0) {
      const names = all.flatMap(({ name }) => name ?? []);
      throw new UsageError(
        `Jira has no field ${quote(wanted)}, which trackers.jira.criteriaField names.`,
        suggest(wanted, names, 'fields'),
      );
    }
    return matching.flatMap(({ id }) => id ?? []);
  }

  private async allPages(jql: string, fields: string[]): Promise<Found[]> {
    const { client } = this;
    const found: Found[] = [];
    let nextPageToken: string | undefined;
    for (let pages = 0, more = true; more; pages++) {
      if (found.length > LIMITS.tickets || pages > LIMITS.tickets)
        throw new UsageError(TOO_MANY_TICKETS.cause, 'Narrow the query.');
      const asked = { jql, fields, maxResults: 100 };
      if (client instanceof Version3Client) {
        const page = await this.asking(() =>
          client.issueSearch.searchForIssuesUsingJqlEnhancedSearch({ ...asked, nextPageToken }),
        );
        found.push(...(page.issues ?? []));
        ({ nextPageToken } = page);
        more = Boolean(nextPageToken);
      } else {
        const { issues = [], total = 0 } = await this.asking(() =>
          client.issueSearch.searchForIssuesUsingJql({ ...asked, startAt: found.length }),
        );
        found.push(...issues);
        more = issues.length > 0 && found.length < total;
      }
    }
    return found;
  }

  /** After a 503 a comment may have been saved, so only a read is sent again. */
  private async asking<T>(work: () => Promise<T>, { repeatable = true } = {}): Promise<T> {
    for (let retries = 0; ; retries++) {
      try {
        const answer = await work();
        if (typeof answer === 'object') return answer;
      } catch (error) {
        const { status, headers = {}, data } = (error as Failure).cause?.response ?? {};
        const seconds = Number(headers['retry-after'] ?? NaN) || 2 ** (retries + 1);
        const passes = status === 429 || (status === 503 && repeatable);
        if (passes && retries < PATIENCE.retries && seconds <= PATIENCE.seconds) {
          this.access.notice(`Jira answered ${status}. Waiting ${seconds} s.`);
          await sleep(seconds * 1000);
          continue;
        }
        const said = isMapping(data)
          ? [data.errorMessages, isMapping(data.errors) ? Object.values(data.errors) : [], data.message].flat()
          : [];
        throw serviceError(
          'Jira',
          status,
          said.filter((text) => typeof text === 'string').join(' ') || messageOf(error),
          this.token,
        );
      }
      throw new UsageError(`${this.url} answers with a page, and not as Jira's API does.`, 'Check trackers.jira.url.');
    }
  }
}
