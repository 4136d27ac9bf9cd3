export { isPlainObject } from '../../base/built-ins.ts';
