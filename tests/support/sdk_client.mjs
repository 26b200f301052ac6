// A client of `taffrail mcp` made with the official SDK. It lists the tools, makes some calls, and prints what it got.
// Usage: node sdk_client.mjs TAFFRAIL PROJECT '[{"name": "memory_health", "arguments": {}}]'

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const [command, project, calls] = process.argv.slice(2);
const client = new Client({ name: "example", version: "1.0.0" });
// Without `env`, the SDK passes on only a few variables, and TAFFRAIL_HOME is not among them.
await client.connect(new StdioClientTransport({ command, args: ["mcp", "--project", project], env: process.env }));

const { tools } = await client.listTools();
const results = [];
for (const call of JSON.parse(calls)) {
  results.push(await client.callTool(call));
}
console.log(JSON.stringify({ server: client.getServerVersion(), tools, results }));
await client.close();
