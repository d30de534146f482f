import { checkCodex, findCodex, codexHome } from '../codex/binary.js';
import { loginStatus, sandboxStatus, type HealthCheck } from '../codex/health.js';
import { knownModels } from '../codex/models.js';
import { readUserConfig, withOverrides } from '../codex/user-config.js';
import { EnvironmentError } from '../errors.js';
import { configSchema, type Config } from '../project/config/schema.js';
import { Warning, type Checkup } from './checkup.js';

type Agent = Config['agent'];

function detailOf({ ok, detail, remedy }: HealthCheck): string {
  if (!ok) throw new EnvironmentError(detail, remedy);
  return detail;
}

export async function examineCodex(checkup: Checkup, agent: Agent = configSchema.shape.agent.parse({})): Promise<void> {
  const binary = (): string => findCodex(agent.codex);
  const checks: Record<string, () => Promise<string>> = {
    'Codex login': async () => detailOf(await loginStatus(binary(), agent.config)),
    'Codex model': () => checkModel(binary(), agent),
    'Codex sandbox': async () => {
      const { ok, detail, remedy } = await sandboxStatus(binary());
      if (!ok) throw new Warning(detail, `${remedy} \`qa agent\` and \`qa team\` need it; QA runs do not.`);
      return detail;
    },
  };
  const runs = await checkup.examine('Codex', () => checkCodex(binary()));
  for (const [name, check] of Object.entries(checks))
    await (runs ? checkup.examine(name, check) : checkup.skip(name, 'needs Codex'));
}

async function checkModel(binary: string, agent: Agent): Promise<string> {
  const models = await knownModels(binary, agent.config);
  const model = models.find(({ name }) => name === agent.model);
  if (!model) {
    const provider = withOverrides(readUserConfig(codexHome()), agent.config).model_provider ?? 'openai';
    const listed = models.filter((each) => each.listed).map(({ name }) => name);
    const cause = `This Codex does not know the model ${agent.model}`;
    // Only a request can show that an account lacks a model: the list is not complete for every kind of login.
    const owner = provider === 'openai' ? 'your account' : `the provider "${provider}"`;
    throw new Warning(cause, `That is fine if ${owner} has it. Codex knows: ${listed.join(', ')}.`);
  }
  for (const key of ['effort', 'secondEffort'] as const)
    if (!model.efforts.includes(agent[key]))
      throw new EnvironmentError(
        `${model.name} has no effort "${agent[key]}"`,
        `Set agent.${key} to one of: ${model.efforts.join(', ')}.`,
      );
  return `${model.name}, effort ${agent.effort}`;
}
