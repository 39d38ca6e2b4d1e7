export { openText } from './source.js';
export { saveText } from './write/save.js';
