// The page's state: who you are, where you are, and the latest snapshot from the server.

import { drawBlock } from "./blocks.js";
import { avatar, byId, drawList, el } from "./dom.js";
import { drawEvidence } from "./evidence.js";
import { drawMessage, isWaiting } from "./messages.js";
import { drawModal } from "./modal.js";

const OFFLINE = "The demo is not running. Start it again with `countersign demo`.";
const EVIDENCE_INTERVAL = 700;

const setup = await (await fetch("/setup")).json();
const composer = byId("composer");
// `place` is a channel's name, "directmessage" or "home".
const here = { user: setup.roles[0].id, place: "general", thread: null };
let state, stream;

const currentChannel = () => state.channels.find((channel) => channel.name === here.place);
const newestNote = ({ channels }) =>
  channels.find((channel) => channel.name === here.place)?.messages.findLast((message) => message.is_private)?.ts;

function report(problem) {
  byId("problem").textContent = problem ?? "";
  byId("problem").hidden = !problem;
}

async function act(action, details = {}) {
  const body = JSON.stringify({ user: here.user, ...details });
  const answer = await fetch(`/act/${action}`, { method: "POST", body })
    .then((response) => response.json())
    .catch(() => ({ problem: OFFLINE }));
  report(answer.problem);
  return answer;
}

function go(place, thread = null) {
  Object.assign(here, { place, thread });
  if (place === "home") act("home");
  draw();
  byId("scroller").scrollTop = place === "home" ? 0 : byId("scroller").scrollHeight;
}

function become(user) {
  here.user = user;
  if (here.place === "directmessage") here.thread = null;
  if (here.place === "home") act("home");
  stream?.close();
  stream = new EventSource(`/chat?user=${user}`);
  stream.onerror = () => report(OFFLINE);
  stream.onopen = () => report(null);
  stream.onmessage = (event) => {
    const before = state;
    state = JSON.parse(event.data);
    draw();
    // A note answers a click, which may have been on a card far above it.
    if (before?.user === user && newestNote(before) !== newestNote(state)) byId(newestNote(state))?.scrollIntoView();
  };
}

/** Open a link to a message here, rather than in a new tab. */
function follow(url) {
  const [, id, seconds, micros] = url.match(/\/archives\/(\w+)\/p(\d+)(\d{6})/) ?? [];
  if (!id) return false;
  const channel = state.channels.find((each) => each.id === id);
  const message = channel?.messages.find((each) => each.ts === `${seconds}.${micros}`);
  if (!message) report("That message is somewhere that this role cannot see.");
  else go(channel.name, message.thread_ts);
  byId(message?.ts)?.scrollIntoView({ block: "center" });
  return true;
}

const sceneFor = (surface) => ({
  follow,
  nameOf: (id) => state.names[id] ?? state.channels.find((channel) => channel.id === id)?.name ?? id,
  press: ({ block_id }, { action_id }) => act("click", { ...surface, block_id, action_id }),
});

function drawSidebar() {
  const places = state.channels.map((channel) => ({
    place: channel.name,
    icon: channel.is_dm ? "@" : "#",
    label: channel.is_dm ? "Direct message" : channel.name,
    waiting: channel.messages.filter(isWaiting).length,
  }));
  places.push({ place: "home", icon: "⌂", label: "App Home" });
  drawList(
    byId("places"),
    places.map((each) => ({ ...each, ariaCurrent: String(each.place === here.place) })),
    ({ place, icon, label, waiting, ariaCurrent }) =>
      el(
        "button",
        { ariaCurrent, onclick: () => go(place) },
        el("span.icon", { ariaHidden: "true" }, icon),
        label,
        waiting > 0 && el("span.badge", { title: "Waiting for a decision" }, String(waiting)),
      ),
  );
  drawList(
    byId("roles"),
    setup.roles.map((role) => ({ ...role, ariaPressed: String(role.id === state.user) })),
    ({ id, name, ariaPressed }) =>
      el("button", { ariaPressed, onclick: () => become(id) }, avatar(id, state.names, state.bot), name),
  );
}

function drawHeading(channel) {
  const title = !channel ? "App Home" : channel.is_dm ? "Direct message" : `#${channel.name}`;
  const back = el("button.link", { onclick: () => go(here.place) }, `Back to ${title}`);
  drawList(byId("heading"), [[title, here.thread]], () =>
    el("div", {}, el("h2", {}, here.thread ? "Thread" : title), here.thread ? back : el("p", {}, setup.topics[here.place])),
  );
}

function drawConversation(channel) {
  const inView = (message) => (here.thread ? [message.ts, message.thread_ts].includes(here.thread) : !message.thread_ts);
  const items = channel.messages.filter(inView).map((message) => ({
    ...message,
    inThread: Boolean(here.thread),
    replies: channel.messages.filter((each) => each.thread_ts === message.ts).length,
  }));
  drawList(byId("messages"), items.length ? items : [{ welcome: channel.name }], (item) => {
    if (item.welcome) return byId(item.welcome === "general" ? "welcome" : "quiet").content.children[0].cloneNode(true);
    const openThread = item.inThread ? null : () => go(channel.name, item.ts);
    return drawMessage(item, state, sceneFor({ channel: channel.id, ts: item.ts }), openThread);
  });
}

function drawHome() {
  drawList(byId("messages"), state.home ? [state.home] : [], (view) =>
    el("div.blocks.home", {}, view.blocks.map((block) => drawBlock(block, sceneFor({ view: view.id })))),
  );
}

function draw() {
  const channel = currentChannel();
  const scroller = byId("scroller");
  const atBottom = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 80;
  drawSidebar();
  drawHeading(channel);
  if (channel) drawConversation(channel);
  else drawHome();
  if (channel && atBottom) scroller.scrollTop = scroller.scrollHeight;
  composer.hidden = !channel;
  byId("mention-switch").hidden = channel?.is_dm;
  composer.text.placeholder = `Write as ${state.names[state.user]}, or type /countersign`;
  drawModal(state.modal, sceneFor({ view: state.modal?.id }), act);
}

async function send(text, mention) {
  const { problem } = await act("say", { channel: currentChannel().id, thread: here.thread, text, mention });
  byId("scroller").scrollTop = byId("scroller").scrollHeight;
  return !problem;
}

function suggest({ text, hint }) {
  // The hints assume the requester: an approver who asks for a payment may not sign it.
  const requester = setup.roles[0].id;
  if (here.user !== requester || ["home", "finance"].includes(here.place)) go("general");
  if (here.user !== requester) become(requester);
  byId("hint").textContent = hint;
  send(text, true);
}

composer.onsubmit = async (event) => {
  event.preventDefault();
  const text = composer.text.value;
  if (!text.trim()) return;
  composer.text.value = byId("hint").textContent = "";
  if (!(await send(text, composer.mention.checked))) composer.text.value ||= text;
};
composer.text.onkeydown = (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  composer.requestSubmit();
};

byId("model").textContent = setup.model;
byId("prompts").append(
  ...setup.prompts.map((prompt) => el("button", { title: prompt.text, onclick: () => suggest(prompt) }, prompt.label)),
);
become(here.user);

for (;;) {
  await fetch("/evidence")
    .then((response) => response.json())
    .then(drawEvidence, () => report(OFFLINE));
  await new Promise((resolve) => setTimeout(resolve, EVIDENCE_INTERVAL));
}
