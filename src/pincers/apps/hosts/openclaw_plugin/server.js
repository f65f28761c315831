// Calls a tool of `pincers mcp`, which is started on first use and ends with OpenClaw.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

const HANDSHAKE = {
  protocolVersion: "2025-11-25",
  capabilities: {},
  clientInfo: { name: "openclaw-pincers-plugin", version: "1" },
};

export class Server {
  #options;
  #connection;

  constructor(options) {
    this.#options = options;
  }

  async call(name, args, signal) {
    if (!this.#connection?.open) this.#connection = new Connection(this.#options);
    const connection = this.#connection;
    await connection.ready;
    return connection.request("tools/call", { name, arguments: args }, signal);
  }

  close() {
    this.#connection?.close();
  }
}

class Connection {
  open = true;
  #child;
  #waiting = new Map();
  #lastId = 0;

  constructor({ command, args, env }) {
    const child = spawn(command, args, { env: { ...process.env, ...env }, windowsHide: true });
    this.#child = child;
    let complaint = "";
    child.stderr.setEncoding("utf8").on("data", (text) => (complaint = (complaint + text).slice(-1000)));
    child.stdin.on("error", () => {}); // The close event reports it.
    child.on("error", (error) => this.#fail(`${error.message}. Run \`pincers install openclaw\` again.`));
    child.on("close", () => this.#fail(complaint.trim()));
    createInterface({ input: child.stdout }).on("line", (line) => this.#receive(line));
    this.ready = this.request("initialize", HANDSHAKE).then(() =>
      this.#send({ method: "notifications/initialized" }),
    );
  }

  async request(method, params, signal) {
    signal?.throwIfAborted();
    const id = ++this.#lastId;
    const cancel = () => {
      this.#send({ method: "notifications/cancelled", params: { requestId: id } });
      this.#waiting.get(id).reject(signal.reason);
    };
    try {
      return await new Promise((resolve, reject) => {
        this.#waiting.set(id, { resolve, reject });
        this.#keepNodeAlive();
        signal?.addEventListener("abort", cancel);
        this.#send({ id, method, params });
      });
    } finally {
      signal?.removeEventListener("abort", cancel);
      this.#waiting.delete(id);
      this.#keepNodeAlive();
    }
  }

  close() {
    this.open = false;
    this.#child.stdin.end();
  }

  #send(message) {
    this.#child.stdin.write(JSON.stringify({ jsonrpc: "2.0", ...message }) + "\n");
  }

  #receive(line) {
    let message;
    try {
      message = JSON.parse(line);
    } catch {
      return; // A stray line must not take the gateway down.
    }
    const waiter = message?.method ? undefined : this.#waiting.get(message?.id);
    if (message?.error) waiter?.reject(new Error(message.error.message));
    else waiter?.resolve(message.result);
  }

  #fail(cause) {
    this.open = false;
    for (const { reject } of this.#waiting.values()) reject(new Error(`Pincers stopped. ${cause}`));
  }

  // An idle server must not keep a finished `openclaw agent --local` from exiting.
  #keepNodeAlive() {
    const child = this.#child;
    for (const handle of [child, child.stdin, child.stdout, child.stderr]) {
      handle[this.#waiting.size ? "ref" : "unref"]?.();
    }
  }
}
