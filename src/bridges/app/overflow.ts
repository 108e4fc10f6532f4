// Measures what sticks out of the side of the screen.
import type { Page } from 'playwright-core';

export interface Overflow {
  /** How far the page scrolls sideways. */
  pixels: number;
  /** The buttons, links and fields that are cut off. */
  controls: string[];
}

/** It runs in the page. Drawers, carousels and tables that scroll are beyond the edge on purpose. */
const MEASURE = `(() => {
  const { clientWidth, scrollWidth } = document.documentElement;
  const isMeant = (node) => {
    if (!node || node === document.body) return false;
    const { overflowX, transform, translate } = getComputedStyle(node);
    const slides = Math.abs(new DOMMatrix(transform).e) >= clientWidth / 2 || translate !== 'none';
    return /auto|scroll/.test(overflowX) || slides || node.inert || node.ariaHidden === 'true' || isMeant(node.parentElement);
  };
  const isCutOff = (node) => {
    const { left, right, width } = node.getBoundingClientRect();
    const isOutside = right > clientWidth + 1 || (left < -1 && right > 0);
    return width > 1 && isOutside && node.checkVisibility({ visibilityProperty: true, opacityProperty: true }) && !isMeant(node.parentElement);
  };
  const controls = [...document.querySelectorAll('button, a[href], input, select, textarea, [role=button]')];
  const nameOf = (node) => (node.ariaLabel || node.innerText || node.placeholder || node.value || node.localName);
  return {
    pixels: scrollWidth - clientWidth,
    controls: controls.filter(isCutOff).slice(0, 20).map((node) => String(nameOf(node)).replace(/\\s+/g, ' ').trim().slice(0, 40)),
  };
})()`;

export const measureOverflow = (page: Page): Promise<Overflow> => page.evaluate(MEASURE);
