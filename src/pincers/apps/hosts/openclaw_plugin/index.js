// Makes Pincers OpenClaw's web_fetch, and one of its image providers. Pincers does all the work.
import { readFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { basename } from "node:path";
import { Server } from "./server.js";

// `pincers install openclaw` writes this file.
const { command, args, timeoutMs, tool } = JSON.parse(readFileSync(new URL("pincers.json", import.meta.url), "utf8"));
// OpenClaw waits for an image in the background, so it needs no `pending`.
const server = new Server({ command, args, env: { PINCERS_IMAGE_WAIT_SECONDS: "86400" } });

const webFetch = {
  ...tool,
  label: "Web Fetch",
  // Through tool search, a result would arrive as escaped JSON, and a picture as base64 text.
  catalogMode: "direct-only",
  resultContentSource: "network",
  getExecutionTimeoutMs: () => timeoutMs,
  async execute(_id, params, signal) {
    const { content, isError } = await server.call(tool.name, params, signal);
    return { content, details: isError ? { status: "error" } : {} };
  },
};

// Pincers fits each of these to the model that it uses, and says when it cannot.
const abilities = { maxCount: 10, supportsSize: true, supportsAspectRatio: true, supportsResolution: true };

const imageProvider = {
  id: "pincers",
  label: "Pincers",
  defaultModel: "auto",
  models: ["auto"],
  defaultTimeoutMs: timeoutMs,
  // Only where it was chosen: as an automatic fallback it could pay for an image a second time.
  isConfigured: ({ cfg }) => JSON.stringify(cfg?.agents?.defaults?.mediaModels?.image ?? "").includes("pincers/"),
  capabilities: {
    generate: abilities,
    edit: { ...abilities, enabled: true, maxInputImages: 10 },
    output: {
      qualities: ["low", "medium", "high", "xhigh", "max", "auto"],
      formats: ["png", "jpeg", "webp"],
      backgrounds: ["transparent", "opaque", "auto"],
    },
  },
  async generateImage(request) {
    const { prompt, model, count, size, aspectRatio, resolution, quality, outputFormat, background } = request;
    const { content, isError } = await server.call("image_generate", {
      ...{ prompt, count, size, aspectRatio, resolution, quality, outputFormat, background },
      model: model === "auto" ? undefined : model,
      images: request.inputImages?.map((image) => `data:${image.mimeType};base64,${image.buffer.toString("base64")}`),
    });
    if (isError) throw new Error(content[0].text);
    const { images, ...metadata } = JSON.parse(content[0].text);
    const read = async ({ path, mimeType }) => ({ buffer: await readFile(path), mimeType, fileName: basename(path) });
    return { images: await Promise.all(images.map(read)), model, metadata };
  },
};

export default {
  id: "pincers",
  name: "Pincers",
  register(api) {
    api.registerTool(webFetch);
    api.registerImageGenerationProvider(imageProvider);
    api.registerService({ id: "pincers", start() {}, stop: () => server.close() });
  },
};
