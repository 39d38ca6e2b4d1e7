export { openText } from './source.js';
export { deletePartFiles, saveText } from './write/save.js';
