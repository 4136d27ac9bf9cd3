import { describeJest } from './suite.ts';

describeJest('ES modules');
