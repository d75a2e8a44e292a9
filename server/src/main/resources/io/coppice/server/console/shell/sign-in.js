// The password stays in this page's memory, so a reload forgets it.
import { Client } from "../sql/client.js";
import { html } from "../ui/dom.js";
import { failure } from "../ui/panels.js";
import { brand } from "./brand.js";

const SIGNED_OUT = "coppice.signed-out";

/** @returns {Promise<Client>} once someone has signed in */
export async function signIn() {
  if (document.documentElement.dataset.open === "true" && !sessionStorage.getItem(SIGNED_OUT)) {
    return Client.connect("default", "").catch(askForPassword);
  }
  return askForPassword();
}

export function signOut() {
  sessionStorage.clear();
  sessionStorage.setItem(SIGNED_OUT, "true");
  history.replaceState(null, "", location.pathname);
  location.reload();
}

/** @returns {Promise<Client>} */
function askForPassword() {
  const user = html("input", { name: "username", autocomplete: "username", value: "default", required: true });
  const password = html("input", { name: "password", type: "password", autocomplete: "current-password" });
  const refusal = html("div");
  const form = html(
    "form",
    { class: "sign-in card" },
    html("h1", {}, brand()),
    html("p", { class: "muted" }, `Sign in to ${location.host}. You will have that user’s rights.`),
    html("label", {}, "User", user),
    html("label", {}, "Password", password),
    refusal,
    html("button", { class: "primary" }, "Sign in"),
  );
  document.body.replaceChildren(html("main", { class: "centred" }, form));
  user.select();
  user.focus();
  return new Promise((resolve) => {
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      Client.connect(user.value, password.value).then(resolve, (error) => {
        refusal.replaceChildren(failure(error));
        password.select();
      });
    });
  });
}
