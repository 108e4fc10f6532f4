// Stands for temporal.exe: it passes its port on to a real server.
const net = require('node:net');
const { pipeline } = require('node:stream');

const [realPort, ...args] = process.argv.slice(2);
net
  .createServer((near) => pipeline(near, net.connect(realPort, '127.0.0.1'), near, () => {}))
  .listen(args[args.indexOf('--port') + 1], '127.0.0.1');
