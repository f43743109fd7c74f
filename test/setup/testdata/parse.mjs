// parse.mjs ROOT FILE...
//
// Prints what GitHub's own parser says about workflows, and exits 1 if it says anything.
// The inputs and outputs of Airlock's actions are checked against their action.yml under ROOT.
import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { validate } from "@actions/languageservice";
import { TextDocument } from "vscode-languageserver-textdocument";
import { parse } from "yaml";

const [root, ...files] = process.argv.slice(2);

function metadata(action) {
  return action.name === "airlock" ? parse(readFileSync(join(root, action.path ?? "", "action.yml"), "utf8")) : undefined;
}

// The parser knows no step's outputs unless it is told of them.
function unknownOutputs(workflow) {
  const known = metadata({ name: "airlock" }).outputs;
  const used = [...workflow.matchAll(/steps\.(?:prepare|audit)\.outputs\.([\w-]+)/g)].map((match) => match[1]);
  return used.filter((name) => !(name in known)).map((name) => `the action has no output ${name}`);
}

async function check(file) {
  const text = readFileSync(file, "utf8");
  const document = TextDocument.create(pathToFileURL(resolve(file)).href, "yaml", 1, text);
  const diagnostics = await validate(document, { actionsMetadataProvider: { fetchActionMetadata: async (action) => metadata(action) } });
  // It also reports each action of which it was given no metadata.
  const messages = diagnostics.map((d) => d.message).filter((message) => !/^Unable to resolve action `(?![^`]*\/airlock[/@])/.test(message));
  for (const message of [...messages, ...unknownOutputs(text)]) {
    console.log(`${file}: ${message}`);
    process.exitCode = 1;
  }
}

for (const file of files) await check(file);
