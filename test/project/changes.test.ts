import { expect, test } from 'vitest';
import { settingsSchema } from '../../src/project/tickets/settings.js';

const allowed = (...changes: string[]) => settingsSchema.safeParse({ changes }).data?.changes ?? [];

test.each(
  `do not change anything|"Do not change anything"|Please don't touch the data|Make no changes|Avoid any writes|view only
  Just look around|Leave everything as it is|Look, but do not click Save|Open the page without saving|zero changes
  This ticket is read-only|Data stays unchanged|forbidden|Check the list; no edits|🚫 writes|Bitte nichts ändern
  Es darf nicht gespeichert werden|Ne rien modifier|aucune modification|sans modification|No cambiar nada|sin cambios
  Non modificare nulla|Não alterar nada|niets wijzigen|inga ändringar|bez zmian|Ничего не менять|hiçbir şeyi değiştirme
  不要修改任何内容|何も変更しない|변경하지 마세요|لا تغير أي شيء|कुछ भी न बदलें|Lecture seule|solo lectura`.split(
    /\||\n\s*/,
  ),
)('%s allows no write', (change) => expect(allowed(change)).toEqual([]));

test.each([
  'Rename the order "Test 12" and rename it back',
  'Create a note titled "Do not disturb"',
  'Create an order with no items',
  'Save an address without a postcode',
  'Rename the order, but do not delete it',
  'Rename the order and change nothing else',
  'Only rename the draft',
  'Mark the message as read',
  'Add a non-empty comment',
  'Bestellung umbenennen',
  'Renommer la commande',
  '注文の名前を変更する',
  'Any order; they are kept in this browser only, and nothing needs undoing',
])('%s stays a permission', (change) => expect(allowed(change)).toEqual([change]));

test('a refusal beside a permission is refused, and a limit on it is not', () => {
  expect(settingsSchema.safeParse({ changes: ['Rename it', 'Do not change anything'] }).success).toBe(false);
  expect(settingsSchema.safeParse({ changes: ['No', 'it looks at the list'] }).success).toBe(false);
  expect(allowed('Rename it', 'nothing else')).toEqual(['Rename it']);
});
