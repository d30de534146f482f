import * as z from 'zod';
import { meansNothing, refusalIn } from '../tickets/changes.js';
import { fault, secretReference, text, valueOrReference, webUrl } from './values.js';

export const REPOSITORY = /^[\w-]+\/(?!\.+$)[\w.-]+$/;

export const changeLabelsSchema = z
  .record(
    text,
    text.refine(
      (change) => !meansNothing(change) && !refusalIn(change),
      fault('reads as a refusal.', 'Say only what an issue with this label may change, or remove the label here.'),
    ),
  )
  .default({})
  .describe('Labels that let a pulled issue change data, as label: what may change');

export const trackersSchema = z
  .strictObject({
    github: z
      .strictObject({
        repository: text
          .regex(REPOSITORY, { abort: true })
          .optional()
          .describe('owner/name. Default: GITHUB_REPOSITORY'),
        apiUrl: webUrl.optional().describe('Default: GITHUB_API_URL, or https://api.github.com'),
        token: secretReference.default('env:GITHUB_TOKEN').describe('op://… or env:NAME'),
      })
      .prefault({})
      .describe('repository, apiUrl and token'),
    jira: z
      .strictObject({
        url: webUrl.describe('The site, such as https://shop.atlassian.net'),
        email: valueOrReference.optional().describe("The token's account on Jira Cloud. Leave it out on Data Center"),
        token: secretReference.default('env:JIRA_API_TOKEN').describe('op://… or env:NAME'),
        criteriaField: text.optional().describe('The name or id of the field with criteria, if its name is unusual'),
      })
      .optional()
      .describe('url, email, token and criteriaField'),
    changeLabels: changeLabelsSchema,
  })
  .prefault({})
  .describe('For qa pull and qa publish: github, jira and changeLabels');

export type Trackers = z.infer<typeof trackersSchema>;
