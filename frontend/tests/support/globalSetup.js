import { Server } from "./server.js";

export default async function setup({ provide }) {
  const server = await new Server().start();
  provide("url", server.url);
  return () => server.remove();
}
