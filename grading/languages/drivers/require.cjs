// Top-level await makes a program a module, which would otherwise lose `require`.
globalThis.require = require;
