// Which server, key and chat to use: arguments, then the environment, then what the first run saved.

import { ElicitError, invalid } from "./errors.js";
import { isPlainObject } from "./json.js";

export interface Settings {
  url: string;
  apiKey: string;
  chatId: string;
}

const DEFAULT_URL = "http://127.0.0.1:8000";
const PRINTABLE_ASCII = /^[ -~]*$/;
// Browsers and some edge runtimes have none.
const node = globalThis.process as Partial<NodeJS.Process> | undefined;

export function resolveSettings(chosen: Partial<Settings>): Settings {
  let url = chosen.url?.trim() || variable("ELICIT_URL");
  let apiKey = chosen.apiKey?.trim() || variable("ELICIT_API_KEY");
  let chatId = chosen.chatId?.trim() || variable("ELICIT_CHAT_ID");
  const saved = url && apiKey && chatId ? {} : readSaved();
  url = baseUrl(url || saved.url || DEFAULT_URL);
  // The saved key goes only to the server that issued it, and the saved chat only with that key.
  if (!apiKey && url === saved.url?.replace(/\/+$/, "")) apiKey = saved.api_key ?? "";
  if (!apiKey) {
    const message = saved.url
      ? `There is no key for ${url}. Set ELICIT_API_KEY: the key saved here is only for ${saved.url}.`
      : "There is no key. Set ELICIT_URL and ELICIT_API_KEY, or start a server with `elicit serve`.";
    throw new ElicitError("unauthenticated", message);
  }
  if (!PRINTABLE_ASCII.test(apiKey)) {
    throw new ElicitError("unauthenticated", "The key holds characters that no key has. Copy it again.");
  }
  if (!chatId && apiKey === saved.api_key) chatId = saved.chat_id ?? "";
  return { url, apiKey, chatId };
}

function variable(name: string): string {
  return node?.env?.[name]?.trim() ?? "";
}

function baseUrl(url: string): string {
  const isWeb = /^https?:\/\/[^/][^ ?#@\\]*$/i.test(url) && PRINTABLE_ASCII.test(url) && URL.canParse(url);
  if (!isWeb || new URL(url).port === "0") {
    throw invalid("ELICIT_URL", `Must be the server's http or https address, such as ${DEFAULT_URL}.`);
  }
  return url.replace(/\/+$/, "").replace(/\/api\/v1$/, "");
}

function readSaved(): Partial<Record<string, string>> {
  // An import would break the package wherever there are no files.
  if (!node?.getBuiltinModule) return {};
  let path, text;
  try {
    path = `${dataFolder(node.getBuiltinModule("node:os").homedir)}/client.json`;
    text = node.getBuiltinModule("node:fs").readFileSync(path);
  } catch {
    return {};
  }
  let saved: unknown;
  try {
    // The decoder drops the byte-order mark that some editors add.
    saved = JSON.parse(new TextDecoder().decode(text));
  } catch {
    // Refused below.
  }
  if (!isPlainObject(saved)) throw invalid(path, "This is not a JSON object. Mend it or delete it.");
  const texts = Object.entries(saved).filter(
    (entry): entry is [string, string] => typeof entry[1] === "string",
  );
  return Object.fromEntries(texts);
}

/** Where the server keeps its data, which it asks of Python's platformdirs. */
function dataFolder(home: () => string): string {
  const chosen = variable("ELICIT_DATA_DIR");
  if (chosen) return chosen.replace(/^~(?=$|[/\\])/, home);
  if (node?.platform === "win32") return `${variable("LOCALAPPDATA")}/elicit`;
  const usual = node?.platform === "darwin" ? "Library/Application Support" : ".local/share";
  const shared = variable("XDG_DATA_HOME");
  return `${shared.startsWith("/") ? shared : `${home()}/${usual}`}/elicit`;
}
