"""Runs the manual's examples, each page in a folder of its own that starts as a copy of surroundings/PAGE.

- A block whose first line is a comment with a file's path is saved there, or appended if that says "continued".
- A `console` block's commands must print what it shows. `..` stands for any text, and times count for nothing.
- Any other Pig or SQL block is run, after the page's `prelude.pig` if there is one.
- A Python block is the file that the page registers.
- All YAML must fit its JSON Schema. At the page's end, its views must have no mistakes and pass their tests.
"""

import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from schemas import complaints, schema

from environments import CHECKOUT

README = CHECKOUT / "README.md"
PAGES = [README, *sorted((CHECKOUT / "docs").glob("*.md"))]
SURROUNDINGS = Path(__file__).parent / "surroundings"
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.M | re.S)
PATH = re.compile(r"(?:#|--) ([\w/-]+\.(?:yaml|pig|sql|py))\b(, continued)?")
TIME = re.compile(r"[\d.]+ m?s\)")


def is_grammar(text):
    return re.search(r"\[[A-Z]{2,} ", text)


def kind_of(text):
    keys = set(re.findall(r"^(\w+):", text, re.M))
    return "view" if keys <= set(schema("view")["properties"]) else "project"


def pattern_of(shown):
    lines = TIME.sub("TIME", shown).splitlines(keepends=True)
    return "".join("(?:.*\n)*" if line == "..\n" else re.escape(line).replace(r"\.\.", ".*") for line in lines)


class Reader:
    """Follows one page, with one shell."""

    def __init__(self, test, page):
        self.test = test
        scratch = Path(test.enterContext(tempfile.TemporaryDirectory()))
        self.folder = scratch / "page"
        for folder in (self.folder, scratch / "bin"):
            folder.mkdir()
        for name in ("drover", "pig"):
            (scratch / "bin" / name).symlink_to(os.environ["DROVER"])
        if (SURROUNDINGS / page.stem).exists():
            shutil.copytree(SURROUNDINGS / page.stem, self.folder, dirs_exist_ok=True)
        env = {**os.environ, "PATH": f"{scratch}/bin:{os.environ['PATH']}"}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        self.shell = test.enterContext(subprocess.Popen(["bash"], cwd=self.folder, env=env, text=True, **pipes))

    def run(self, command):
        print(f'{{ {command}\n}} </dev/null; echo "\1$? $PWD"', file=self.shell.stdin, flush=True)
        output = ""
        while "\1" not in output:
            output += self.shell.stdout.readline() or "\1-1 /"
        output, _, end = output.partition("\1")
        status, folder = end.strip().split(" ", 1)
        self.folder = Path(folder)
        return int(status), output

    def must_succeed(self, command):
        status, output = self.run(command)
        self.test.assertEqual(status, 0, f"{command}\n{output}")

    def follow(self, language, text):
        if named := PATH.match(text):
            path = self.folder / named[1]
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text((path.read_text() if named[2] else "") + text)
        elif language == "console":
            for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.M):
                output = self.run(command)[1]
                self.test.assertTrue(
                    re.fullmatch(pattern_of(shown), TIME.sub("TIME", output)), f"$ {command}\n{output}"
                )
        elif language in ("pig", "sql") and not is_grammar(text):
            prelude = self.folder / f"prelude.{language}"
            (self.folder / "example").write_text((prelude.read_text() if prelude.exists() else "") + text)
            self.must_succeed(f"drover {language} -f example")

    def finish(self):
        if (self.folder / "views").exists():
            self.must_succeed("touch drover.yaml && drover check && drover test")


class DocsTest(unittest.TestCase):
    def test_examples_run(self):
        for page in PAGES:
            with self.subTest(page.name):
                reader = Reader(self, page)
                blocks = BLOCK.findall(page.read_text())
                if re.search(r"^# views/", page.read_text(), re.M) and "drover init" not in page.read_text():
                    reader.must_succeed("touch drover.yaml")
                registered = re.search(r"REGISTER '(\w+\.py)'", page.read_text())
                for text in [text for language, text in blocks if language == "python" and registered]:
                    (reader.folder / registered[1]).write_text(text)
                for language, text in blocks:
                    reader.follow(language, text)
                reader.finish()

    def test_yaml_fits_the_schemas(self):
        texts = [text for page in PAGES for language, text in BLOCK.findall(page.read_text()) if language == "yaml"]
        found = complaints([(kind_of(text), text) for text in texts])
        self.assertGreater(len(texts), 10)
        self.assertEqual({text: each for text, each in zip(texts, found, strict=True) if each}, {})

    def test_the_readmes_commands_run(self):
        commands = re.findall(r"^    build/(drover .*?)\s*(?:#.*)?$", README.read_text(), re.M)
        reader = Reader(self, README)
        shutil.copytree(
            CHECKOUT / "examples", reader.folder / "examples", ignore=shutil.ignore_patterns("warehouse", ".drover")
        )
        reader.must_succeed("drover -C examples/trucking materialize")  # as `./dev demo` does
        self.assertTrue(commands)
        for command in commands:
            reader.must_succeed(command + " --help" * command.endswith("daemon"))  # it would not return

    def test_links_lead_somewhere(self):
        for page in PAGES:
            for path, anchor in re.findall(r"\]\((?!https?:)([\w./-]*)(?:#([\w-]+))?\)", page.read_text()):
                target = page.parent / path if path else page
                with self.subTest(f"{page.name}: {path}#{anchor}"):
                    self.assertTrue(target.exists())
                    headings = re.findall(r"^#+ (.*)", target.read_text(), re.M) if anchor else [""]
                    self.assertIn(anchor, [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings])
