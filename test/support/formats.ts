import { type Format, jsonFormat } from 'savekit';

/** Every format that a save must survive. Heavy tests take the first two. */
export const FORMATS: [name: string, make: () => Format][] = [['JSON', jsonFormat]];
