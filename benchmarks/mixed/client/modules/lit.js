import { css, html, LitElement } from "lit";
import { load } from "../shared/data.js";

class ExhibitCard extends LitElement {
  static properties = { item: {} };
  static styles = css`:host { display: block; }`;
  render() {
    return html`<h3>${this.item.name}</h3><p>${this.item.note}</p>`;
  }
}

class ExhibitList extends LitElement {
  static properties = { page: { state: true } };
  connectedCallback() {
    super.connectedCallback();
    load().then((page) => (this.page = page));
  }
  render() {
    return html`<h2>${this.page?.title}</h2>
      ${this.page?.items.map((item) => html`<exhibit-card .item=${item}></exhibit-card>`)}`;
  }
}

customElements.define("exhibit-card", ExhibitCard);
customElements.define("exhibit-list", ExhibitList);
