// Requests to our server. The token is kept in local storage, which unlike a cookie belongs to this one port.

const VIEWS = "/view";
const MESSAGE_MS = 7000;
export const STOPPED = "The review page has stopped. Run dd-agents review again, and open the link that it prints.";
const message = document.getElementById("message");
const offered = new URLSearchParams(location.hash.slice(1)).get("token");
if (offered) history.replaceState(null, "", location.pathname + location.search);
let messageTimer;

function send(address, token, options) {
  return fetch(VIEWS + address, { headers: { Authorization: `Bearer ${token}` }, ...options });
}

// Any site can send the browser here with a token, so one is kept only if it works.
export async function signIn() {
  if (offered && (await send("/verify", offered).catch(() => null))?.ok) localStorage.setItem("token", offered);
}

// The response, whatever its status.
export function ask(address, options) {
  return send(address, localStorage.getItem("token"), options);
}

// A good response, or an error whose message is for the user.
export async function get(address) {
  const response = await ask(address).catch(() => Promise.reject(new Error(STOPPED)));
  if (response.ok) return response;
  throw new Error(refusalIn(await response.text()));
}

export function refusalIn(html) {
  return new DOMParser().parseFromString(html, "text/html").querySelector("[role=alert]")?.textContent ?? html;
}

// A good response, or nothing once the user has been told why not.
export function getOrSay(address) {
  return get(address).catch((error) => say(error.message));
}

export function say(text) {
  clearTimeout(messageTimer);
  Object.assign(message, { textContent: text ?? "", hidden: !text });
  if (text) messageTimer = setTimeout(say, MESSAGE_MS);
}

// The address bar's form of a response's address, after any redirect.
export function addressOf(response) {
  const { pathname, search } = new URL(response.url);
  return pathname.slice(VIEWS.length) + search;
}
