import { Kind, OperationTypeNode, parse, type OperationDefinitionNode } from 'graphql/language/index.js';
import { orUndefined } from '../../or-undefined.js';

/** What a GraphQL request would run. */
export interface Operation {
  mutates: boolean;
  name?: string;
  /** The top-level fields, without their aliases. */
  fields: string[];
}

const ENVELOPE = new Set(['query', 'variables', 'operationName', 'extensions', 'id']);

function operationsIn(document: string): OperationDefinitionNode[] {
  // What is not GraphQL is an ordinary body, and so a write.
  const definitions = orUndefined(() => parse(document, { noLocation: true }).definitions) ?? [];
  return definitions.filter((one) => one.kind === Kind.OPERATION_DEFINITION);
}

/** Reads `{query, variables, …}`. Any other key means that the query is data being saved, not a query being run. */
export function operationOf(envelope: unknown): Operation | undefined {
  if (typeof envelope !== 'object' || envelope === null) return undefined;
  const { query, operationName } = envelope as Record<string, unknown>;
  if (typeof query !== 'string' || Object.keys(envelope).some((key) => !ENVELOPE.has(key))) return undefined;
  const operations = operationsIn(query);
  const named = operations.filter(({ name }) => name !== undefined && name.value === operationName);
  const run = named.length > 0 ? named : operations;
  if (run.length === 0) return undefined;
  const fields = run
    .flatMap(({ selectionSet }) => selectionSet.selections)
    .map((one) => (one.kind === Kind.FIELD ? one.name.value : '...'))
    .filter((name) => name !== '__typename');
  const mutates = run.some(({ operation }) => operation === OperationTypeNode.MUTATION);
  return { mutates, fields, name: run.length === 1 ? run[0]!.name?.value : undefined };
}
