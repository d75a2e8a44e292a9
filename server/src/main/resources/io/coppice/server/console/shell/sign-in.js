// The password stays in this page's memory, so a reload forgets it.
import { Client, SqlError } from "../sql/client.js";
import { forgetDrafts } from "../query/draft.js";
import { button, html } from "../ui/dom.js";
import { failure } from "../ui/panels.js";
import { brand } from "./brand.js";

const SIGNED_OUT = "coppice.signed-out";

/** @returns {Promise<Client>} once someone has signed in */
export async function signIn() {
  const isOpen = document.documentElement.dataset.open === "true" && !sessionStorage.getItem(SIGNED_OUT);
  const client = await (isOpen ? Client.connect("default", "").catch(askWho) : askWho());
  client.login.ask = () =>
    Client.connect(client.user, client.login.password).then(
      () => null,
      (error) => (error instanceof SqlError ? askAgain(client.user) : null),
    );
  return client;
}

export function signOut() {
  forgetDrafts();
  sessionStorage.setItem(SIGNED_OUT, "true");
  history.replaceState(null, "", location.pathname);
  location.reload();
}

function askWho() {
  const user = html("input", { name: "username", autocomplete: "username", value: "default", required: true });
  const { form, client } = signInForm(user, `Sign in to ${location.host}. You will have that user’s rights.`);
  document.body.replaceChildren(html("main", { class: "centred" }, form));
  user.select();
  user.focus();
  return client;
}

/**
 * The page stays behind the question, with its text and its session.
 * @param {string} name
 */
async function askAgain(name) {
  const user = html("input", { name: "username", autocomplete: "username", value: name, readonly: true });
  const { form, password, client } = signInForm(
    user,
    "The server no longer takes your password. Enter the new one to go on.",
  );
  form.append(button("Sign out", "quiet", signOut));
  const dialog = html("dialog", { class: "again", "aria-label": "Sign in again" }, form);
  dialog.addEventListener("close", () => dialog.isConnected && dialog.showModal());
  document.body.append(dialog);
  dialog.showModal();
  password.focus();
  const { login } = await client;
  dialog.close();
  dialog.remove();
  return login.password;
}

/**
 * @param {HTMLInputElement} user
 * @param {string} why
 */
function signInForm(user, why) {
  const password = html("input", { name: "password", type: "password", autocomplete: "current-password" });
  const refusal = html("div");
  const form = html(
    "form",
    { class: "sign-in card" },
    html("h1", {}, brand()),
    html("p", { class: "muted" }, why),
    html("label", {}, "User", user),
    html("label", {}, "Password", password),
    refusal,
    html("button", { class: "primary" }, "Sign in"),
  );
  /** @type {Promise<Client>} */
  const client = new Promise((resolve) => {
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      Client.connect(user.value, password.value).then(resolve, (error) => {
        refusal.replaceChildren(failure(error));
        password.select();
      });
    });
  });
  return { form, password, client };
}
