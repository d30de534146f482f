import * as z from 'zod';
import { cached } from '../cached.js';
import { EnvironmentError } from '../errors.js';
import { askCodex, findCodex } from './binary.js';

const catalogSchema = z.object({
  models: z.array(
    z.object({
      slug: z.string(),
      visibility: z.string(),
      description: z.string().nullish(),
      upgrade: z.unknown().optional(),
      tool_mode: z.string().nullish(),
      supported_reasoning_levels: z.array(z.object({ effort: z.string() })),
    }),
  ),
});

export interface KnownModel {
  name: string;
  efforts: string[];
  listed: boolean;
  /** Codex calls it legacy, or offers a successor. */
  legacy: boolean;
  /** It calls tools from scripts. Other models, and those that Codex does not know, call them directly. */
  runsScripts: boolean;
}

/** The models of the user's account, which Codex falls back from to those it shipped with. A custom provider may have others. */
export async function knownModels(binary: string = findCodex(), overrides: string[] = []): Promise<KnownModel[]> {
  const args = ['debug', 'models', '--disable', 'plugins', ...overrides.flatMap((override) => ['-c', override])];
  const { ok, stdout, stderr } = await askCodex(binary, args);
  if (!ok) throw new EnvironmentError(`Codex could not list its models: ${stderr}`, "Correct Codex's config.");
  return catalogSchema.parse(JSON.parse(stdout)).models.map((model) => ({
    name: model.slug,
    efforts: model.supported_reasoning_levels.map((level) => level.effort),
    listed: model.visibility === 'list',
    legacy: Boolean(model.upgrade) || /legacy/i.test(model.description ?? ''),
    runsScripts: model.tool_mode?.startsWith('code_mode') ?? false,
  }));
}

const catalogs = new Map<string, Promise<KnownModel[]>>();

/** Asked once a process. A Codex that cannot answer will fail the job itself, and say more about why. */
export async function runsScripts(model: string, binary: string, overrides: string[]): Promise<boolean> {
  const key = JSON.stringify([binary, overrides, process.env.CODEX_HOME]);
  const catalog = cached(catalogs, key, () => knownModels(binary, overrides).catch(() => []));
  return (await catalog).some((known) => known.name === model && known.runsScripts);
}
