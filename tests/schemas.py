"""Checks YAML against the JSON Schemas. Its libraries are in the environment `checks`, so it runs itself there."""

import json
import subprocess
import sys

from environments import CHECKOUT, programs_of


def schema(kind):
    return json.loads((CHECKOUT / f"packaging/{kind}.schema.json").read_text())


def complaints(documents):
    """For each pair of a kind ("view" or "project") and a text: what is wrong with it."""
    command = [programs_of("checks") / "python", __file__]
    return json.loads(subprocess.check_output(command, input=json.dumps(documents), text=True))


if __name__ == "__main__":
    import yaml
    from jsonschema import Draft7Validator

    def check(kind, text):
        document = json.loads(json.dumps(yaml.safe_load(text), default=str))  # editors take a date for a string
        return [error.message for error in Draft7Validator(schema(kind)).iter_errors(document)]

    for kind in ("view", "project"):
        Draft7Validator.check_schema(schema(kind))
    json.dump([check(kind, text) for kind, text in json.load(sys.stdin)], sys.stdout)
