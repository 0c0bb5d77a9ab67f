// The npm package oidc-provider on loopback. A test posts to /arrange its people, and any fault to make.
// Arguments: the package's folder, and a port.
import { createSign, generateKeyPairSync, randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { json, text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";

const [folder, port] = process.argv.slice(2);
const { default: Provider } = await import(pathToFileURL(`${folder}/lib/index.js`).href);
// Its own pages fetch a font from the internet.
const HEAD = '<!doctype html><title>Provider</title><link rel="icon" href="data:,">';
const FORM = `${HEAD}<form method="post"><input name="login" aria-label="Login">
  <button>Continue</button><button name="refuse" value="yes">Refuse</button></form>`;

const newKey = () => ({ kid: randomUUID(), ...generateKeyPairSync("rsa", { modulusLength: 2048 }) });
const unpublished = newKey();
const secrets = [];
let key = newKey();
let plan;
let provider;
let stalled = 0;

function arrange(wanted) {
  plan = wanted;
  stalled = 0;
  if (plan.rotate) key = newKey();
  const method = plan.secret_in_body ? "client_secret_post" : "client_secret_basic";
  provider = new Provider(plan.behind_tls ?? `http://localhost:${port}`, {
    clients: [{ ...plan.client, token_endpoint_auth_method: method }],
    clientAuthMethods: [method],
    jwks: { keys: [{ ...key.privateKey.export({ format: "jwk" }), kid: key.kid }] },
    cookies: { keys: ["made-up"] },
    claims: { email: ["email", "email_verified"], profile: ["preferred_username", "given_name"], groups: ["groups"] },
    conformIdTokenClaims: !plan.claims_in_token,
    pkce: { required: () => true },
    features: { devInteractions: { enabled: false } },
    findAccount: (_, accountId) => ({ accountId, claims: () => ({ ...plan.people[accountId], sub: accountId }) }),
    loadExistingGrant: consent,
    renderError: (context, error) => (context.body = `${HEAD}${error.error}`),
  });
  provider.proxy = true;
  provider.use(spoil);
}

async function consent({ oidc }) {
  const grant = new provider.Grant({ clientId: oidc.client.clientId, accountId: oidc.session.accountId });
  grant.addOIDCScope(oidc.params.scope);
  await grant.save();
  return grant;
}

async function spoil(context, next) {
  await next();
  Object.assign(context.body ?? {}, plan.replies?.[context.path]);
  if (context.path !== "/token" || !context.body.id_token) return;
  if (plan.token) context.body.id_token = remade(context.body.id_token, plan.token);
  const { code, code_verifier } = context.oidc.params;
  secrets.push(code, code_verifier, context.body.id_token, context.body.access_token);
}

/** The same token with some claims changed, and signed again. */
function remade(token, { claims, signature }) {
  const [header, body] = token.split(".", 2).map((part) => JSON.parse(Buffer.from(part, "base64url")));
  if (signature === "none") header.alg = "none";
  const parts = [header, { ...body, ...claims }].map((part) => Buffer.from(JSON.stringify(part)));
  const signed = parts.map((part) => part.toString("base64url")).join(".");
  const { privateKey } = signature === "other key" ? unpublished : key;
  return `${signed}.${signature === "none" ? "" : createSign("sha256").update(signed).sign(privateKey, "base64url")}`;
}

async function interact(request, response) {
  if (request.method !== "POST") return response.setHeader("Content-Type", "text/html").end(FORM);
  const form = new URLSearchParams(await text(request));
  const result = form.has("refuse") ? { error: "access_denied" } : { login: { accountId: form.get("login") } };
  await provider.interactionFinished(request, response, result);
}

createServer(async (request, response) => {
  const { pathname } = new URL(request.url, "http://localhost");
  if (pathname === "/arrange") return response.end(arrange(await json(request)));
  if (plan?.behind_tls) request.headers["x-forwarded-proto"] = "https";
  if (pathname === "/report") return response.end(JSON.stringify({ secrets, stalled }));
  if (pathname.startsWith("/interaction/")) return interact(request, response);
  if (pathname === plan.stall) stalled += 1;
  while (pathname === plan.stall) await sleep(20);
  if (pathname === plan.broken?.path) return response.writeHead(plan.broken.status).end(plan.broken.body);
  if (pathname === plan.hang_up) return request.socket.destroy();
  provider.callback()(request, response);
}).listen(port, "127.0.0.1");
