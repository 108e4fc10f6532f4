# As in the local runtime. Without these, each step takes 50 ms and each timer at least a second.
system.enableActivityEagerExecution:
  - value: true
history.transferProcessorMaxPollRPS:
  - value: 1000
history.timerProcessorMaxPollRPS:
  - value: 1000
history.timerProcessorMaxTimeShift:
  - value: 10ms
history.workflowIdReuseMinimalInterval:
  - value: 0s
frontend.enableServerVersionCheck:
  - value: false
# Projects take turns on a pool's task queue, which is exact only within one partition.
matching.autoEnableV2:
  - value: true
matching.numTaskqueueWritePartitions:
  - value: 1
