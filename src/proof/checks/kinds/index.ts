// Every kind of check, under the name that an agent gives it.
export { accessible } from './accessible.js';
export { title, url } from './address.js';
export { clipboard } from './clipboard.js';
export { count, value, visible } from './content.js';
export { attribute, state } from './element.js';
export { style } from './style.js';
export { consoleError as console, dialog, download, request } from './events.js';
export { aligned, size } from './layout.js';
export { mail } from './mail.js';
export { order } from './order.js';
export { print } from './print.js';
export { rule } from './rule.js';
export { text } from './text.js';
export { control } from './control.js';
