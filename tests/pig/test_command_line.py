"""Apache's flags, settings files and exit codes."""

from programs import DROVER, ProgramTest

COPY = "t = LOAD 't.txt'; STORE t INTO 'good';"
BROKEN = "u = LOAD 'missing'; STORE u INTO 'bad';"
ROWS = "(a,1)\n(b,2)\n(b,3)\n"


class FlagTest(ProgramTest):
    def test_a_link_named_pig_takes_a_cron_line(self):
        (self.folder / "pig").symlink_to(DROVER)
        self.write("job.pig", "t = LOAD '$in'; DUMP t;")
        line = "-Dmapred.job.queue.name=etl -useHCatalog -x mapreduce -4 log4j.conf -w -param in=t.txt -f job.pig"
        self.assertEqual(self.command("./pig", *line.split()).stdout, ROWS)

    def test_the_script_may_be_words_or_standard_input(self):
        self.assertEqual(self.command(DROVER, "pig", "-e", "fs", "-cat", "t.txt").stdout, "a\t1\nb\t2\nb\t3\n")
        self.assertEqual(self.command(DROVER, "pig", stdin="t = LOAD 't.txt';\nDUMP t\n").stdout, ROWS)

    def test_words_after_the_script_are_ignored_with_a_warning(self):
        self.write("job.pig", COPY)
        self.assertIn("ignoring '2024'", self.command(DROVER, "pig", "job.pig", "2024").stderr)

    def test_check_and_dry_run_run_nothing(self):
        self.assertIn("syntax OK", self.pig("rm t.txt\n" + COPY, "-c").stderr)
        self.pig("rm t.txt\nt = LOAD '$in';", "-r", "-p", "in=x")
        self.assertEqual((self.folder / "script.pig.substituted").read_text(), "rm t.txt\nt = LOAD 'x';")
        self.assertEqual(self.names(), ["script.pig", "script.pig.substituted", "t.txt"])

    def test_properties_come_from_each_place_in_apaches_order(self):
        self.write("conf/pig.properties", "# site\na=site\nb=site\nc=site\nd : site\n")
        self.write("job.properties", "d=first\nd=fi\\\n  le\n")
        self.environment |= {"PIG_CONF_DIR": str(self.folder / "conf"), "PIG_OPTS": "-Xmx1g -Db=options -Dc=options"}
        done = self.pig("set a\nset b\nset c\nset d", "-P", "job.properties", "-Dc=flag", "-Dd=flag")
        self.assertEqual(done.stdout.split(), ["a=site", "b=options", "c=flag", "d=file"])

    def test_default_statements_come_first(self):
        self.write(".pigbootup", "%default in t.txt\nDEFINE Loud UPPER();\n")
        done = self.pig("t = LOAD '$in'; r = FOREACH t GENERATE Loud($0); DUMP r;")
        self.assertEqual(done.stdout, "(A)\n(B)\n(B)\n")

    def test_mounts_map_loads_stores_and_commands(self):
        script = "rmf hdfs://nn/data/o\nt = LOAD 'hdfs://nn/data/t.txt'; STORE t INTO 'hdfs://nn/data/o'; cat o"
        self.assertIn("mount", self.pig(script, status=6).stderr)
        for options in (["--mount", "hdfs://nn/data=."], ["-Ddrover.mounts=s3://x=/none, hdfs://nn/data=."]):
            self.assertEqual(self.pig(script, *options).stdout, "a\t1\nb\t2\nb\t3\n")

    def test_profile_counts_each_aliases_rows(self):
        done = self.pig("t = LOAD 't.txt'; f = FILTER t BY $1 > 1; DUMP f;", "--profile", "--memory", "64MB")
        self.assertRegex(done.stderr, r"\nf +1 +2 ")


class ExitCodeTest(ProgramTest):
    def test_failed_stores(self):
        self.pig(BROKEN, status=2)
        self.pig(BROKEN + COPY, "-F", status=2)
        self.pig("SET stop.on.failure true;" + BROKEN + COPY, status=2)
        self.assertNotIn("good", self.names())
        self.pig(BROKEN + COPY, "-l", "job.log", status=3)
        self.assertEqual(self.names(), ["good", "job.log", "script.pig", "t.txt"])
        self.assertIn("missing", (self.folder / "job.log").read_text())

    def test_missing_scripts_and_parameters_and_failed_commands(self):
        self.command(DROVER, "pig", "none.pig", status=5)
        self.pig("t = LOAD '$nobody';", status=5)
        self.pig("sh false", status=5)
        self.pig("fs -test -e none", status=5)

    def test_mistakes(self):
        self.pig("DUMP t;", status=6)
        self.assertIn("did you mean '-param'", self.pig(COPY, "-parm", "a=1", status=7).stderr)
        self.pig(COPY, "--threads", "0", status=7)


class CheckTest(ProgramTest):
    def test_check_ranks_what_is_missing(self):
        self.write("jobs/fine.pig", "rm t.txt\nt = LOAD '$in' AS (n:int); STORE t INTO '$out';")
        for name in ("one", "deep/two"):
            self.write(f"jobs/{name}.pig", "t = LOAD 'x'; r = FOREACH t GENERATE com.acme.Score($0); DUMP r;")
        self.write("jobs/three.pig", "t = LOAD 'x' AS (n); r = ORDER t BY m; DUMP r;")
        report = self.command(DROVER, "check", "jobs", status=1).stdout
        self.assertIn("jobs/fine.pig: will run, given the parameters in, out", report)
        self.assertRegex(report, r"1 of 4 scripts will run\n(?s:.*)2 scripts .*com.acme.Score.*\n +1 script .*'m'")
        self.command(DROVER, "check", "jobs/fine.pig")
        self.assertIn("t.txt", self.names())
