// Node.js queues what a full pipe will not take, and process.exit() would drop it.
process.stdout._handle?.setBlocking?.(true);
