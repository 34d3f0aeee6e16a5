// Made-up tables.
import { normal, range, uniform } from "../shell/random.js";

/** @param {string} name @param {string} header @param {number} rows
 * @param {(k: number, noise: () => number, chance: () => number) => (string | number)[]} row */
function table(name, header, rows, row) {
  const [noise, chance] = [normal(3), uniform(987_654_321)];
  const lines = range(rows).map((k) => row(k, noise, chance).join(","));
  return new File([[header, ...lines, ""].join("\n")], name);
}

/** Pots come out sound only in a curved window of heat and time. */
export function kiln() {
  return table("kiln.csv", "Temperature,Hours,Pot", 220, (_, noise, chance) => {
    const [heat, time] = [2 * chance() - 1, 2 * chance() - 1];
    const miss = Math.hypot(heat / 0.85, (time + 0.45 * heat - 0.6 * heat ** 2 + 0.1) / 0.5);
    const pot = miss + 0.07 * noise() < 1 ? "sound" : "spoiled";
    return [Math.round(1150 + 150 * heat), (9 + 5 * time).toFixed(1), pot];
  });
}

/** Three classes, with an identifier, a category, a date and some empty cells. */
export function orchard() {
  const fruits = [
    { name: "apple", weight: 165, sugar: 11.5, day: 45 },
    { name: "pear", weight: 205, sugar: 14.5, day: 38 },
    { name: "plum", weight: 105, sugar: 15, day: 25 },
  ];
  return table("orchard.csv", "Crate,Picked,Field,Weight,Sugar,Fruit", 240, (k, noise, chance) => {
    const { name, weight, sugar, day } = fruits[Math.floor(3 * chance())];
    return [
      `C-${1001 + k}`,
      new Date(Date.UTC(2024, 7, day + 14 * noise())).toISOString().slice(0, 10),
      ["Hill", "Brook", "Lane"][Math.floor(3 * chance())],
      Math.round(weight + 22 * noise()),
      chance() < 0.03 ? "" : (sugar + noise()).toFixed(1),
      name,
    ];
  });
}

export function rents() {
  return table("rents.csv", "Area,Distance,Balcony,Rent in thousands", 240, (_, noise, chance) => {
    const [area, distance, balcony] = [25 + 95 * chance(), 12 * chance(), chance() < 0.4];
    const rent = 200 + area * (8 + 12 * Math.exp(-distance / 4)) + 60 * Number(balcony);
    const thousands = (rent + 50 * noise()) / 1000;
    return [area.toFixed(0), distance.toFixed(1), balcony ? "yes" : "no", thousands.toFixed(2)];
  });
}

/** The species differ in shape, which their size and the weather hide. */
export function leaves() {
  const species = [
    { name: "alder", width: 0.3, stalk: -0.2 },
    { name: "birch", width: 0, stalk: 0.35 },
    { name: "willow", width: -0.3, stalk: -0.2 },
  ];
  return table("leaves.csv", "Length,Width,Stalk,Rain,Altitude,Species", 150, (k, noise) => {
    const { name, width, stalk } = species[k % 3];
    const [size, weather] = [noise(), noise()];
    return [
      (80 + 15 * (size + 0.04 * noise())).toFixed(1),
      (40 + 8 * (size + width + 0.06 * noise())).toFixed(1),
      (20 + 4 * (size + stalk + 0.07 * noise())).toFixed(1),
      Math.round(800 + 120 * weather),
      Math.round(500 + 90 * weather + 80 * noise()),
      name,
    ];
  });
}
