// The live page's controls. They send orders to the server, and show the news that it sends back.

// By their places on the keyboard, whatever its layout.
const HELD = {
  KeyW: "forward", ArrowUp: "forward", KeyS: "back", ArrowDown: "back",
  KeyA: "turn left", ArrowLeft: "turn left", KeyD: "turn right", ArrowRight: "turn right",
  KeyQ: "step left", KeyE: "step right", KeyC: "squat", ShiftLeft: "run", ShiftRight: "run",
};
const PRESSED = {
  Space: () => send({ do: "jump" }),
  KeyX: () => send({ do: "stop" }),
  KeyR: () => send({ do: "reset" }),
  KeyP: () => document.querySelector("[data-name=paused]").click(),
  KeyV: () => {
    const views = byId("set-view");
    views.selectedIndex = (views.selectedIndex + 1) % views.length;
    set(views);
  },
};
const LARGEST_FILE = 32 * 2 ** 20; // in base 64 it must fit viser's limit on a message

const byId = (id) => document.getElementById(id);
const all = (selector) => [...document.querySelectorAll(selector)];
const controls = all("#panel [data-name]");
const buttons = all("[data-do]");
const held = new Set();
let socket, sent, editing;

function connect() {
  const address = new URL("controls", location.href.replace(/^http/, "ws"));
  socket = new WebSocket(address);
  socket.onopen = () => {
    if (sent !== undefined) location.reload(); // a new server may have another robot
    sent = 0;
  };
  socket.onmessage = (event) => show(JSON.parse(event.data));
  socket.onclose = () => {
    write(byId("doing"), "Not connected");
    write(byId("detail"), "Is surefoot live still running?");
    for (const each of [...controls, ...buttons]) each.disabled = true;
    setTimeout(connect, 1000);
  };
}

function send(order) {
  if (socket.readyState !== WebSocket.OPEN) return;
  socket.send(JSON.stringify(order));
  sent += 1;
}

function set(control) {
  const value = control.type === "checkbox" ? control.checked
    : control.tagName === "SELECT" ? control.value : control.valueAsNumber;
  if (!Number.isNaN(value)) send({ do: "set", name: control.dataset.name, value });
}

// What is on the page is changed in place, and only if it differs, so it stays put under a pointer.
function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

function fill(parent, tag, items, draw = write) {
  while (parent.children.length > items.length) parent.lastChild.remove();
  items.forEach((item, index) => {
    draw(parent.children[index] ?? parent.appendChild(document.createElement(tag)), item);
  });
}

function drawRank(element, rank) {
  if (!element.firstChild) element.append(...["b", "div"].map((tag) => document.createElement(tag)));
  element.className = rank.tone;
  write(element.firstChild, rank.name);
  fill(element.lastChild, "p", rank.lines);
}

function show(news) {
  for (const [id, words] of Object.entries(news.words)) {
    if (Array.isArray(words)) fill(byId(id), "li", words);
    else write(byId(id), words);
  }
  fill(byId("ranks"), "li", news.priorities, drawRank);
  byId("fallen").hidden = !news.fallen;
  for (const each of [...controls, ...buttons]) {
    each.disabled = !news.enabled.includes(each.dataset.name ?? each.dataset.do);
  }
  if (news.heard < sent) return; // older than what the user has just done
  for (const control of controls) {
    const name = control.dataset.name, value = news.values[name];
    if (name in news.choices) {
      fill(control, "option", news.choices[name], (option, text) => {
        write(option, text);
        if (option.value !== text) option.value = text;
      });
    }
    if (control.type === "checkbox") control.checked = value;
    else if (control !== editing && control.value !== String(value)) control.value = value;
  }
}

for (const control of controls) {
  // A typed number counts only once it is whole: on Enter, or on leaving its box.
  control.addEventListener(control.type === "range" ? "input" : "change", () => set(control));
  if (control.type === "number") {
    control.addEventListener("focus", () => { editing = control; control.select(); });
    control.addEventListener("blur", () => { editing = undefined; });
  }
}

for (const button of buttons) {
  const open = () => byId("file").click();
  button.onclick = button.dataset.do === "open" ? open : () => send({ ...button.dataset });
}

byId("file").onchange = ({ target }) => {
  const [file] = target.files, reader = new FileReader();
  target.value = "";
  if (file.size > LARGEST_FILE) return alert(`${file.name} is over 32 MiB: give it as --clip.`);
  const rate = /\.npz$/i.test(file.name) ? null : byId("rate").valueAsNumber;
  reader.onload = () => {
    send({ do: "open", name: file.name, rate, content: reader.result.split(",")[1] ?? "" });
  };
  reader.readAsDataURL(file);
};

for (const tab of all("#panel [role=tab]")) {
  tab.onclick = () => {
    for (const each of all("#panel [role=tab]")) {
      each.ariaSelected = each === tab;
      byId(each.getAttribute("aria-controls")).hidden = each !== tab;
    }
    send({ do: "show", priorities: !byId("priorities").hidden });
  };
}

// A control that the mouse has used gives the keyboard back to the robot.
let pointing = false;
addEventListener("pointerdown", ({ target }) => {
  pointing = true;
  if (target.tagName === "CANVAS") document.activeElement.blur();
}, true);
addEventListener("click", ({ target }) => {
  if (pointing && !target.matches("select, option, [type=number], [for]")) document.activeElement.blur();
});
addEventListener("change", ({ target }) => pointing && target.matches("select") && target.blur());

function hold(change) {
  const names = () => [...new Set([...held].map((code) => HELD[code]))].sort();
  const before = names();
  change();
  if (String(names()) !== String(before)) send({ do: "keys", held: names() });
}

// These come first and stop the event, since viser would fly its camera with the same keys.
addEventListener("keydown", (event) => {
  const { code, target } = event;
  if (code === "Tab") pointing = false;
  if (target.matches("[type=number]") && (event.key === "Enter" || code === "Escape")) target.blur();
  if (event.metaKey) hold(() => held.clear()); // macOS tells of no key that goes up under it
  if (event.ctrlKey || event.metaKey || event.altKey || !(code in HELD || code in PRESSED)) return;
  event.stopImmediatePropagation();
  if (target.matches("input, select, button") && !code.startsWith("Key")) return;
  if (target.matches("input, select")) target.blur();
  event.preventDefault();
  if (code in HELD) hold(() => held.add(code));
  else if (!event.repeat) PRESSED[code]();
}, true);
addEventListener("keyup", ({ code }) => hold(() => held.delete(code)), true);
addEventListener("blur", () => hold(() => held.clear()));

connect();
