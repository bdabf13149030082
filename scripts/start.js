// npm start: builds, and serves the playground and the examples on this machine only.

import { createServer } from "node:http";
import { join } from "node:path";
import { root, stop } from "./lib/shell.js";

await import("./build.js");
const { default: sirv } = await import("sirv");

const folder = (/** @type {string} */ name) => sirv(join(root, name), { dev: true });
const [page, checkout] = [folder("dist"), folder(".")];
const server = createServer((request, response) => {
  const isExample = /^\/(examples|dist|node_modules\/reveal\.js)\//.test(
    new URL(request.url ?? "", "http://localhost").pathname,
  );
  // The published site keeps each version in its own folder, which is where embed snippets point.
  request.url = request.url?.replace(/^\/v\d+\.\d+\.\d+\//, "/");
  (isExample ? checkout : page)(request, response);
});

let port = Number(process.env.PORT ?? 8080);
server.on("error", (/** @type {NodeJS.ErrnoException} */ error) => {
  if (error.code === "EADDRINUSE" && !process.env.PORT) server.listen(++port, "127.0.0.1");
  else stop(`The server could not start: ${error.message}. Set PORT to a free port.`);
});
server.on("listening", () => {
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  console.log(`\nDescent Lab is at http://localhost:${port}/  (Ctrl+C stops it)`);
});
server.listen(port, "127.0.0.1");
