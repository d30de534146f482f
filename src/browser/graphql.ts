/** What a GraphQL request would run. */
export interface Operation {
  mutates: boolean;
  /** The top-level fields, without their aliases. */
  fields: string[];
}

const TOKEN = /"""[\s\S]*?(?<!\\)"""|"(?:[^"\\\n]|\\.)*"|#[^\n\r]*|[@$]?[_A-Za-z]\w*|\.\.\.|[{}():]/g;
const ENVELOPE = new Set(['query', 'variables', 'operationName', 'extensions', 'id']);

interface Definition {
  kind: string;
  name?: string;
  fields: string[];
}

function definitionsOf(document: string): Definition[] {
  const definitions: Definition[] = [];
  let head: string[] = [];
  let [braces, parentheses] = [0, 0];
  for (const [token] of document.matchAll(TOKEN)) {
    if (token === '(') parentheses++;
    else if (token === ')') parentheses--;
    else if (parentheses > 0 || /^["#@]/.test(token)) continue;
    else if (token === '}') braces--;
    else if (token === '{') {
      if (braces++ === 0) definitions.push({ kind: head[0] ?? 'query', name: head[1], fields: [] });
      head = [];
    } else if (braces === 0) head.push(token);
    else if (braces === 1 && token === ':') definitions.at(-1)?.fields.pop();
    else if (braces === 1 && token !== '__typename') definitions.at(-1)?.fields.push(token);
  }
  const wellFormed = definitions.every(({ kind }) => /^(query|mutation|subscription|fragment)$/.test(kind));
  return wellFormed && braces === 0 && parentheses === 0 && head.length === 0 ? definitions : [];
}

/** Reads `{query, variables, …}`. Any other key means that the query is data being saved, not a query being run. */
export function operationOf(envelope: unknown): Operation | undefined {
  if (typeof envelope !== 'object' || envelope === null) return undefined;
  const { query, operationName } = envelope as Record<string, unknown>;
  if (typeof query !== 'string' || Object.keys(envelope).some((key) => !ENVELOPE.has(key))) return undefined;
  const operations = definitionsOf(query).filter(({ kind }) => kind !== 'fragment');
  const named = operations.filter(({ name }) => name !== undefined && name === operationName);
  const run = named.length > 0 ? named : operations;
  if (run.length === 0) return undefined;
  return { mutates: run.some(({ kind }) => kind === 'mutation'), fields: run.flatMap(({ fields }) => fields) };
}
