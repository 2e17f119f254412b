// One page with the element on it, driven by its methods, the mouse and screenshots.
import assert from "node:assert/strict";
import { PNG } from "pngjs";

export const centre = (card) => [card.x + card.width / 2, card.y + card.height / 2];

export class Viewer {
  /** Errors and warnings from the page, among them those of WebGPU's validation. */
  complaints = [];
  selector = "watershed-lineage";

  static async open(browser, url, { before, ...options } = {}) {
    const viewer = new Viewer();
    viewer.page = await browser.newPage({ viewport: { width: 1280, height: 800 }, ...options });
    viewer.page.on("pageerror", (error) => viewer.complaints.push(error.stack));
    viewer.page.on("console", (message) => {
      const isNoise = /Failed to load resource|GPU stall|No available adapters|CONTEXT_LOST/.test(message.text());
      if (["error", "warning"].includes(message.type()) && !isNoise) viewer.complaints.push(message.text());
    });
    await before?.(viewer.page);
    await viewer.page.goto(url);
    await viewer.settled();
    return viewer;
  }

  /** Another element on the same page. */
  other(selector) {
    return Object.assign(new Viewer(), this, { selector });
  }

  async call(method, ...args) {
    await this.page.locator(`${this.selector}:defined`).first().waitFor({ state: "attached" });
    const call = ([selector, method, args]) => document.querySelector(selector)[method](...args);
    return this.page.evaluate(call, [this.selector, method, args]);
  }

  /** As text. */
  exported(format, options) {
    const read = async ([selector, ...args]) => (await document.querySelector(selector).export(...args)).text();
    return this.page.evaluate(read, [this.selector, format, options]);
  }

  /** All rows of the list, which is opened for it and left as it was. */
  async listed() {
    const [{ list }, { assets }] = [await this.call("save"), await this.inspect()];
    await this.call("restore", { list: true });
    const [rows, more] = [this.page.locator(".list tbody tr"), this.page.locator(".list > div > .button")];
    while ((await rows.count()) !== assets) if (await more.count()) await more.click();
    const listed = await rows.evaluateAll((all) =>
      all.map((row) => ({ id: row.dataset.id, folded: !!row.querySelector(".chip") })),
    );
    await this.call("restore", { list });
    return listed;
  }

  /** Each card's place on the screen, to the pixel. */
  async picture() {
    const rounded = (card) => [card.x, card.y, card.width].map((length) => Math.round(length + 0.137) + 0);
    return (await this.inspect()).cards.map((card) => [card.id, ...rounded(card)].join(" "));
  }

  settled() {
    return this.call("settled");
  }

  /** Once settled. */
  async inspect() {
    await this.settled();
    return this.call("inspect");
  }

  /** `inspect()` without the cards and groups, which are slow to carry out of the page by the ten thousand. */
  async counters() {
    await this.settled();
    return this.page.evaluate(() => {
      const { cards, groups, ...rest } = document.querySelector("watershed-lineage").inspect();
      return { ...rest, cards: cards.length, groups: groups.length };
    });
  }

  async names() {
    return (await this.inspect()).cards.map((card) => card.name).sort();
  }

  async card(name) {
    const found = (await this.inspect()).cards.find((card) => card.name === name);
    assert.ok(found, `no card is named ${name}`);
    return found;
  }

  async group(title) {
    const found = (await this.inspect()).groups.find((group) => group.title === title);
    assert.ok(found, `no group is titled ${title}`);
    return found;
  }

  /** Each card's place at full size, from that of the first. */
  async shape() {
    const { cards, zoom } = await this.inspect();
    const across = Math.max(...cards.map((card) => card.width)) / 220;
    const [x, y] = centre(cards[0]);
    return cards.map((card) => [
      card.id,
      ...[(centre(card)[0] - x) / across, (centre(card)[1] - y) / zoom].map((at) => Math.round(at) + 0),
    ]);
  }

  async click(name) {
    const [[x, y], corner] = [
      centre(await this.card(name)),
      await this.page.locator(this.selector).first().boundingBox(),
    ];
    await this.page.mouse.click(corner.x + x, corner.y + y);
    await this.settled();
  }

  async clickHandle(name, direction) {
    const card = await this.card(name);
    await this.page.mouse.click(direction === "upstream" ? card.x - 4 : card.x + card.width + 4, centre(card)[1]);
    await this.settled();
  }

  async drag([x, y], [right, down]) {
    await this.page.mouse.move(x, y);
    await this.page.mouse.down();
    await this.page.mouse.move(x + right, y + down, { steps: 4 });
    await this.page.mouse.up();
    await this.settled();
  }

  async pixels() {
    await this.settled();
    return new Pixels(PNG.sync.read(await this.page.screenshot()), this.page.viewportSize().width);
  }

  async close() {
    await this.page.close();
    assert.deepEqual(this.complaints, []);
  }
}

/** A screenshot, addressed in CSS pixels. */
export class Pixels {
  constructor(png, cssWidth) {
    this.png = png;
    this.ratio = png.width / cssWidth;
  }

  at(x, y) {
    return this.within({ x, y, width: 1, height: 1 })[0];
  }

  /** Every device pixel of a rectangle, as [r, g, b]. */
  within({ x, y, width, height }) {
    const [left, top, columns, rows] = [x, y, width, height].map((length) => Math.round(length * this.ratio));
    return Array.from({ length: columns * rows }, (_, at) => {
      const offset = ((top + Math.floor(at / columns)) * this.png.width + left + (at % columns)) * 4;
      return [...this.png.data.subarray(offset, offset + 3)];
    });
  }

  count(rectangle, colour, tolerance = 24) {
    return this.within(rectangle).filter((pixel) => pixel.every((it, at) => Math.abs(it - colour[at]) <= tolerance))
      .length;
  }
}
