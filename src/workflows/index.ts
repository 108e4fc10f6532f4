export { ralphIssues } from './issues.js';
export { ralphJob } from './job.js';
export { ralphLane } from './lane.js';
export { ralphLaunch } from './launch.js';
export { ralphLease } from './lease.js';
export { ralphLoop } from './loop.js';
export { ralphPipeline } from './pipeline.js';
export { ralphHost, ralphPlanOwner } from './presence.js';
export { ralphMachine, ralphRequest } from './request.js';
