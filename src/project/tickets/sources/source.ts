import * as z from 'zod';
import { fault, text, webUrl } from '../../config/values.js';
import { labelSettings } from '../formats/labels.js';
import { isMapping } from '../../input/shape.js';

const KEYS = { github: /^[\w-]+\/(?!\.+#)[\w.-]+#\d+$/, jira: /^[A-Z][A-Z\d_]*-\d+$/i };

export const isIssueKey = (tracker: string, key: string): boolean =>
  (tracker === 'github' || tracker === 'jira') && KEYS[tracker].test(key);

/** Where `qa pull` got a ticket. Each pull replaces it. */
export const sourceSchema = z
  .strictObject({
    tracker: z.enum(['github', 'jira']),
    key: text.describe('owner/name#12 or SHOP-12'),
    url: webUrl,
    labels: z.array(z.string()).default([]),
    hash: text.optional().describe('Of the text as it was pulled'),
  })
  .refine(({ tracker, key }) => isIssueKey(tracker, key), fault('names no issue.', 'Pull the ticket again.'))
  .describe('Written by qa pull');

export type Source = z.infer<typeof sourceSchema>;

/** An issue as a tracker gives it, with its text in a form that tickets are written in. */
export interface Issue {
  id: string;
  title: string;
  text: string;
  source: Source;
}

/** Below this line a pulled ticket's text is the project's own. */
export const KEPT_BELOW = '<!-- qa: What follows this line is kept when the issue is pulled again. -->';
export const UNREVIEWED = '<!-- qa: A model drafted these criteria. Review them, then delete this line. -->';

/** Front matter together with what the issue's labels set. The file's own settings win. */
export function withLabels(settings: unknown): unknown {
  if (!isMapping(settings) || !isMapping(settings.source)) return settings;
  const labels = [settings.source.labels].flat().filter((label) => typeof label === 'string');
  const given = labelSettings(labels);
  if (settings.roles !== undefined) delete given.role;
  const joined = (key: string) => [settings[key] ?? [], given[key] ?? []].flat();
  return { ...given, ...settings, tags: joined('tags'), owns: joined('owns') };
}
