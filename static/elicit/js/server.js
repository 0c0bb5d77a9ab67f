// Requests to the server, each in the name of the person that the page was drawn for.

const UNREACHABLE = "The server cannot be reached, so this may not have arrived. It is safe to try again.";

export const PERSON = document.body.dataset.user ?? "";

export const csrfToken = () => document.cookie.match(/(?:^|; )csrftoken=([^;]*)/)?.[1] ?? "";

/** Gives `{ok, status, body}` and never throws. A failure's body has the API's error shape. */
export async function request(url, fields, signal = AbortSignal.timeout(30000)) {
  const options = { headers: { Accept: "application/json", "X-Elicit-Person": PERSON }, signal };
  if (fields) {
    Object.assign(options, { method: "POST", body: new URLSearchParams(fields) });
    options.headers["X-CSRFToken"] = csrfToken();
  }
  let status = 0;
  try {
    const response = await fetch(url, options);
    status = response.status;
    const body = await response.json();
    if (status === 401 || body.error?.code === "other_sign_in") document.dispatchEvent(new Event("sign-in-refused"));
    return { ok: response.ok, status, body };
  } catch {
    const message = status === 403 ? "This page is out of date. Reload it; your draft is kept." : UNREACHABLE;
    return { ok: false, status, body: { error: { message, problems: [] } } };
  }
}
