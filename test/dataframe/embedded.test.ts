import { sharedSession } from '../support/session.js';
import { dataFrameSuite } from './suite.js';

const { spark } = await sharedSession();

dataFrameSuite(() => spark);
