// The part of Chart.js 3 that the console uses. The build supplies the script, from Debian.
export interface Scale {
  min: number;
  max: number;
  getPixelForValue(value: number): number;
}

declare global {
  class Chart {
    static defaults: {
      color: string;
      borderColor: string;
      font: { family: string };
      plugins: { legend: { labels: { generateLabels(chart: Chart): { datasetIndex: number }[] } } };
    };
    constructor(canvas: HTMLCanvasElement, configuration: object);
    ctx: CanvasRenderingContext2D;
    chartArea: { left: number; top: number; width: number; height: number };
    scales: Record<"x" | "y", Scale>;
    destroy(): void;
  }
}
