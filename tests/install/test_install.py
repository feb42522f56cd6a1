import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from environments import CHECKOUT, programs_of

BUILD = Path(os.environ["DROVER"]).parent


class InstallTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.scratch = Path(cls.enterClassContext(tempfile.TemporaryDirectory())).resolve()
        cls.prefix = cls.scratch / "prefix"
        subprocess.run(
            [os.environ["CMAKE"], "--install", BUILD, "--prefix", cls.prefix], check=True, stdout=subprocess.PIPE
        )
        shutil.copytree(cls.prefix / "share/drover/examples/flights", cls.scratch / "flights")

    def output(self, *words):
        env = {"PATH": f"{self.prefix}/bin:/usr/bin:/bin", "HOME": str(self.scratch)}
        done = subprocess.run(words, cwd=self.scratch, env=env, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stdout

    def test_it_needs_no_library_of_the_checkout(self):
        for file in ("bin/drover", "lib/drover/libpq.so.5"):
            self.assertNotRegex(self.output("ldd", self.prefix / file), r"/\.env/|not found")

    def test_an_example_and_the_pig_link_run(self):
        self.output("drover", "-C", "flights", "materialize")
        self.assertNotEqual(self.output("drover", "-C", "flights", "show", "delays/streaks"), "")
        (self.scratch / "in").write_text("a\t1\n")
        self.assertEqual(self.output("pig", "-e", "a = LOAD 'in'; DUMP a;"), "(a,1)\n")

    def test_the_service_starts_the_installed_program(self):
        unit = (self.prefix / "lib/systemd/system/drover@.service").read_text()
        self.assertIn(f"\nExecStart={self.prefix}/bin/drover daemon", unit)

    def test_every_commands_help_has_examples(self):
        commands = self.output("drover", "internal-complete", "").split()
        self.assertIn("materialize", commands)
        for command in set(commands) - {"pig"}:
            self.assertRegex(self.output("drover", command, "--help"), f"Examples:\n  .*drover .*{command}")

    def test_the_recipe_has_our_version_and_libraries(self):
        recipe = (CHECKOUT / "packaging/conda/recipe.yaml").read_text()
        self.assertIn(f"version: {self.output('drover', '--version').split()[1]}\n", recipe)
        libraries = (CHECKOUT / "environment.yml").read_text().partition("# Libraries")[2]
        host = recipe.partition("host:")[2].partition("run:")[0]
        names = re.compile(r"- ([\w-]+)")
        self.assertEqual(set(names.findall(libraries)) - set(names.findall(host)), {"gmock", "gtest"})

    def test_shells_complete_commands_options_and_views(self):
        share, shells = self.prefix / "share", programs_of("checks")
        bash = 'COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _drover drover; echo "${COMPREPLY[@]}"'
        zsh = 'compadd() { shift; echo $@ }; words=("$@"); CURRENT=$#; autoload _drover; _drover'
        for line, expected in [
            ("mat", "materialize"),
            ("views --st", "--status"),
            ("views --status bl", "blocked"),
            ("-C flights show delays/s", "delays/streaks"),
        ]:
            words = ["drover", *line.split()]
            for command in [
                ["bash", "-c", f"source <(drover completion bash); {bash}", "-", *words],
                [shells / "zsh", "-fc", f"fpath=({share}/zsh/site-functions); {zsh}", "-", *words],
                [shells / "fish", "-Nc", f"source {share}/fish/*/drover.fish; complete -C 'drover {line}'"],
            ]:
                self.assertEqual(self.output(*command).split(), [expected], command)
