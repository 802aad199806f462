// The tabs above the side panel. The panel is one scrolling column; a tab jumps to its section, and follows the scroll.
"use strict";

class Sections {
  constructor() {
    this.box = byId("side");
    this.sections = [...this.box.children].filter((section) => !section.hidden);
    this.tabs = this.sections.map((section) => html("button", { onclick: () => this.show(section) }, section.querySelector("h2").textContent));
    fill("sections", this.tabs);
    this.box.addEventListener("scroll", () => this.#follow());
    this.#follow();
  }

  show(section) {
    this.box.scrollTop = section.offsetTop;
    section.querySelector("h2").scrollIntoView({ block: "nearest" }); // for a small window, in which the page scrolls
  }

  #follow() {
    const current = Math.max(0, this.sections.findLastIndex((section) => section.offsetTop <= this.box.scrollTop + 24));
    this.tabs.forEach((tab, index) => tab.setAttribute("aria-current", index === current));
  }
}
