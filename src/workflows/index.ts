export { ralphIssues } from './issues.js';
export { ralphJob } from './job.js';
export { ralphLane } from './lane.js';
export { ralphLaunch } from './launch.js';
export { ralphLoop } from './loop.js';
export { ralphPipeline } from './pipeline.js';
export { ralphMachine, ralphRequest } from './request.js';
