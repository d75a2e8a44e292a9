// Light or dark: as the system is, until the user chooses.
import { button } from "../ui/dom.js";

const KEY = "coppice.theme";

function isDark() {
  const chosen = localStorage.getItem(KEY);
  return chosen ? chosen === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
}

export function applyTheme() {
  document.documentElement.dataset.theme = localStorage.getItem(KEY) ?? "";
}

export function themeSwitch() {
  const label = () => (isDark() ? "Light theme" : "Dark theme");
  const toggle = button(label(), "quiet", () => {
    localStorage.setItem(KEY, isDark() ? "light" : "dark");
    applyTheme();
    toggle.textContent = label();
  });
  return toggle;
}
