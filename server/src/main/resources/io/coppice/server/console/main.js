import { showFrame } from "./shell/frame.js";
import { signIn } from "./shell/sign-in.js";
import { applyTheme } from "./shell/theme.js";

applyTheme();
showFrame(await signIn());
