import * as z from 'zod';
import { geolocation, permissions } from './permissions.js';
import { trackersSchema } from './trackers.js';
import {
  fault,
  locale,
  pageUrl,
  secretReference,
  text,
  timezone,
  valueOrReference,
  viewport,
  webUrl,
} from './values.js';

// A day. Timers overflow, and fire at once, not far above three weeks.
const seconds = (fallback: number, what: string) =>
  z.number().positive().max(86_400).default(fallback).describe(`Seconds for ${what}`);

/** Matches requests. Every field that is given must match. */
export const ruleSchema = z
  .strictObject({
    method: text
      .toUpperCase()
      .refine(
        (method) =>
          /^(GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS|QUERY|REPORT|SEARCH|PROPFIND|PROPPATCH|MKCOL|COPY|MOVE|LOCK|UNLOCK|WS)$/.test(
            method,
          ),
        fault('is not a method.', 'Write one HTTP method such as POST, or WS. Leave it out to match every method.'),
      )
      .optional()
      .describe('An HTTP method, or WS for a WebSocket frame'),
    path: text
      .refine(
        (path) => /^([/*]|(https?|wss?):\/\/)/i.test(path),
        fault('can match no request.', 'Start it with /, * or https://.'),
      )
      .describe('A path in which * stands for any characters, with an optional ?name=value; or a whole URL'),
    header: text
      .refine(
        (header) => /^[\w-]+\s*[:=]\s*\S/.test(header),
        fault('is not a header with its value.', 'Write name=value, such as next-action=40aa11.'),
      )
      .optional()
      .describe('A header that the request has, as name=value, in which * stands for any characters'),
    body: text.optional().describe('Text that the body contains, in which * stands for any characters'),
  })
  .describe('A rule such as { method: POST, path: /api/search }');

export const emulationSchema = z.strictObject({
  viewport: viewport.optional(),
  device: text.optional().describe("A name from Playwright's device list, such as Pixel 7"),
  locale: locale.optional().describe('A language tag such as de-DE'),
  timezone: timezone.optional().describe('An IANA time zone such as Europe/Berlin'),
  geolocation: geolocation.optional().describe('A place such as { latitude: 52.52, longitude: 13.4 }'),
  permissions: permissions.optional().describe('What the browser allows the app, such as [notifications]'),
});

const loginStepSchema = z
  .union([
    z.strictObject({ goto: text }),
    z.strictObject({ click: text }),
    z.strictObject({ fill: text, value: z.string().describe('Text, or "{{username}}", "{{password}}" or "{{otp}}"') }),
    z.strictObject({ select: text, value: z.string() }),
    z.strictObject({ press: text }),
    z.strictObject({ waitFor: text }),
  ])
  .describe('One of goto, click, press, waitFor, or fill or select with a value. Quote what starts with # or {{');

export const roleSchema = z
  .strictObject({
    username: valueOrReference.optional().describe('op://…, env:NAME or plain text'),
    password: secretReference.optional().describe('op://… or env:NAME'),
    otp: secretReference.optional().describe('op://…?attribute=otp or env:NAME'),
    email: z.email().optional().describe('Where the role gets its mail, if that is not its username'),
    storageState: text.optional().describe('An existing storageState file, used in place of a login'),
    login: z
      .strictObject({
        url: pageUrl.describe('The page where a login starts, such as /login'),
        steps: z.array(loginStepSchema).optional().describe('Steps for a form that is not found by itself'),
        script: text.optional().describe("A module that signs in, from the project's root"),
        mail: z.enum(['code', 'link']).optional().describe('What the app e-mails for a login. Needs mail.url'),
        shared: z.boolean().default(true).describe('false gives each job its own login'),
      })
      .optional()
      .describe('How to sign in: url, and steps or script for an odd form'),
    signedIn: z
      .strictObject({
        url: pageUrl.describe('A page that needs a login, such as /account'),
        text: text.optional().describe('Text that only a signed-in user sees there'),
        selector: text.optional().describe('An element that only a signed-in user sees there'),
      })
      .describe('The url of a protected page, and a text or selector that only a signed-in user sees on it'),
  })
  .describe('A role: username, password, login and signedIn');

const codexOverride = z
  .string()
  .refine(
    (entry) => /^[^-\s=][^=]*=./s.test(entry),
    fault('is not key=value.', 'Write it as Codex takes it after -c, with no leading "-": model_verbosity="low".'),
  );

const basicAuthSchema = z.strictObject({
  username: valueOrReference.describe('op://…, env:NAME or plain text'),
  password: secretReference.describe('op://… or env:NAME'),
});

export const configSchema = z.strictObject({
  version: z
    .int()
    .min(1)
    .refine((version) => version <= 1, fault('is newer than this qa-fanout reads.', 'Update qa-fanout.'))
    .optional()
    .describe('The version of this format: 1'),
  baseUrl: webUrl.describe('The address of the app, such as https://shop.test. QA_BASE_URL overrides it'),
  origins: z
    .array(webUrl)
    .default([])
    .describe('Further origins of the app, such as its API. QA_ORIGINS overrides them'),
  insecureHosts: z
    .array(text.refine((host) => !/[/\s]/.test(host), fault('is not a host name.', 'Leave out the scheme and path.')))
    .default([])
    .describe('Hosts that may get credentials over HTTP or a bad certificate'),
  basicAuth: basicAuthSchema
    .optional()
    .describe("The username and password of HTTP basic auth, sent to the app's origins only"),
  headers: z
    .record(text, valueOrReference)
    .default({})
    .describe("Headers for the app's origins only, as Name: op://…, env:NAME or plain text"),
  browser: emulationSchema.default({}).describe('The viewport, device, locale and timezone of tickets that set none'),
  mail: z
    .strictObject({
      url: webUrl.describe('The address of the Mailpit to which the app sends its mail, such as http://localhost:8025'),
      domain: z.hostname().default('example.test').describe('The domain of {{email}}'),
      basicAuth: basicAuthSchema.optional().describe('The username and password that Mailpit asks for'),
    })
    .optional()
    .describe('Lets tickets and logins read e-mail: url'),
  concurrency: z.int().min(1).max(50).default(3).describe('How many jobs run at once, from 1 to 50'),
  roles: z
    .record(text, roleSchema)
    .default({})
    .describe('Roles by name. The first is the default; none: a public site'),
  guard: z
    .strictObject({
      allow: z.array(ruleSchema).default([]).describe('Requests that only read, whatever their method'),
      drop: z.array(ruleSchema).default([]).describe('Requests that are refused without affecting a verdict'),
      logout: z.array(ruleSchema).default([]).describe('Further requests that end a login'),
      evaluate: z.boolean().default(false).describe('Give agents browser_evaluate'),
    })
    .prefault({})
    .describe('Rules for the network guard: allow, drop, logout'),
  agent: z
    .strictObject({
      model: text.default('gpt-6.2-sol').describe('The model that Codex uses'),
      effort: text.default('high').describe('Its reasoning effort'),
      secondModel: text.optional().describe('The model of the blind second agent. Default: model'),
      secondEffort: text.default('xhigh').describe('The effort of the blind second agent'),
      config: z.array(codexOverride).default([]).describe('A list of key=value overrides for Codex'),
      codex: text.optional().describe('Another Codex binary'),
      maxToolCalls: z
        .int()
        .positive()
        .default(150)
        .describe('The most tool calls of a job, for every four of its criteria'),
    })
    .prefault({})
    .describe('Settings for Codex, such as model and effort'),
  trackers: trackersSchema,
  timeouts: z
    .strictObject({
      job: seconds(900, 'a job, for every four of its criteria'),
      idle: seconds(300, 'which a job may show no sign of life'),
      check: seconds(5, 'a check to come true'),
      action: seconds(5, 'a click or other action'),
      navigation: seconds(30, 'a page to load'),
      login: seconds(60, 'a login'),
      secret: seconds(60, '1Password to answer'),
      hook: seconds(120, "a ticket's setup or teardown"),
      outage: seconds(60, 'an app that stops answering during a run'),
    })
    .prefault({})
    .describe('In seconds'),
});

export type Config = z.infer<typeof configSchema>;
export type Role = z.infer<typeof roleSchema>;

/** The JSON Schema of config.yaml, for editors. */
export function configJsonSchema(): Record<string, unknown> {
  return { ...z.toJSONSchema(configSchema, { io: 'input', target: 'draft-7' }), title: 'qa-fanout config' };
}
