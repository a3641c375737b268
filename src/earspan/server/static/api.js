// The host's calls. The key comes in the link's fragment, which no server or proxy sees.
import { ROOT, complain, make } from "./common.js";

const given = new URLSearchParams(location.hash.slice(1)).get("key");
if (given) {
  localStorage.hostKey = given;
  history.replaceState(null, "", location.pathname);
}
addEventListener("hashchange", () => location.reload());
addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  complain(event.reason);
});

export function keyProtocols() {
  const bytes = [...new TextEncoder().encode(localStorage.hostKey)];
  return ["earspan", `key.${bytes.map((byte) => byte.toString(16).padStart(2, "0")).join("")}`];
}

export async function request(method, path, body) {
  const headers = { authorization: `Bearer ${localStorage.hostKey}` };
  if (body && !(body instanceof Blob)) {
    headers["content-type"] = "application/json";
    body = JSON.stringify(body);
  }
  const response = await fetch(new URL(path, ROOT), { method, headers, body }).catch(() => {
    throw new Error("the server cannot be reached");
  });
  if (response.ok) return response;
  const { message } = await response.json().catch(() => ({ message: `error ${response.status}` }));
  throw Object.assign(new Error(message), { status: response.status });
}

export async function call(method, path, body) {
  const response = await request(method, path, body);
  return response.status === 204 ? null : response.json();
}

// What the server offers, once the key is right.
export async function signIn() {
  const input = make("input", { type: "password", autocomplete: "current-password", required: true, pattern: " *[!-~]+ *" });
  const form = make(
    "form",
    { className: "card narrow" },
    make("label", { className: "field" }, make("span", {}, "The host's key"), input),
    make("p", { className: "hint" }, "The server prints it when it starts, and keeps it in the file “key” in its data folder."),
    make("button", { className: "primary" }, "Open"),
  );
  for (;;) {
    try {
      const offer = await call("GET", "api/server");
      form.remove();
      document.querySelector("main").hidden = false;
      return offer;
    } catch (error) {
      if (error.status !== 401) throw error;
      if (form.isConnected) complain("that is not the key");
    }
    document.querySelector("main").before(form);
    input.focus();
    await new Promise((resolve) => (form.onsubmit = (event) => resolve(event.preventDefault())));
    localStorage.hostKey = input.value.trim();
  }
}
