"""The TypeScript example, compiled against types generated from the schema, and run in Node.js."""

import json
import shutil
import subprocess

import pytest
from client import PATIENCE, ROOT, wait_for
from job_client import endless
from package_support import url_of

pytestmark = pytest.mark.clients

# The compiler fails unless each of these is an error.
MISUSES = [
    'convexd.post("/qp", { Q: [1] })',
    'convexd.post("/qp", { q: "1" })',
    'convexd.post("/svm/train", { X: [[1]], kernel: "gauss" })',
    'convexd.post("/svm/predict", { model_id: "" })',
    'convexd.post("/models", {})',
    'convexd.upload("/qp", "")',
    'convexd.job("/svm/predict", { X: [[1]] })',
    '(await convexd.post("/qp", {})).predictions',
    '(await convexd.job("/qp", {})).status === "solved"',
]


@pytest.fixture(scope="module")
def node(tmp_path_factory):
    folder = tmp_path_factory.mktemp("typescript")
    subprocess.run(["npm", "run", "--silent", "types"], cwd=ROOT, check=True)
    shutil.copytree(ROOT / "api/typescript", folder, dirs_exist_ok=True)
    lines = ['import { Convexd } from "./convexd.js";', 'const convexd = new Convexd("");']
    lines += [f"// @ts-expect-error\nvoid ({misuse});" for misuse in MISUSES]
    lines += ['void convexd.post("/svm/train", { X: [{ a: 1, b: "x", c: null }], target: "b" });']
    lines += ['void (await convexd.upload("/svm/train", "", { ignore: ["a"] })).model_id;']
    (folder / "misuses.ts").write_text("\n".join(lines))
    (folder / "package.json").write_text('{"type": "module"}')
    options = {"noEmit": False, "skipLibCheck": True}
    config = {"extends": str(ROOT / "tsconfig.json"), "compilerOptions": options, "include": ["."]}
    (folder / "tsconfig.json").write_text(json.dumps(config))
    subprocess.run([ROOT / "node_modules/.bin/tsc"], cwd=folder, check=True)

    def run(script, *arguments, given=b""):
        command = ["node", "--input-type=module", "--eval", script, *arguments]
        output = subprocess.check_output(command, cwd=folder, input=given, timeout=PATIENCE)
        return json.loads(output.splitlines()[-1])

    return run


def test_example_with_a_key(node, start, tmp_path):
    key = "k" * 32
    (tmp_path / "keys").write_text(f"app:{key}\n")
    script = """import { example } from "./example.js";
        console.log(JSON.stringify(await example(...process.argv.slice(1))));"""
    result = node(script, url_of(start("--api-keys-file", tmp_path / "keys")) + "/", key)
    assert result.pop("weights") == pytest.approx([0.25, 0.75])
    assert result == {"predictions": ["no", "yes"], "culprit": "/ub/1"}


def test_files_and_typed_arrays(node, daemon):
    script = """import { Convexd } from "./convexd.js";
        const convexd = new Convexd(process.argv[1]);
        const file = new Blob(["a;b;c;Net, due\\n1,5;1;2;p\\n2,5;3;4;q\\n"]);
        const query = { target: "Net, due", ignore: ["b", "c"] };
        const table = await convexd.upload("/svm/train", file, query);
        const X = [Float64Array.of(1, 2), Float32Array.of(3, 4)];
        const { model } = await convexd.post("/svm/train", { X, y: Int32Array.of(0, 1) });
        console.log(JSON.stringify([table.model.features, model.support_vectors]));"""
    assert node(script, url_of(daemon)) == [["a"], [[1, 2], [3, 4]]]


def test_aborting_at_the_first_progress_cancels_the_job(node, start):
    script = """import { json } from "node:stream/consumers";
        import { Convexd } from "./convexd.js";
        const [url, route] = process.argv.slice(1);
        const stop = new AbortController();
        const watch = { onProgress: () => stop.abort(), signal: stop.signal };
        await new Convexd(url).job(route, await json(process.stdin), watch)
            .catch((error) => console.log(JSON.stringify(error.name)));"""
    daemon, (route, body) = start(), endless()
    assert node(script, url_of(daemon), route, given=body) == "AbortError"
    assert wait_for(lambda: daemon.get("/jobs?state=cancelled")["jobs"])
