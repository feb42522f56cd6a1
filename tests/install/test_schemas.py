import re
import unittest

from schemas import complaints, schema

from environments import CHECKOUT


def closed_objects(node):
    if isinstance(node, dict) and node.get("additionalProperties") is False:
        yield frozenset(node["properties"])
    for child in node.values() if isinstance(node, dict) else node if isinstance(node, list) else []:
        yield from closed_objects(child)


class SchemasTest(unittest.TestCase):
    def test_they_have_the_keys_that_the_readers_accept(self):
        sources = [
            path for part in ("views/*.cpp", "scheduler/**/*.cpp", "app/*/*.cpp") for path in CHECKOUT.glob(part)
        ]
        lists = [keys for path in sources for keys in re.findall(r"allowKeys\(\s*\{(.*?)\}\)", path.read_text(), re.S)]
        accepted = {frozenset(re.findall(r'"(\w+)"', keys)) for keys in lists}
        described = set(closed_objects([schema("view"), schema("project")]))
        self.assertEqual(described - accepted, set(), "no reader accepts just these keys")
        # A reader may narrow an object's keys once it knows which form it has.
        missing = [keys for keys in accepted if not any(keys <= known for known in described)]
        self.assertEqual(missing, [], "add these to packaging/*.schema.json")

    def test_the_examples_fit_and_mistakes_do_not(self):
        paths = sorted((CHECKOUT / "examples").rglob("*.yaml"))
        good = [("project" if path.name == "drover.yaml" else "view", path.read_text()) for path in paths]
        bad = [("view", "storedAs: avro"), ("view", "exports: {e: {sqlite: a.db}}"), ("project", "job: 2")]
        found = complaints(good + bad)
        self.assertEqual({path: each for path, each in zip(paths, found, strict=False) if each}, {})
        self.assertTrue(good and all(found[len(good) :]))
