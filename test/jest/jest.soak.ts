import { describeJest } from './suite.ts';

// Babel has to translate the whole package first.
describeJest('CommonJS');
