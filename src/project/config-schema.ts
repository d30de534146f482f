import { z } from 'zod';

const text = z.string().min(1);
const seconds = z.number().positive();

/** Matches requests. Every field that is given must match. */
export const ruleSchema = z.strictObject({
  method: text.optional().describe('An HTTP method, or WS for a WebSocket frame'),
  path: text.describe('A path in which * stands for any characters, with an optional ?name=value; or a whole URL'),
  body: text.optional().describe('Text that the body contains, in which * stands for any characters'),
});

export const emulationSchema = z.strictObject({
  viewport: z.strictObject({ width: z.int().positive(), height: z.int().positive() }).optional(),
  device: text.optional().describe("A name from Playwright's device list, such as Pixel 7"),
  locale: text.optional(),
  timezone: text.optional(),
});

const loginStepSchema = z.union([
  z.strictObject({ goto: text }),
  z.strictObject({ click: text }),
  z.strictObject({ fill: text, value: z.string().describe('Text, or {{username}}, {{password}} or {{otp}}') }),
  z.strictObject({ select: text, value: z.string() }),
  z.strictObject({ press: text }),
  z.strictObject({ waitFor: text }),
]);

export const roleSchema = z.strictObject({
  username: text.optional().describe('op://…, env:NAME or plain text'),
  password: text.optional().describe('op://… or env:NAME'),
  otp: text.optional().describe('op://…?attribute=otp or env:NAME'),
  storageState: text.optional().describe('An existing storageState file, used in place of a login'),
  login: z
    .strictObject({
      url: text,
      steps: z.array(loginStepSchema).optional(),
      script: text.optional(),
      shared: z.boolean().default(true),
    })
    .optional(),
  signedIn: z.strictObject({ url: text, text: text.optional(), selector: text.optional() }),
});

export const configSchema = z.strictObject({
  baseUrl: z.url(),
  origins: z.array(z.url()).default([]).describe('Further origins of the app, such as its API'),
  insecureHosts: z.array(text).default([]).describe('Hosts that may get credentials over HTTP or a bad certificate'),
  basicAuth: z.strictObject({ username: text, password: text }).optional(),
  headers: z.record(text, text).default({}).describe("Sent to the app's origins only: op://…, env:NAME or plain text"),
  browser: emulationSchema.default({}),
  concurrency: z.int().min(1).max(50).default(3),
  roles: z.record(text, roleSchema).default({}),
  guard: z
    .strictObject({
      allow: z.array(ruleSchema).default([]).describe('Requests that only read, whatever their method'),
      drop: z.array(ruleSchema).default([]).describe('Requests that are refused without affecting a verdict'),
      logout: z.array(ruleSchema).default([]).describe('Further requests that end a login'),
      evaluate: z.boolean().default(false).describe('Give agents browser_evaluate'),
    })
    .prefault({}),
  agent: z
    .strictObject({
      model: text.default('gpt-5.6-sol'),
      effort: text.default('high'),
      secondEffort: text.default('xhigh').describe('The effort of the blind second agent'),
      config: z.array(text).default([]).describe('key=value overrides for Codex'),
      codex: text.optional().describe('Another Codex binary'),
      maxToolCalls: z.int().positive().default(150),
    })
    .prefault({}),
  timeouts: z
    .strictObject({
      job: seconds.default(900),
      idle: seconds.default(300),
      check: seconds.default(5),
      action: seconds.default(5),
      navigation: seconds.default(30),
      login: seconds.default(60),
      secret: seconds.default(60),
      hook: seconds.default(120).describe("For a ticket's setup and teardown"),
    })
    .prefault({})
    .describe('In seconds'),
});

export type Config = z.infer<typeof configSchema>;
export type Role = z.infer<typeof roleSchema>;
