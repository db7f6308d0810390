// One npm contender: `node drivers.mjs NAME PEERS_FOLDER`. The protocol is that of drivers.py.
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";

const [name, peers] = process.argv.slice(2);
const size = { cols: 100, rows: 30 };
const load = (path) => import(pathToFileURL(`${peers}/node_modules/${path}`));

const drivers = {
  async tuistory() {
    const { launchTerminal } = await load("tuistory/dist/index.js");
    let session;
    return {
      async start([command, ...args]) {
        session = await launchTerminal({ command, args, ...size, idleDelayMs: 1 });
      },
      press: (key) => session.sendKey(key),
      wait: (text, timeout) => session.waitForText(text, { timeout }),
      close: () => session.close(),
    };
  },
};

const driver = await drivers[name]();
for await (const line of createInterface({ input: process.stdin })) {
  const [verb, argument, text, timeout] = JSON.parse(line);
  let answer = null;
  if (verb === "close") {
    driver.close();
  } else if (verb === "daemons") {
    answer = [];
  } else {
    const start = performance.now();
    await driver[verb](argument);
    answer = await driver.wait(text, timeout * 1000).then(
      () => (performance.now() - start) / 1000,
      () => null,
    );
  }
  console.log(JSON.stringify(answer));
}
process.exit(0);
