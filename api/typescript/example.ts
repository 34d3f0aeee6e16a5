/** What a web app typically does. It runs unchanged in a browser and in Node.js. */
import { Convexd, ConvexdError } from "./convexd.js";

export async function example(url: string, key?: string) {
  const convexd = new Convexd(url, key);

  const portfolio = await convexd.post("/qp", {
    P: [
      [4, 1],
      [1, 2],
    ],
    q: [1, 1],
    A: [[1, 1]],
    b: [1],
    lb: 0,
    ub: Infinity,
  });
  // Whatever the solver concludes is HTTP 200.
  if (portfolio.status !== "optimal") throw new Error(`No portfolio: ${portfolio.status}`);

  const { model_id } = await convexd.job(
    "/svm/train",
    { X: [[-5], [1], [3], [7]], y: ["no", "no", "yes", "yes"], class_weight: { yes: 2 } },
    { onProgress: ({ iteration }) => console.info(`iteration ${iteration}`) },
  );
  const { predictions } = await convexd.post("/svm/predict", { model_id, X: [[-4], [6]] });

  let culprit;
  try {
    await convexd.post("/qp", { q: [1, 1], ub: [1, NaN] });
  } catch (error) {
    if (!(error instanceof ConvexdError)) throw error;
    culprit = error.problem.pointer;
  }
  return { weights: portfolio.x, predictions, culprit };
}
