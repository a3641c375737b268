import { ROOT, make } from "./common.js";

const { paths, components } = await (await fetch(new URL("openapi.json", ROOT))).json();

// A schema as an outline of the JSON that it allows.
function outline(schema, indent = "") {
  if (schema.$ref) return outline(components.schemas[schema.$ref.split("/").pop()], indent);
  if (schema.anyOf) return schema.anyOf.map((one) => outline(one, indent)).join(" | ");
  if (schema.enum) return schema.enum.map((one) => JSON.stringify(one)).join(" | ");
  if (schema.items) return `[${outline(schema.items, indent)}]`;
  if (!schema.properties) return schema.type ?? "any";
  const lines = Object.entries(schema.properties).map(([name, one]) => {
    const optional = schema.required?.includes(name) ? "" : "?", about = one.description ? `  // ${one.description}` : "";
    return `${indent}  ${name}${optional}: ${outline(one, `${indent}  `)}${about}\n`;
  });
  return `{\n${lines.join("")}${indent}}`;
}

function described(path, method, { summary, parameters = [], requestBody, responses }) {
  const body = (title, { content = {} } = {}) => Object.entries(content).map(([type, { schema }]) => `${title} ${type} ${schema ? outline(schema) : ""}`);
  const query = parameters.filter((one) => one.in === "query").map((one) => `?${one.name}: ${outline(one.schema)}`);
  const parts = [...query, ...body("Takes", requestBody), ...body("Gives", responses[200] ?? responses[201])];
  const title = make("summary", {}, make("code", {}, `${method.toUpperCase()} ${path} `), make("span", { className: "hint" }, summary));
  return make("details", {}, title, make("pre", {}, parts.join("\n")));
}

const calls = Object.entries(paths).flatMap(([path, methods]) => Object.entries(methods).map((pair) => [path, ...pair]));
for (const [tag, own] of Map.groupBy(calls, ([, , about]) => about.tags[0])) {
  document.querySelector("main").append(make("section", { className: "card" }, make("h2", {}, tag), ...own.map((call) => described(...call))));
}
