// Defines <cardstock-tester>, which frames the app. docs/embedding.md has its attributes.
const app = new URL("embed/", /** @type {HTMLScriptElement} */ (document.currentScript).src);

class CardstockTester extends HTMLElement {
  static observedAttributes = ["url", "view", "card", "theme"];
  #frame = document.createElement("iframe");
  #isNear = false;
  #stop = () => {};

  constructor() {
    super();
    Object.assign(this.#frame, { title: "A2A agent card", allow: "clipboard-write" });
    this.#frame.style.cssText = "display:block;width:100%;height:480px;border:0;border-radius:10px";
    this.attachShadow({ mode: "open" }).append(this.#frame);
  }

  connectedCallback() {
    const near = new IntersectionObserver((entries) => {
      if (!entries.some((entry) => entry.isIntersecting)) return;
      near.disconnect();
      this.#isNear = true;
      this.#load();
    });
    near.observe(this.#frame);
    const listening = new AbortController();
    const { signal } = listening;
    // Sites switch theme with an attribute, and some fade the colours over.
    const follow = () => [0, 500].map((wait) => setTimeout(() => this.#tellTheme(), wait));
    const restyled = new MutationObserver(follow);
    for (const element of [document.documentElement, document.body]) restyled.observe(element, { attributes: true });
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", follow, { signal });
    this.#frame.addEventListener("load", follow, { signal });
    addEventListener("message", (event) => this.#hear(event), { signal });
    this.#stop = () => [near.disconnect(), restyled.disconnect(), listening.abort()];
  }

  disconnectedCallback() {
    this.#stop();
  }

  /** @param {string} name */
  attributeChangedCallback(name) {
    if (name === "theme") this.#tellTheme();
    else if (this.#isNear) this.#load();
  }

  /** @param {MessageEvent} event */
  #hear({ source, data }) {
    if (source === this.#frame.contentWindow && data?.cardstockHeight)
      this.#frame.style.height = `${Math.min(data.cardstockHeight, 20_000)}px`;
  }

  /** Light text means a dark page. */
  #theme() {
    const given = this.getAttribute("theme");
    if (given === "light" || given === "dark") return given;
    const pixel = /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(1, 1).getContext("2d"));
    pixel.fillStyle = getComputedStyle(this).color;
    pixel.fillRect(0, 0, 1, 1);
    return pixel.getImageData(0, 0, 1, 1).data[1] > 140 ? "dark" : "light";
  }

  #tellTheme() {
    if (this.#isNear) this.#frame.contentWindow?.postMessage({ cardstockTheme: this.#theme() }, "*");
  }

  #load() {
    const [url, view, given] = ["url", "view", "card"].map((name) => this.getAttribute(name) ?? "");
    const card = given || this.querySelector("script")?.text;
    const agent = /^\.{0,2}\//.test(url) ? new URL(url, document.baseURI).href : url;
    const query = new URLSearchParams({ url: agent, view, theme: this.#theme() });
    // A change of the fragment alone would not load the frame again.
    this.#frame.remove();
    this.#frame.src = `${app}?${query}${card ? `#${new URLSearchParams({ card })}` : ""}`;
    this.shadowRoot?.append(this.#frame);
  }
}

if (!customElements.get("cardstock-tester")) customElements.define("cardstock-tester", CardstockTester);
