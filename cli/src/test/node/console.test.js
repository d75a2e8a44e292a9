// The web console in headless Chromium, against `coppice demo --serve` and a PostgreSQL. ConsoleTest starts both.
// The parts share the server, and run in this order.
import "./query.js";
import "./map.js";
import "./capture.js";
import "./past.js";
import "./saved.js";
import "./import.js";
import "./access.js";
import "./table.js";
