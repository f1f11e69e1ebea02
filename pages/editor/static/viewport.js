// The Leaflet map, in scan pixels.

const CLICK_REACH_SCREEN_PX = 12;
const STROKE_SCREEN_PX = 7;

const toLatLng = ([x, y]) => L.latLng(-y, x);
export const toPoint = ({ lat, lng }) => [lng, -lat];

export class Viewport {
  #prefetched = new Map();

  constructor(map, scan, url) {
    Object.assign(this, { map, scan, url });
  }

  get zoom() {
    return 2 ** this.map.getZoom();
  }

  get reachPx() {
    return CLICK_REACH_SCREEN_PX / this.zoom;
  }

  get box() {
    const [left, top] = toPoint(this.map.containerPointToLatLng([0, 0]));
    const { x, y } = this.map.getSize();
    return [left, top, left + x / this.zoom, top + y / this.zoom];
  }

  shows([x, y]) {
    const [left, top, right, bottom] = this.box;
    return x > left && x < right && y > top && y < bottom;
  }

  // Keeps the operator's own zoom, unless it is too far out to judge a line.
  centre(point, strokePx) {
    const comfortable = Math.round(Math.log2(STROKE_SCREEN_PX / strokePx));
    const isClose = this.map.getZoom() >= comfortable - 1 && this.hasCentred;
    this.hasCentred = true;
    this.map.setView(toLatLng(point), isClose ? this.map.getZoom() : comfortable, { animate: false });
  }

  panTo(point) {
    this.map.panTo(toLatLng(point), { animate: false });
  }

  fit([left, top, right, bottom]) {
    const { zoomSnap } = this.map.options;
    this.map.options.zoomSnap = 0;
    this.map.fitBounds([toLatLng([left, top]), toLatLng([right, bottom])], { animate: false });
    this.map.options.zoomSnap = zoomSnap;
    this.hasCentred = false;
  }

  // Holding the tiles round the next errors in memory keeps the scan from flashing grey.
  prefetch(points, { width, height }) {
    const level = Math.min(0, Math.round(this.map.getZoom()));
    const sidePx = this.scan.options.tileSize / 2 ** level;
    const { x: across, y: down } = this.map.getSize().divideBy(2 * this.zoom);
    const span = (middle, half, limit) => [Math.max(middle - half, 0), Math.min(middle + half, limit - 1)].map((px) => Math.floor(px / sidePx));
    const wanted = new Map();
    for (const [x, y] of points) {
      const [[firstColumn, lastColumn], [firstRow, lastRow]] = [span(x, across, width), span(y, down, height)];
      for (let column = firstColumn; column <= lastColumn; column++) {
        for (let row = firstRow; row <= lastRow; row++) {
          const src = `${this.url}/scan/${level}/${column}/${row}`;
          wanted.set(src, wanted.get(src) ?? this.#prefetched.get(src) ?? Object.assign(new Image(), { src }));
        }
      }
    }
    this.#prefetched = wanted;
  }

  overlay(url, [left, top, right, bottom]) {
    return L.imageOverlay(url, [toLatLng([left, top]), toLatLng([right, bottom])], { opacity: 0.9 }).addTo(this.map);
  }

  showProbability(extraction) {
    this.probability?.remove();
    this.probability = extraction && L.tileLayer(`${this.url}/probability/{z}/{x}/{y}?of=${extraction}`, this.scan.options).setOpacity(0.8).addTo(this.map);
  }
}
